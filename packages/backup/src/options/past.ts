import { naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { names, option } from "./option.js";

const time = v.union([v.date(), v.number(), v.string()]);

export const tableEntries = {
  /** Only these tables, or a store's data sets. */
  tables: option(names, "--table <name>", "only this table or data set"),
};

export const LOG_LIMIT = 100;

export const logEntries = {
  ...tableEntries,
  /** Leaves out earlier commits. It is given as `at` is. */
  since: option(time, "--since <time>", 'only from this time on: ISO 8601, or "2 hours ago"'),
  /** Leaves out later commits. */
  until: option(time, "--until <time>", "only up to this time"),
  /** Leaves out commits that changed fewer rows. */
  minRows: option(naturalSchema, "--min-rows <count>", "only commits that changed so many rows"),
  /** How many of the newest that fit to give. The default is 100. */
  limit: option(
    v.pipe(v.number(), v.minValue(1)),
    "--limit <count>",
    `how many of the newest to list (default: ${LOG_LIMIT})`,
  ),
};

export const diffEntries = {
  ...tableEntries,
  /** Swaps the two sides, which gives the change that would take the commits back. */
  reverse: option(v.boolean(), "--reverse", "show the change that would take the commits back"),
};

export const undoEntries = {
  ...tableEntries,
  /** Checks and reports, and commits nothing. */
  dryRun: option(v.boolean(), "--dry-run", "check and say what would change, and commit nothing"),
  /**
   * For a database: where later commits are in the way, leaves those rows as they are, puts their old
   * versions in a new table beside theirs, and undoes the rest.
   */
  beside: option(
    v.boolean(),
    "--beside",
    "put the rows that cannot go back in a new table, and undo the rest",
  ),
};
