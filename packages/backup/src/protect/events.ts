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

/** Each event's name, and what it carries. There is no "error" event: nothing here ends the process. */
export interface GuardEvents {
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
}

export type GuardEvent = {
  [Type in keyof GuardEvents]: { readonly type: Type } & GuardEvents[Type][0];
}[keyof GuardEvents];
