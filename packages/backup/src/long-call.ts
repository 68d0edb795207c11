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
