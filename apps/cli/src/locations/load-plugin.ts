import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "@stillopen/core/internal";
import { resolve } from "import-meta-resolve";
import * as v from "valibot";
import { usageError } from "../failure.js";
import type { PluginSource, Scheme } from "./plugin.js";
import { schemeOf } from "./typed-path.js";

const functionsSchema = v.optional(v.record(v.string(), v.function()));
const moduleSchema = v.object({
  default: v.pipe(
    v.object({ schemes: functionsSchema, sources: functionsSchema }),
    v.check(({ schemes, sources }) => schemes !== undefined || sources !== undefined),
  ),
});

const sourceSchema = v.object({
  kind: v.string(),
  location: v.string(),
  openSession: v.function(),
  inspect: v.function(),
  openWriter: v.function(),
  mark: v.optional(v.function()),
  close: v.optional(v.function()),
});

/** The schemes of what --plugin names: a file, or a package as the working directory sees it. */
export async function loadPlugin(name: string): Promise<[string, Scheme][]> {
  const loaded = await importPlugin(name);
  if (!v.is(moduleSchema, loaded)) {
    throw usageError(
      `${name} is not a driver package or a plug-in of sources.`,
      "Its default export must be like { schemes: { sftp: (url) => driver } } or { sources: { level: (path) => source } }.",
    );
  }
  const { schemes = {}, sources = {} } = loaded.default;
  const found = new Map<string, Scheme>();
  for (const [scheme, driver] of Object.entries(schemes))
    found.set(scheme.toLowerCase(), { driver } as Scheme);
  for (const [given, open] of Object.entries(sources)) {
    const scheme = given.toLowerCase();
    if (schemeOf(`${given}:`) !== scheme || found.has(scheme)) {
      throw usageError(
        `The plug-in ${name} cannot have a source named ${JSON.stringify(given)}.`,
        "A name is two or more letters and digits, and starts with a letter. It stands for a driver or a source, not both.",
      );
    }
    found.set(scheme, { source: async (path) => checkedSource(name, scheme, await open(path)) });
  }
  return [...found];
}

async function importPlugin(name: string): Promise<unknown> {
  try {
    const isFile = statSync(name, { throwIfNoEntry: false })?.isFile();
    const here = pathToFileURL(join(process.cwd(), "/")).href;
    return await import(isFile ? pathToFileURL(name).href : resolve(name, here));
  } catch (error) {
    throw usageError(
      `Cannot load the plug-in ${name}: ${messageOf(error)}`,
      "Give a JavaScript file, or a package that is installed where you run the command.",
    );
  }
}

function checkedSource(plugin: string, scheme: string, source: unknown): PluginSource {
  const issue = v.safeParse(sourceSchema, source).issues?.[0];
  if (!issue) return source as PluginSource;
  const member = v.getDotPath(issue);
  throw usageError(
    `The plug-in ${plugin} gave no source for "${scheme}:": ${member ? `its ${member} is missing or of the wrong type` : "it did not return an object"}.`,
    "Its function must return a source that is also a restore target: kind, location, openSession(), inspect() and openWriter(), and perhaps mark() and close().",
  );
}
