import type { RestoreTarget, Source } from "@stillopen/core";
import type { KeyAndChange, KeyAndValue } from "../snapshot/engine.js";

/** The app that owns a database. The suite writes and reads only through it. */
export interface App {
  /** The database as it is backed up while this app has it open. */
  readonly source: Source;
  /** Makes the changes in one commit. */
  write(changes: readonly KeyAndChange[]): unknown;
  /** All that was written, in any order. */
  read(): Iterable<KeyAndValue> | Promise<Iterable<KeyAndValue>>;
  close(): unknown;
}

/** The source under test. Each path lies alone in a temporary folder, which the suite may copy and move. */
export interface Subject {
  /** Opens the database at a path, and creates it if there is none. */
  open(path: string): App | Promise<App>;
  /** A path to restore to, or to replace. Its `close` is called if it has one. */
  target(path: string): RestoreTarget | Promise<RestoreTarget>;
  /**
   * "whole" if every commit restores, "partial" for a log that may have gaps, and "none" for no log.
   * "observed" is for a source with an `observer`, which has no snapshots and cannot tell who has it open.
   */
  readonly log: "whole" | "partial" | "observed" | "none";
  /** False for a target with no `openReplacement`. */
  readonly replaces?: boolean | undefined;
  /** The longest key that the engine takes. The default is 70,000. */
  readonly maxKeyBytes?: number | undefined;
}
