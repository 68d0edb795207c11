import { type LongCallOptions, type Progress, throwIfAborted } from "@stillopen/core";

/** Tells the caller of a step, and is where a cancellation takes effect. */
export type Report = (progress: Progress) => Promise<void>;

export function reporterOf({ signal, onProgress }: LongCallOptions): Report {
  return async (progress) => {
    throwIfAborted(signal);
    await onProgress?.(progress);
    throwIfAborted(signal);
  };
}
