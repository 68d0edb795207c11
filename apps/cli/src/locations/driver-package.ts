import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "@stillopen/core";
import { resolve } from "import-meta-resolve";
import * as v from "valibot";
import { usageError } from "../failure.js";
import type { Scheme } from "./schemes.js";

const packageSchema = v.object({
  default: v.object({ schemes: v.record(v.string(), v.function()) }),
});

/** The schemes of what --driver names: a file, or a package as the working directory sees it. */
export async function loadDriverPackage(name: string): Promise<[string, Scheme][]> {
  let loaded: unknown;
  try {
    const isFile = statSync(name, { throwIfNoEntry: false })?.isFile();
    const here = pathToFileURL(join(process.cwd(), "/")).href;
    loaded = await import(isFile ? pathToFileURL(name).href : resolve(name, here));
  } catch (error) {
    throw usageError(
      `Cannot load the driver ${name}: ${messageOf(error)}`,
      "Give a JavaScript file, or a package that is installed where you run the command.",
    );
  }
  if (!v.is(packageSchema, loaded)) {
    throw usageError(
      `${name} is not a driver package.`,
      "Its default export must be like { schemes: { gs: (url) => driver } }.",
    );
  }
  return Object.entries(loaded.default.schemes).map(([scheme, driver]) => [
    scheme.toLowerCase(),
    { driver } as Scheme,
  ]);
}
