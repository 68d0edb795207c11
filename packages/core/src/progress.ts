import * as v from "valibot";
import { signalSchema } from "./options.js";

export type Step =
  // Backup, in order.
  | "recovery-time"
  | "request"
  | "tie-ups"
  | "stand-in"
  | "answer"
  | "answers-in"
  | "control-record"
  | "copy"
  | "archive"
  | "check"
  | "publish"
  // Restore, which ends with "check" too.
  | "load"
  | "forward-recovery"
  // Verification and upkeep.
  | "verify"
  | "compact"
  | "prune"
  // A store's own calls, with "load".
  | "clear";

export interface Progress {
  readonly step: Step;
  /** Who took the step, for "tie-ups", "answer" and "stand-in". */
  readonly participant?: string;
  readonly position?: number;
  /** For long steps: how much of `total` is done, counted in `unit`. */
  readonly done?: number;
  readonly total?: number;
  readonly unit?: "records" | "commits" | "bytes";
  /** Bytes handled so far in this step. */
  readonly bytes?: number;
}

/** The work waits for a promise that this returns, and fails if it throws. */
export type OnProgress = (progress: Progress) => unknown;

/** What every long call takes. */
export interface LongCallOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: OnProgress | undefined;
}

export const longCallEntries = { signal: signalSchema, onProgress: v.optional(v.function()) };
