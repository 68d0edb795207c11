import type { StillOpenError } from "@stillopen/core";
import type { BackupResult } from "../backup/backup.js";
import type { Task } from "../reports.js";
import type { CompactResult } from "../upkeep/compact.js";
import type { DrillResult } from "../upkeep/drill.js";
import type { PruneResult } from "../upkeep/prune.js";

export interface Shipped {
  /** The repository now has the log up to here. */
  readonly position: number;
  readonly commits: number;
  readonly bytes: number;
  /** The age of the oldest of those commits when they arrived. */
  readonly lagMs: number;
}

interface Payloads {
  /** This process has begun, or stopped, doing the work. */
  lead: [{ readonly leading: boolean }];
  shipped: [Shipped];
  backup: [BackupResult];
  compact: [CompactResult];
  prune: [PruneResult];
  drill: [DrillResult];
  /** A task failed, and will be tried again. */
  problem: [{ readonly task: Task; readonly error: StillOpenError }];
  /** A task that had failed has succeeded. */
  recovered: [{ readonly task: Task }];
  /** An absent source was restored, before its protection began. Only `onEvent` hears of that. */
  restored: [{ readonly position: number; readonly warnings: readonly string[] }];
  /** A fleet has begun to follow a source, or has recorded that one was deleted. */
  added: [unknown];
  removed: [unknown];
}

/**
 * Each event's name, and what it carries. In a fleet, that includes the name of its `source`. There is no
 * "error" event: nothing here ends the process.
 */
export type GuardEvents = {
  [Type in keyof Payloads]: [Payloads[Type][0] & { readonly source?: string }];
};

export type GuardEvent = {
  [Type in keyof GuardEvents]: { readonly type: Type } & GuardEvents[Type][0];
}[keyof GuardEvents];
