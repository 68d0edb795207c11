import { havingMethods, type Participant } from "@stillopen/core/internal";
import * as v from "valibot";
import { lockEntries } from "./bucket.js";
import { names, type OptionsOf, option, positive } from "./option.js";

const participants: v.GenericSchema<readonly Participant[]> = v.array(
  havingMethods<Participant>("a participant", "writeTieUps", "writeBack"),
);
const backlogLimit = v.union(
  [v.pipe(v.number(), v.minValue(1, "expected 1 or more")), v.literal("never"), v.literal(false)],
  'expected a number of bytes, or "never"',
);

/** What `backup` and `protect` share. */
export const copyEntries = {
  /** One source's name in the repository. The default is the name that it has there, or else its base name. */
  source: option(v.string(), "--source <name>", "its name, in a repository of several sources"),
  /** Others with buffers of their own, who must answer before the copy starts. */
  participants: v.optional(participants),
  /** Bytes of records to copy a second. */
  rateLimit: option(positive, "--rate-limit <size/s>", "the most to copy a second, such as 20MB"),
  /** The most temporary disk that a sidefile, or an increment's changes, may take. The default is 8 GiB. */
  scratchBytes: option(
    positive,
    "--scratch-limit <size>",
    "the most temporary disk to use (default: 8GiB)",
  ),
  /**
   * The most unshipped log to keep for this repository, in bytes, or "never" for no limit. The default
   * is half of the room that the volume would have without it. Past it, those commits become a gap.
   */
  maxBacklog: option(
    backlogLimit,
    "--max-backlog <size|never>",
    "the most unshipped log to keep (default: half the free disk)",
  ),
  /** Makes this source the repository's current one, even if the repository belongs to another. */
  takeOver: option(v.boolean(), "--take-over", "make this store the repository's current one"),
  ...lockEntries,
};

export interface BacklogOptions extends Pick<OptionsOf<typeof copyEntries>, "maxBacklog"> {}

export const backupEntries = {
  /**
   * "fuzzy", the default, copies while updates go on, and needs the log of that time. "snapshot" is
   * exact at one position, and the only mode for several sources. "sharp" locks a closed store.
   */
  mode: option(
    v.picklist(["fuzzy", "snapshot", "sharp"]),
    "--mode <mode>",
    "fuzzy is the default for one store, and snapshot for several",
  ),
  /** Stores only what changed since the last backup, or says in `fullBecause` why it could not. */
  incremental: option(
    v.boolean(),
    "--incremental",
    "store only what changed since the last backup",
  ),
  /** Copies only these data sets. Such a backup is never a parent, and never displaces a whole one. */
  dataSets: option(names, "--data-set <name>", "copy only this one"),
  /**
   * Whether the source keeps its log until this repository's next backup, so that every commit
   * restores. The default is true for a store, and false for a SQLite database.
   */
  attach: option(
    v.boolean(),
    "--attach",
    "keep a SQLite database's commits for this repository until its next backup",
  ),
  ...copyEntries,
  /** How long each participant may take to answer. The default is 30,000. */
  answerTimeoutMs: v.optional(v.pipe(positive, v.maxValue(86_400_000))),
};
