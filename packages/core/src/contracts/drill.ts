import type { State } from "../catalog.js";
import type { RecoveryTarget } from "./restore-target.js";

/** Scratch space that a drill restores to. Nothing of it outlives `close`, or this process. */
export interface DrillTarget extends RecoveryTarget {
  /** Throws whatever a restore would find wrong with what was written. */
  check(state: State): Promise<void>;
  close(): Promise<void>;
}

export type OpenDrill = (signal: AbortSignal | undefined) => Promise<DrillTarget>;

/** By kind. A drill may have only a repository to go by, so a package enters its kind here when it is loaded. */
export const DRILLS: Map<string, OpenDrill> = new Map();
