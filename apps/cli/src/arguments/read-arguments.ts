import { goalEntries, timelineEntries } from "@stillopen/backup/internal/options";
import type { Command } from "commander";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import type { ReadFlags } from "../past/reading.js";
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

/** What a command about one record or row is given. */
export interface RecordRequest {
  readonly location: string;
  readonly dataSet: string;
  /** The key, as it was typed. */
  readonly text: string;
  readonly flags: ReadFlags;
}

export function recordCommand(
  name: string,
  description: string,
  run: (context: Context, request: RecordRequest) => Promise<Outcome>,
): Definition {
  return (program, action) => {
    addSubjectArguments(addSdkFlags(program.command(name), goalEntries))
      .argument("<table-or-data-set>")
      .argument("<key>", KEY_HELP)
      .description(description)
      .action(
        action((context, location: string, dataSet: string, text: string, flags: ReadFlags) =>
          run(context, { location, dataSet, text, flags }),
        ),
      );
  };
}
