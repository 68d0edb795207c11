import { type Driver, driverSchema, naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { names, type OptionsOf, option } from "./option.js";
import { standbyEntries } from "./standby.js";

export const goalEntries = {
  /** The last commit to include. */
  position: option(naturalSchema, "--position <position>", "the last commit to include"),
  /**
   * Includes the commits up to this time: a Date, milliseconds since 1970, ISO 8601 or "10 minutes ago".
   * Text without a zone is local time.
   */
  at: option(
    v.union([v.date(), v.number(), v.string()]),
    "--at <time>",
    'ISO 8601, or "10 minutes ago"',
    ["position"],
  ),
  /** A name that `mark` gave. If it was given more than once, the last time counts. */
  mark: option(v.string(), "--mark <name>", "a point that `mark` named", ["position", "at"]),
};

/** At most one of these. With none, the latest point. */
export interface GoalOptions extends OptionsOf<typeof goalEntries> {}

export const timelineEntries = {
  /** Which timeline, by its id. The default is the current one. */
  timeline: option(v.string(), "--timeline <id>", "the default is the current one"),
  /** Which source, where the repository has several. */
  source: option(v.string(), "--source <name>", "which one, where the repository has several"),
};

export const pointEntries = {
  ...goalEntries,
  ...timelineEntries,
  /** The backup to start from. With no other target, its end is the target. */
  backup: option(
    v.string(),
    "--backup <id>",
    "the backup to start from, or a common point of several stores",
  ),
};

/** Says which point of a repository is meant. */
export interface PointOptions extends OptionsOf<typeof pointEntries> {}

const drivers: v.GenericSchema<Driver | readonly Driver[]> = v.union(
  [driverSchema, v.array(driverSchema)],
  "expected a driver, or several",
);

export const restoreEntries = {
  ...pointEntries,
  /** Restores every source, each under its name. */
  all: option(v.boolean(), "--all", "every source, each under its name in the target folder", [
    "source",
    "timeline",
    "position",
    "dataSets",
    "survivingLogs",
  ]),
  /** Leaves out the sources that `protect` saw deleted. */
  skipDeleted: option(v.boolean(), "--skip-deleted", "with --all: not those that were deleted"),
  /** Restores only these data sets. */
  dataSets: option(names, "--data-set <name>", "restore only this one"),
  /**
   * The source's log location, for the commits that were never archived. It is only read. For a store
   * that was itself restored with surviving logs, and not backed up since, give those too.
   */
  survivingLogs: v.optional(drivers),
  /** Says what would be done, and writes nothing. */
  dryRun: option(v.boolean(), "--dry-run", "say what would be done, and write nothing"),
  /** Does nothing where the target exists. A half-restored one does not. */
  ifAbsent: option(v.boolean(), "--if-absent", "do nothing if the target is a store already"),
  /** Does nothing where listings succeed, and show no backup and no other data. */
  ifBackedUp: option(v.boolean(), "--if-backed-up", "do nothing if there is no backup yet"),
  /**
   * Takes the place of a closed target, and keeps its files aside. If that is the repository's own
   * source, the result becomes the current timeline. Otherwise the repository is only read.
   */
  replace: option(
    v.boolean(),
    "--replace",
    "take the place of a closed store, and keep its files aside",
    ["ifAbsent", "dataSets", "survivingLogs"],
  ),
  /** Lets `replace` go on where the target's own commits cannot be archived to this repository. */
  takeOver: option(
    v.boolean(),
    "--take-over",
    "with --replace: even if the target's commits cannot be archived",
  ),
  /** Installs the commit's exact records even if the source's own check of them fails. */
  unchecked: option(
    v.boolean(),
    "--unchecked",
    "install a database's pages even if SQLite finds its structure broken",
  ),
  ...standbyEntries,
};
