import type { Command } from "commander";
import { parseRate, parseSize, parseSizeLimit } from "./amounts.js";

/** What `backup` and `protect` share. */
export interface CopyFlags {
  readonly rateLimit?: number;
  readonly scratchLimit?: number;
  readonly maxBacklog?: number | "never";
  readonly takeOver?: boolean;
  readonly enableWal?: boolean;
}

export function addCopyOptions(command: Command): Command {
  return command
    .option("--rate-limit <size>", "the most to copy a second, such as 20MB", parseRate)
    .option("--scratch-limit <size>", "the most temporary disk to use (default: 8GiB)", parseSize)
    .option(
      "--max-backlog <size>",
      'the most unshipped log to keep, or "never" (default: half the free disk)',
      parseSizeLimit,
    )
    .option("--take-over", "make this store the repository's current one")
    .option("--enable-wal", "switch a SQLite database to WAL mode if it is in another");
}
