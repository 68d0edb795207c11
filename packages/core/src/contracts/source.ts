import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { KeptLog } from "../backlog.js";
import type { DataSetState, State } from "../catalog.js";
import type { Batch, Match, Point } from "../commit.js";
import type { Coordinator } from "./coordinator.js";
import type { Notes } from "./notes.js";
import type { Participant } from "./participant.js";

/** Anything that can be backed up. */
export interface Source {
  /** Safe to print. */
  readonly location: string;
  /** True if it was opened with a passphrase. Otherwise a call that is given one for it is refused. */
  readonly encrypted?: boolean;
  openSession(purpose: SessionPurpose): Promise<SourceSession>;
  /** Calls back after commits in this process, so that they ship without a poll. Returns a stop. */
  onCommit?(listener: () => void): () => void;
  /** True if `onCommit` tells of other processes' commits too, while a "protect" session is open. */
  readonly tellsOfAllCommits?: boolean;
  /**
   * For a source whose state does not last, and which can tell its own timelines by their ids. It is called before
   * a "backup" or "protect" session opens, so that the source can continue one of the repository's current timelines.
   */
  recall?(current: () => Promise<readonly Continuation[]>): Promise<void>;
}

/** How a source goes on from the very end of a timeline, as one that was restored to there would. */
export interface Continuation extends Pick<Point, "position" | "time"> {
  /** The identity of the source that made that timeline. */
  readonly of: SourceIdentity;
  /** For the new timeline. */
  readonly ancestry: Ancestry;
}

/** A "backup" session keeps the whole log until it closes. "watch" only reports, and "protect" ships. */
export type SessionPurpose = "backup" | "watch" | "protect";

export interface SourceSession {
  readonly identity: SourceIdentity;
  readonly state: SourceState;
  /** Fixes the Recovery Time. A session has one capture at a time. */
  capture(options: CaptureOptions): Promise<Capture>;
  /** Without it, each backup is a snapshot and a restore point, and there are none in between. */
  readonly log?: SourceLog;
  readonly health?: SourceHealth;
  /** The first phase of a capture of several sources. Throws `LOCKED` if it cannot be had at once. */
  prepare?(): Promise<Prepared>;
  /**
   * Gives the head, and logs whole before images from there on, without holding any commit. A first backup
   * that has to wait for its turn then starts from that point. Undefined if the source cannot do so now.
   */
  keepPoint?(): Promise<KeptPoint | undefined>;
  /** In place of `prepare`, for a source with a log that is not told of its writes. Its backups are fuzzy. */
  readonly observer?: Observer;
  close(): Promise<void>;
}

/**
 * A source that nobody can hold still, such as a folder, makes its commits of what it finds when it looks.
 * A backup has it look once more when the copy is done. To match other sources, which refer to its records,
 * the engine takes their positions between `look` and `lookAgain`. Every `look` leads to a `commit`.
 */
export interface Observer {
  /** Takes in every change so far. If `watches`, then `lookAgain` follows, and perhaps both once more. */
  look(watches: boolean): Promise<void>;
  /** Takes in what is new, and keeps what has gone. True only if it has all that existed at any moment since `look`. */
  lookAgain(): Promise<boolean>;
  /** Commits what it has found, if anything, and the `match` as an event of that commit. */
  commit(match?: Match): Promise<Observation>;
}

export interface Observation {
  /** Of the last commit. */
  readonly position: number;
  /** What that position matches. A match that was given is dropped if the source has since lost something for it. */
  readonly match: Match | undefined;
  /** A sentence for each thing that should be in the source's records and is not. */
  readonly missing: readonly string[];
  /** A sentence for each thing that it leaves out on purpose. */
  readonly leftOut: readonly string[];
}

export interface SourceIdentity {
  /** What its records are. A backup restores only to a target of the same kind. */
  readonly kind: string;
  /** Sixteen hex digits that stay the same for the life of this history. */
  readonly timeline: string;
  /** `NO_ANCESTRY`, or what a restore passed to `finish`. */
  readonly ancestry: Ancestry;
}

/** What the engine keeps with a source: attachments, the history of backups, reports and leases. */
export interface SourceState {
  /** They have to outlive a restart. Otherwise a repository takes the source for a forked copy. */
  readonly notes: Notes;
  /** Where they are, if that is not within the source's location. Safe to print. */
  readonly location?: string | undefined;
  /** Lets one process at a time protect the source. */
  readonly coordinator?: Coordinator;
  /** Differs between this source and a copy of its files. */
  fingerprint?(): Promise<string>;
}

export type BackupMode = "fuzzy" | "snapshot" | "sharp";

export interface CaptureOptions {
  /** The backup's id. */
  readonly backup: string;
  /**
   * For "snapshot", a block whose watermark is past the Recovery Time needs whole before images in the
   * log. For "sharp", lock the source against updates, or throw `STORE_OPEN` or `UNSUPPORTED`.
   */
  readonly mode: BackupMode;
  /** For "snapshot": only what `changedSince` gives will be rewound. `blocks` needs no before images. */
  readonly rewindsOnlyChanges?: boolean | undefined;
  /** After `prepare` or `keepPoint`: the state that it gave, which has to be the Recovery Time. */
  readonly prepared?: State | undefined;
  /** Aborts when the backup is cancelled. */
  readonly signal?: AbortSignal | undefined;
}

