import type { KeyRange } from "../address.js";
import type { State } from "../catalog.js";
import type { Batch, Point } from "../commit.js";
import type { Lineage } from "../lineage.js";
import type { Page } from "./data-set-storage.js";
import type { Participant } from "./participant.js";

export type BackupMode = "fuzzy" | "sharp";

/** How the Recovery Time was found. */
export type RecoveryBasis =
  /** A request record was committed, and the participants must answer it. */
  | "request"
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

export interface ShortRead extends Page {
  /** The page shows every change to its part of the range up to this position, and none after. */
  readonly watermark: number;
}

/** A merged log that can be read from the end of any batch. */
export interface LogReader {
  readonly lineage: Lineage;

  /**
   * The batches after a point, in order, through the one that holds position `through`. Throws
   * `RETIRED` if the log no longer goes back that far, and `FOREIGN_HISTORY` if the point is not
   * in this history.
   */
  log(after: Point, through: number): AsyncIterable<Batch>;

  /** The last commit's position. What `log` gives up to there is durable. */
  head(): Promise<number>;

  close(): Promise<void>;
}

/** A repository for which a source keeps its log. */
export interface Attachment {
  readonly repository: string;
  readonly location: string;
  /** The repository has the log up to here. */
  readonly position: number;
}

/** What a source remembers between backups. */
export interface SourceLedger {
  attachments(): Promise<readonly Attachment[]>;
  /** Durably keeps the log after this position. An attachment never moves back. */
  attach(attachment: Attachment): Promise<void>;
  detach(repository: string): Promise<void>;

  /** Durably notes a backup before it is published. A forked copy will lack the note. */
  remember(backup: BackupNote): Promise<void>;
  remembers(backup: string): Promise<boolean>;
}

export interface BackupNote {
  readonly id: string;
  readonly location: string;
  readonly mode: BackupMode;
  readonly recoveryTime: number;
  readonly time: number;
}

/** One backup's access to a source. No log is retired until it is closed. */
export interface SourceSession extends LogReader {
  readonly ledger: SourceLedger;

  /** Fixes the Recovery Time. For "sharp", throws `STORE_OPEN` if the source is open for update. */
  start(backup: string, mode: BackupMode): Promise<CaptureStart>;

  /** The first records, by address, of a range within one data set. It holds nothing afterwards. */
  read(range: KeyRange): Promise<ShortRead>;
}

/** Anything that can be backed up. */
export interface Source {
  /** Safe to print. */
  readonly location: string;
  openSession(): Promise<SourceSession>;
}
