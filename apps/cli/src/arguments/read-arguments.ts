import { goalEntries, timelineEntries } from "@stillopen/backup/internal/options";
import type { Command } from "commander";
import { KEY_HELP, parseKey } from "./key.js";
import { addSdkFlags } from "./sdk-flags.js";
import { addStoreOptions, repositoryOption } from "./store-flags.js";

/** What the commands that read a store or a repository take. */
export function addReadArguments(command: Command): Command {
  return addStoreOptions(addSdkFlags(command, { ...goalEntries, ...timelineEntries }))
    .argument("<store-or-repo>")
    .argument("<data-set>")
    .addOption(repositoryOption);
}

export function addRecordArguments(command: Command): Command {
  return addReadArguments(command).argument("<key>", KEY_HELP, parseKey);
}
