import { type Command, Option } from "commander";
import { usageError } from "../failure.js";
import type { PassphraseFlags } from "../passphrase/passphrases.js";
import { parseAttempts, parseTimeoutMs } from "./amounts.js";
import { repeatable } from "./repeatable.js";

export interface GlobalOptions extends PassphraseFlags {
  readonly json?: boolean;
  readonly plugin?: readonly string[];
  readonly asOf?: string;
  readonly compressor?: "lz4";
  readonly requestAttempts?: number;
  readonly requestTimeout?: number;
}

/** The commands that write to no repository, and so can read one as it was. */
const READERS = [
  "list",
  "verify",
  "restore",
  "status",
  "export",
  "get",
  "history",
  "log",
  "diff",
  "query",
];

export function checkAsOf(command: Command, { asOf }: GlobalOptions): void {
  if (asOf === undefined || READERS.includes(command.name())) return;
  throw usageError(
    `--as-of only reads, so it does not go with ${command.name()}.`,
    `It goes with ${READERS.join(", ")}.`,
  );
}

export function addGlobalOptions(program: Command): void {
  program
    .option("--json", "print the result, or the error, as JSON")
    .option("--config <file>", "take sources, repositories and options from a YAML file")
    .option(
      "--driver, --plugin <package>",
      "add the drivers and sources of a package or a file (repeatable)",
      repeatable,
    )
    .option("--as-of <time>", "read a repository as its versioned bucket held it then")
    .option("--passphrase-file <file>", "read the passphrase here, not from STILLOPEN_PASSPHRASE")
    .option("--no-encryption", "use no passphrase")
    .option("--store-passphrase-file <file>", "a cloud store's own passphrase")
    .option("--no-store-encryption", "use no passphrase for a cloud store, only for the repository")
    .addOption(
      new Option(
        "--compressor <codec>",
        "lz4 is quicker than the default, zstd, and stores more bytes",
      ).choices(["lz4"]),
    )
    .option(
      "--request-attempts <count>",
      "how often to try one request (default: 6)",
      parseAttempts,
    )
    .option(
      "--request-timeout <duration>",
      "how long one may stall (default: 20s)",
      parseTimeoutMs,
    );
}
