import { Option } from "commander";
import { usageError } from "../failure.js";
import type { FolderFlags } from "../locations/plugin.js";
import { schemeOf } from "../locations/typed-path.js";
import { repeatable } from "./repeatable.js";

export const excludeOption = new Option(
  "--exclude <pattern>",
  "leave these files of a folder out, as a line of .gitignore does (repeatable)",
).argParser(repeatable);

export const pathOption = new Option(
  "--path <glob>",
  "restore only these files of a folder (repeatable)",
)
  .argParser(repeatable)
  .conflicts(["all", "replace", "refresh", "follow"]);
pathOption.attributeName = () => "paths";

/** A flag that nothing would heed must not pass in silence. */
export function checkForFolder(
  locations: readonly string[],
  { exclude, paths }: FolderFlags,
): void {
  if (!(exclude ?? paths) || locations.some((location) => schemeOf(location) === "folder")) return;
  throw usageError(
    `${exclude ? "--exclude" : "--path"} is for a folder of files.`,
    "Name one as folder:PATH, or leave the flag out.",
  );
}
