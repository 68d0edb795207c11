import * as v from "valibot";
import type { Duration } from "../duration.js";
import { copyEntries } from "./backup.js";
import { duration, type Option, option } from "./option.js";
import { deletedEntries, policyEntries } from "./upkeep.js";

export const DEFAULT_INTERVALS = {
  ship: "1s",
  incremental: "6h",
  full: "7d",
  compact: "10min",
  prune: "6h",
  drill: "7d",
  scrub: "1h",
  heartbeat: "1min",
};

const every = (job: keyof typeof DEFAULT_INTERVALS, what: string): Option<Duration | false> =>
  option(
    v.union([...duration.options, v.literal(false)]),
    `--${job}-every <duration|never>`,
    `how often to ${what} (default: ${DEFAULT_INTERVALS[job]})`,
  );

export const protectEntries = {
  /** First restores a source that is absent and backed up. Its history then goes on with no gap. */
  restoreIfAbsent: option(
    v.boolean(),
    "--restore-if-absent",
    "first restore each source that is absent and backed up",
  ),
  /** How often to upload the new commits, if there are any. The default is a second. */
  shipEvery: option(
    duration,
    "--ship-every <duration>",
    `how often to ship the log (default: ${DEFAULT_INTERVALS.ship})`,
  ),
  /** How often to take an increment, if the source has changed. The default is 6 hours, and false is never. */
  incrementalEvery: every("incremental", "take an increment"),
  /** How often to take a full backup, if the source has changed. The default is 7 days, and false is never. */
  fullEvery: every("full", "take a full backup"),
  /** How often to merge small log objects. The default is 10 minutes, and false is never. */
  compactEvery: every("compact", "merge the log"),
  /** How often to prune, if there is a rule. The default is 6 hours, and false is never. */
  pruneEvery: every("prune", "prune"),
  /** How often to try a restore. The default is 7 days, and false is never. */
  drillEvery: every("drill", "try a restore"),
  /** How often to read all of a store on disk for damage, while it changes. The default is an hour, and false is never. */
  scrubEvery: every("scrub", "look for damage"),
  /** How often to tell the repository that protection is alive. The default is a minute, and false is never. */
  heartbeatEvery: every("heartbeat", "tell the repository that it is alive"),
  /** A URL that gets a GET after each heartbeat while all is healthy, for a monitor that alerts on silence. */
  ping: option(
    v.pipe(
      v.string(),
      v.check(
        (url) => /^https?:\/\//.test(url) && URL.canParse(url),
        "expected an http or https URL",
      ),
    ),
    "--ping <url>",
    "gets a GET after each heartbeat while all is healthy",
  ),
  ...policyEntries,
  ...deletedEntries,
  /** With several sources: how many scheduled jobs may run at once. The default is 2. Twice as many first backups may. */
  concurrency: option(
    v.pipe(v.number(), v.integer(), v.minValue(1)),
    "--concurrency <count>",
    "how many sources may be backed up or drilled at once (default: 2)",
  ),
  /** The mode of its backups: "fuzzy", the default, or "snapshot". */
  mode: option(
    v.picklist(["fuzzy", "snapshot"]),
    "--mode <mode>",
    "of its backups; the default is fuzzy",
  ),
  ...copyEntries,
};

export const statusEntries = {
  /** More lag than this is unhealthy. The default is a minute past `protect`'s pace, and otherwise 25 hours. */
  maxLag: option(
    duration,
    "--max-lag <duration>",
    "more is unhealthy (default: 1min past protect's pace, else 25h)",
  ),
};
