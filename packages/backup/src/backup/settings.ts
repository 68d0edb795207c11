import type { BackupMode, Participant, State } from "@stillopen/core";
import type { Report } from "../long-call.js";
import type { StartOver } from "./start-over.js";

/** One backup's options, with every default filled in. */
export interface RunSettings {
  readonly id: string;
  readonly startedAt: number;
  /** The repository's. */
  readonly location: string;
  /** What to call the source, if the repository does not know it yet. */
  readonly name: string;
  readonly group: string | undefined;
  readonly mode: BackupMode;
  /** The Recovery Time of a snapshot, where the source has kept an earlier point for it. */
  readonly kept: State | undefined;
  readonly incremental: boolean;
  readonly chosen: string[] | undefined;
  readonly participants: readonly Participant[];
  /** Undefined leaves it to the kind of source. */
  readonly attach: boolean | undefined;
  /** Set on a second try, which builds on nothing. */
  readonly startedOver?: StartOver;
  readonly takeOver: boolean;
  readonly answerTimeoutMs: number;
  readonly rateLimit: number | undefined;
  readonly scratchBytes: number;
  readonly signal: AbortSignal | undefined;
  readonly report: Report;
}
