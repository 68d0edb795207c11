export interface BackupRequest {
  /** The backup's id. */
  readonly backup: string;
  /** The backup needs the log after this position, and storage to hold all up to it. */
  readonly recoveryTime: number;
  /** Aborts when the backup no longer waits for this participant. */
  readonly signal: AbortSignal;
}

/**
 * Anything that holds committed changes which storage may not have yet. The data set manager calls
 * `writeTieUps`, then `writeBack`; the copy starts only when every participant has finished both.
 * Updates go on throughout.
 */
export interface Participant {
  /** Shown in progress and errors. */
  readonly name: string;

  /**
   * Makes its log readable from the Recovery Time: each token in a later record has a tie-up that
   * is later too. A participant whose log has no tokens does nothing.
   */
  writeTieUps(request: BackupRequest): void | Promise<void>;

  /** Writes to storage every buffered change up to the Recovery Time. Returning is the answer. */
  writeBack(request: BackupRequest): void | Promise<void>;

  /**
   * Does the same work from the log, for a participant that is dead or silent. Without it, silence
   * fails the backup.
   */
  standIn?(request: BackupRequest): Promise<void>;
}