/** How the Recovery Time was found. */
export type RecoveryBasis =
  /** A request record was committed, and the participants must answer it. */
  | "request"
  /** The last commit, since no request could be committed. The participants must still answer. */
  | "head"
  /** It is just before the oldest buffered change of the only updater. */
  | "oldest-buffered"
  /** The source is closed, and locked against opening. */
  | "closed";

/** For a source with `counted`, or with no log and no `changedSince`: its records are counted as they are copied. */
export interface UncountedState {
  /** With no log, each capture has a higher position than any before it, and a time no earlier than its records. */
  readonly point: Point;
  readonly dataSets: readonly Pick<DataSetState, "id" | "name">[];
}

/** One backup's view of a source. */
export interface Capture {
  /** The Recovery Time, with the catalog as it was then. */
  readonly state: State | UncountedState;
  /** The default is "head". */
  readonly basis?: RecoveryBasis;
  /** Who must answer before the copy starts. */
  readonly participants?: readonly Participant[];
  /** The records of a range within one data set, in at least one block. It may be called again. */
  blocks(range: KeyRange): AsyncIterable<SourceBlock>;
  /**
   * For a source that knows what has changed without its log: every record that changed after a position
   * of its own history, deletions included. Unchanged ones may be there too. Undefined if it cannot tell.
   */
  changedSince?(position: number): Promise<AsyncIterable<SourceBlock> | undefined>;
  /** For a source that learns its records by reading them: the tallies at the Recovery Time, once they are read. */
  counted?(): Promise<readonly DataSetState[]>;
  /** For sources with unlogged loads: the catalog at the head, once `blocks` shows all of it. */
  settledState?(): Promise<State>;
}

/**
 * It answers for the addresses after the block before it, through its own last one. The last block
 * answers for the rest of the range. About 1 MiB is a good size.
 */
export interface SourceBlock {
  /** As `blockOf` encodes them. The memory may be used again once the next block is asked for. */
  readonly bytes: Uint8Array;
  /** It shows every change up to this position, and none after. The least, and the default, is the Recovery Time. */
  readonly watermark?: number;
}

/** A source's commits. It keeps those that `neededAfter` asks for. */
export interface SourceLog {
  /** Where it is, if it can outlive the source's data. Safe to print. */
  readonly location?: string | undefined;
  /** The last commit's position, once that is durable. */
  head(): Promise<number>;
  /**
   * The merged log after the end of a batch, through the batch that holds a durable position.
   * Throws `RETIRED` if it no longer goes back that far, and `FOREIGN_HISTORY` if the point is not
   * in this history. `details.gapAfter`, on `RETIRED`, is a position after which the source made a gap
   * of its own, and so never had the next commit.
   */
  read(after: Point, through: number): AsyncIterable<Batch>;
  /** Where `head` costs too much to poll: false only if there is no commit after the position. */
  mayBePast?(position: number): Promise<boolean>;
  /** How much there is of it, for `status` and the backlog's limit. */
  kept?(): Promise<KeptLog>;
  /** Called after attachments have moved on: the log before them can go. */
  retire?(): Promise<void>;
}

/** What `status` and `protect` can learn of a source. Every member is optional. */
export interface SourceHealth {
  /** A sentence for each thing that the source knows to be wrong with itself. */
  problems?(): Promise<readonly string[]>;
  /** Where damage can hide a record: reads them all, and throws `DAMAGED` unless they are as committed. */
  scrub?(signal: AbortSignal | undefined): Promise<void>;

  /** Who has the source open for update. */
  updaters?(): Promise<readonly string[]>;
  /** For sources with unlogged loads: the catalog at the head. */
  dataSets?(): Promise<readonly DataSetState[]>;
  /**
   * Across hosts a replacement sees a session only by a lease, so this is called once one is taken. Throws
   * `STORE_NOT_FOUND` if the source has been replaced, and another error while that is under way.
   */
  checkNotReplaced?(): Promise<void>;
}

/** A source whose commits are being held, so that several can be captured at one point. */
export interface Prepared {
  readonly state: State;
  /** Whether `state` is still the head. A hold across hosts is only advice, so it is checked. */
  confirm(): Promise<boolean>;
  /** Also happens by itself if this process dies. */
  release(): Promise<void>;
}

/** A point that a snapshot can still be taken of, for as long as the log after it is kept. */
export interface KeptPoint {
  readonly state: State;
  /** Also happens when the session is closed. */
  release(): Promise<void>;
}

/** A source's logs, read without its data and without changing them. */
export interface SurvivingLogs {
  readonly location: string;
  readonly timeline: string;
  /** For a source that was restored: where it came from, and the point at which its log starts. */
  readonly origin?: { readonly ancestry: Ancestry; readonly point: Point } | undefined;
  /** As `SourceLog.read`, to the end. */
  log(after: Point): AsyncIterable<Batch>;
  close(): Promise<void>;
}
