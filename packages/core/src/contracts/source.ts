import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { KeptLog } from "../backlog.js";
import type { DataSetState, State } from "../catalog.js";
import type { Batch, Point } from "../commit.js";
import type { Coordinator } from "./coordinator.js";
import type { CopyPage, StorageWrite } from "./data-set-storage.js";
import type { Notes } from "./notes.js";
import type { Participant } from "./participant.js";

export type BackupMode = "fuzzy" | "snapshot" | "sharp";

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

export interface CaptureStart {
  /** The Recovery Time, with the catalog as it was then. */
  readonly state: State;
  readonly basis: RecoveryBasis;
  /** Who must answer before the copy starts. */
  readonly participants: readonly Participant[];
}

export interface ShortRead extends CopyPage {
  /** The page shows every change to its part of the range up to this position, and none after. */
  readonly watermark: number;
}

/** The next stretch of addresses, in a read of only what has changed since a position. */
export interface ChangedRead {
  /**
   * In order of address: every record of the stretch that changed after that position and up to the
   * watermark, as it was then. Deletions are included, and unchanged records may be.
   */
  readonly writes: readonly StorageWrite[];
  /** No lower than the Recovery Time. If it is higher, the log has whole before images. */
  readonly watermark: number;
}

/** A source whose commits are being held, so that several can be captured at one point. */
export interface Prepared {
  readonly state: State;
  /** Whether `state` is still the head. A hold across hosts is only advice, so it is checked. */
  confirm(): Promise<boolean>;
  /** Also happens by itself if this process dies. */
  release(): Promise<void>;
}

/** A source's logs, read without its data and without changing them. */
export interface SurvivingLogs {
  readonly location: string;
  readonly timeline: string;
  /** For a source that was restored: where it came from, and the point at which its log starts. */
  readonly origin?: { readonly ancestry: Ancestry; readonly point: Point } | undefined;
  /** As `SourceSession.log`, to the end. */
  log(after: Point): AsyncIterable<Batch>;
  close(): Promise<void>;
}

/**
 * "backup" keeps the whole log until it closes. The others keep none: "watch" reports, and "protect"
 * ships, so a source that has no log to follow refuses it.
 */
export type SessionPurpose = "backup" | "watch" | "protect";

export interface SourceSession {
  /** What its records are. A backup restores only to a target of the same kind. */
  readonly kind: string;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  /** Where its logs are, if they can outlive its data. Safe to print. */
  readonly logsAt?: string | undefined;
  /** A folder of its own beside its location, if it has one. */
  readonly stateAt?: string;
  /** The source must keep the log that `new Ledger(notes).pins()` asks for. */
  readonly notes: Notes;
  /** Lets one process at a time protect the source, or resume its backup. */
  readonly coordinator?: Coordinator;

  /**
   * Fixes the Recovery Time, at `prepared` if that is given. For "sharp", throws `STORE_OPEN` if the
   * source is open for update. For "snapshot", a read whose watermark is past the Recovery Time
   * needs whole before images in the log.
   */
  start(backup: string, mode: BackupMode, prepared?: State): Promise<CaptureStart>;

  /** The first records, by address, of a range within one data set. It holds nothing afterwards. */
  read(range: KeyRange): Promise<ShortRead>;

  /** The last commit's position, once that is durable. */
  head(): Promise<number>;

  /**
   * The merged log after the end of a batch, through the batch that holds a durable position.
   * Throws `RETIRED` if it no longer goes back that far, and `FOREIGN_HISTORY` if the point is not
   * in this history. `details.gapAfter`, on `RETIRED`, is a position after which the source made a gap
   * of its own, and so never had the next commit.
   */
  log(after: Point, through: number): AsyncIterable<Batch>;

  /**
   * As `log`, and also across a gap whose net change is known. Such batches lead to the right
   * records, but are not commits: they serve an increment, and are never archived.
   */
  changes?(after: Point, through: number): AsyncIterable<Batch>;

  /**
   * For a source that knows what has changed without its log. Called after `start` in snapshot mode,
   * with a position of its own history. Undefined if it cannot tell that far back.
   */
  changedSince?(position: number): Promise<AsyncIterable<ChangedRead> | undefined>;

  /** For a source that keeps log for its attachments. It retires that by `neededAfter`. */
  keptLog?(): Promise<KeptLog>;

  /** Differs between this source and a copy of its files. */
  fingerprint?(): Promise<string>;

  /** Where damage can hide a record: reads them all, and throws `DAMAGED` unless they are as committed. */
  scrub?(signal: AbortSignal | undefined): Promise<void>;

  /** A sentence for each thing that the source knows to be wrong with itself. */
  problems?(): Promise<readonly string[]>;

  /** The first phase of a capture of several sources. Throws `LOCKED` if it cannot be had at once. */
  prepare?(): Promise<Prepared>;

  /** For sources with unlogged loads: the catalog at the head, once `read` shows all of it. */
  settledState?(): Promise<State>;

  /** Where `head` costs too much to poll: false only if there is no commit after the position. */
  mayBePast?(position: number): Promise<boolean>;

  /**
   * Across hosts a replacement sees a session only by a lease, so call this once one is taken. Throws
   * `STORE_NOT_FOUND` if the source has been replaced, and another error while that is under way.
   */
  checkNotReplaced?(): Promise<void>;

  /** Who has the source open for update. */
  updaters?(): Promise<readonly string[]>;

  /** For sources with unlogged loads: the catalog at the head. */
  dataSets?(): Promise<readonly DataSetState[]>;

  /** Called after attachments have moved on: the log before them can go. */
  retire?(): Promise<void>;

  close(): Promise<void>;
}

/** Anything that can be backed up. */
export interface Source {
  /** Safe to print. */
  readonly location: string;
  openSession(purpose: SessionPurpose): Promise<SourceSession>;
  /** Calls back after commits in this process, so that they ship without a poll. Returns a stop. */
  onCommit?(listener: () => void): () => void;
}
