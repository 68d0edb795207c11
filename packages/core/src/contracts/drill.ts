import type { State } from "../catalog.js";
import type { TargetWriter } from "./restore-target.js";

/** Scratch space that a drill restores to. Nothing of it outlives `close`, or this process. */
export interface DrillTarget extends Pick<TargetWriter, "write" | "read" | "close"> {
  /** Throws whatever a restore would find wrong with what was written. */
  check(state: State): Promise<void>;
}

export type OpenDrill = (signal: AbortSignal | undefined) => Promise<DrillTarget>;

/**
 * By kind, for the kinds whose restore checks more than the records. A drill may have only a
 * repository to go by, so a package enters its kind here when it is loaded.
 */
export const DRILLS: Map<string, OpenDrill> = new Map();
