import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { StillOpenError } from "./errors.js";

/**
 * The folder of a package's built files, for a module of it that starts a worker or a child process, or loads
 * a binary. An app's bundler takes those away. Call it with the module's own URL as the module loads, so that
 * such an app fails when it starts and not at its first large backup.
 */
export function builtFilesOf(packageName: string, moduleUrl: string): URL {
  let cause: unknown;
  try {
    const folder = new URL(".", pathToFileURL(createRequire(moduleUrl).resolve(packageName)));
    if (moduleUrl.startsWith(new URL("..", folder).href)) return folder;
  } catch (error) {
    cause = error;
  }
  throw new StillOpenError(
    "UNSUPPORTED",
    `${packageName} has been bundled into the app, and cannot find its own files there.`,
    {
      cause,
      hint: 'Have the bundler leave our packages out, as with esbuild\'s "--external:@stillopen/*".',
    },
  );
}
