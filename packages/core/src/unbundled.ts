import { StillOpenError } from "./errors.js";

/**
 * For a module that finds a worker, a child process or a binary by its own path, which a bundler takes
 * away. Called as the module loads, so that an app fails when it starts and not at its first large backup.
 */
export function checkUnbundled(url: string | undefined, packageName: string, module: string): void {
  if (url?.includes(`/dist/${module}.js`) || url?.includes(`/src/${module}.ts`)) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `${packageName} has been bundled into the app, and cannot find its own files there.`,
    {
      hint: 'Have the bundler leave our packages out, as with esbuild\'s "--external:@stillopen/*".',
    },
  );
}
