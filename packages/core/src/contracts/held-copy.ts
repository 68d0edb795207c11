import type { Ancestry } from "../ancestry.js";
import type { State } from "../catalog.js";
import type { LoadEvent } from "../commit.js";
import type { ForwardRecovery } from "../forward-recovery.js";
import type { TargetWriter } from "./restore-target.js";
import type { SurvivingLogs } from "./source.js";

/** A copy that another tool made under a hold. It is recovered in place. */
export interface HeldCopy extends TargetWriter {
  readonly location: string;
  readonly timeline: string;
  readonly ancestry: Ancestry;
  /** Where its log starts. */
  readonly state: State;
  /** Every commit up to here was made before the hold. */
  readonly heldAt: number;
  /** No earlier position can be reached: an unfinished recovery may have gone that far. */
  readonly floor: number;
  /** The log that was copied with it, if any. It may end anywhere after `heldAt`. */
  readonly logs: SurvivingLogs | undefined;
  /** Takes a recovery that starts from `state`, and tells it what the copy holds. */
  begin(position: number, recovery: ForwardRecovery): Promise<void>;
  /** Whether the copy has the records of an unlogged load. */
  has(event: LoadEvent): boolean;
}
