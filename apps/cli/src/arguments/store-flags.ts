import { type Command, Option } from "commander";
import { repeatable } from "./repeatable.js";

export interface StoreFlags {
  readonly logs?: string | undefined;
  readonly moved?: boolean | undefined;
}

export const logsOption = new Option(
  "--logs <location>",
  "where the store's logs live, if apart from its data",
);

export const logsOfEachOption = new Option(
  "--logs <location>",
  "where the logs live, if apart; once for each store",
).argParser(repeatable);

export const movedOption = new Option(
  "--moved",
  "the data or the logs were moved here, and the old place is no longer used",
);

export const enableWalOption = new Option(
  "--enable-wal",
  "switch a SQLite database to WAL mode if it is in another",
);

export const repositoryOption = new Option(
  "--repository <location>",
  "has the source's backups and older log; the default is any that is attached",
);

export function addStoreOptions(command: Command): Command {
  return command.addOption(logsOption).addOption(movedOption);
}
