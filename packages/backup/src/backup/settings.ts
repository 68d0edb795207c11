import type { BackupMode, Participant } from "@stillopen/core";
import type { Report } from "../long-call.js";

/** One backup's options, with every default filled in. */
export interface RunSettings {
  readonly id: string;
  readonly startedAt: number;
  /** The repository's. */
  readonly location: string;
  /** What to call the source, and whether it may join others. See `Applicant`. */
  readonly name: string;
  readonly mayJoin: boolean;
  readonly group: string | undefined;
  readonly mode: BackupMode;
  readonly incremental: boolean;
  readonly chosen: string[] | undefined;
  readonly participants: readonly Participant[];
  readonly attach: boolean;
  readonly takeOver: boolean;
  readonly answerTimeoutMs: number;
  readonly rateLimit: number | undefined;
  readonly scratchBytes: number;
  readonly signal: AbortSignal | undefined;
  readonly report: Report;
}
