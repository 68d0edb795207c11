import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { State } from "../catalog.js";
import type { Batch, Point } from "../commit.js";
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

/** A source's logs, where its data is lost. */
export interface SurvivingLogs {
  readonly location: string;
  readonly timeline: string;
  /** As `SourceSession.log`, to the end. */
  log(after: Point): AsyncIterable<Batch>;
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
export interface SourceSession {
  readonly timeline: string;
  readonly ancestry: Ancestry;
  readonly ledger: SourceLedger;

  /** Fixes the Recovery Time. For "sharp", throws `STORE_OPEN` if the source is open for update. */
  start(backup: string, mode: BackupMode): Promise<CaptureStart>;

  /** The first records, by address, of a range within one data set. It holds nothing afterwards. */
  read(range: KeyRange): Promise<ShortRead>;

  /** The last commit's position, once that is durable. */
  head(): Promise<number>;

  /**
   * The merged log after the end of a batch, through the batch that holds a durable position.
   * Throws `RETIRED` if it no longer goes back that far, and `FOREIGN_HISTORY` if the point is not
   * in this history.
   */
  log(after: Point, through: number): AsyncIterable<Batch>;

  close(): Promise<void>;
}

/** Anything that can be backed up. */
export interface Source {
  /** Safe to print. */
  readonly location: string;
  openSession(): Promise<SourceSession>;
}
