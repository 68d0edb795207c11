import { naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { lockEntries } from "./bucket.js";
import { duration, names, type Option, type OptionsOf, option } from "./option.js";
import { timelineEntries } from "./restore.js";

const keepEach = (rule: string, periods: string): Option<number> =>
  option(
    naturalSchema,
    `--keep-${rule} <count>`,
    `the last backup in each of that many ${periods}`,
  );

export const policyEntries = {
  /** Keeps every point in this last stretch of time. */
  keepWithin: option(
    duration,
    "--keep-within <duration>",
    "every point of this last stretch of time",
  ),
  /** Keeps that many backups of the whole source, and every point since the oldest of them. */
  keepLast: option(
    naturalSchema,
    "--keep-last <count>",
    "that many backups, and every point since",
  ),
  /** Keeps the last backup in each of that many hours that have one, by UTC. */
  keepHourly: keepEach("hourly", "hours"),
  /** Keeps the last backup in each of that many days that have one, by UTC. */
  keepDaily: keepEach("daily", "days"),
  /** Keeps the last backup in each of that many weeks that have one, by UTC. */
  keepWeekly: keepEach("weekly", "weeks"),
  /** Keeps the last backup in each of that many months that have one, by UTC. */
  keepMonthly: keepEach("monthly", "months"),
  /** Keeps the last backup in each of that many years that have one, by UTC. */
  keepYearly: keepEach("yearly", "years"),
};

/** What any rule keeps is kept. The newest point always is, also of a history that was displaced. */
export interface Policy extends OptionsOf<typeof policyEntries> {}

export const oneSourceEntries = {
  /** Only this source. The default is all of them. */
  source: option(v.string(), "--source <name>", "only this one; the default is all"),
};

export const deletedEntries = {
  /** Removes all that is left of a source, this long after `protect` saw it deleted. The default is never. */
  keepDeleted: option(
    duration,
    "--keep-deleted <duration>",
    "remove a deleted source whole after this long (default: never)",
  ),
};

export const pruneEntries = {
  ...oneSourceEntries,
  ...policyEntries,
  ...deletedEntries,
  ...lockEntries,
  /** How long an unfinished backup may be silent before it counts as killed. The default is a day. */
  abandonedAfter: option(
    duration,
    "--abandoned-after <duration>",
    "when a silent backup counts as killed (default: 1d)",
  ),
  /** Removes these timelines whole. With no rule beside it, nothing else goes. */
  removeTimelines: option(names, "--remove-timeline <id>", "remove one that another has displaced"),
  /** Says what would go, and changes nothing. */
  dryRun: option(v.boolean(), "--dry-run", "say what would go, and remove nothing"),
};

export const foldEntries = {
  ...timelineEntries,
  /** The chain's last link. The default is the latest. */
  backup: option(v.string(), "--backup <id>", "the chain's last link; the default is the latest"),
};

export const verifyEntries = {
  ...oneSourceEntries,
  /** Also restores each current timeline's latest point to scratch space, and checks the result. */
  drill: option(v.boolean(), "--drill", "also restore to scratch space, and check the result"),
};
