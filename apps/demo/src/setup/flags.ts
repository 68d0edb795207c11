import { tmpdir } from "node:os";
import { Command } from "commander";
import { CREDIT } from "../cities.js";

export const AZURITE = "azurite";

export interface Flags {
  readonly to: string;
  readonly store: string;
  readonly logs: string;
}

const MORE_HELP = `
A location is a folder, s3://bucket/prefix, az://container/prefix, or the word
"${AZURITE}" for an Azure emulator that the demo starts on this machine. The demo
works under a new name inside each location, and removes it at the end.

Credentials come from the usual AWS_ and AZURE_STORAGE_ variables.

Examples:
  pnpm demo --to s3://my-bucket/scratch   back up to your own bucket
  pnpm demo --logs azurite                lose the whole machine, and no commit
  pnpm demo --store azurite               run the store wholly in a bucket

${CREDIT}`;

/** Ends the process after `--help`, and with code 2 on wrong usage. */
export function parseFlags(): Flags {
  const {
    to,
    store = tmpdir(),
    logs = store,
  } = new Command("pnpm demo")
    .description(
      "Backs up a store while four processes update it, deletes the data, restores it and compares every record.",
    )
    .option("--to <location>", "where the backup goes", AZURITE)
    .option("--store <location>", "where the data lives (default: a temporary folder)")
    .option("--logs <location>", "where the logs live (default: next to the data)")
    .addHelpText("after", MORE_HELP)
    .showHelpAfterError("Run pnpm demo --help to see the flags.")
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts<Partial<Flags> & Pick<Flags, "to">>();
  return { to, store, logs };
}
