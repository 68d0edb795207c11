import { goalEntries, timelineEntries } from "@stillopen/backup/internal/options";
import type { Command } from "commander";
import { KEY_HELP } from "./key.js";
import { addSdkFlags } from "./sdk-flags.js";
import { addStoreOptions, repositoryOption } from "./store-flags.js";

/** What the commands that read a live source or a repository take. */
export function addSubjectArguments(command: Command, name = "<source-or-repo>"): Command {
  return addStoreOptions(addSdkFlags(command, timelineEntries))
    .argument(name)
    .addOption(repositoryOption);
}

export function addReadArguments(command: Command): Command {
  return addSubjectArguments(addSdkFlags(command, goalEntries), "<store-or-repo>").argument(
    "<data-set>",
  );
}

export function addRecordArguments(command: Command): Command {
  return addSubjectArguments(addSdkFlags(command, goalEntries))
    .argument("<table-or-data-set>")
    .argument("<key>", KEY_HELP);
}
