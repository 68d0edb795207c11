import { type LongCallOptions, type Progress, throwIfAborted } from "@stillopen/core";

/** Tells the caller of a step, and is where a cancellation takes effect. */
export type Report = (progress: Progress) => Promise<void>;

export function reporterOf({ signal, onProgress }: LongCallOptions): Report {
  return async (progress) => {
    // What is published cannot be called off.
    const cancelling = progress.step === "publish" ? undefined : signal;
    throwIfAborted(cancelling);
    await onProgress?.(progress);
    throwIfAborted(cancelling);
  };
}

/** How far the log from one position through another has been applied. */
export function forwardProgress(start: number, position: number, through: number): Progress {
  const [done, total] = [position - start, through - start];
  return { step: "forward-recovery", position, done, total, unit: "commits" };
}
