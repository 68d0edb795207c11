import { isStillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { log, logProblem } from "./log.js";

const PAUSE_MS = { first: 250, forSource: 1000, most: 10_000 };

export interface Patience {
  /** Whether to wait for a source that is not there yet. */
  readonly forSource: boolean;
  /** Ends the waiting, after one more attempt: there may be commits to ship by now. */
  readonly stop: AbortSignal;
  /** Ends the trying through an outage. */
  readonly deadline: AbortSignal;
  onOutage?(): void;
}

/** Tries until it works, through any outage. Undefined if it is stopped while there is no source. */
export async function patiently<T>(
  attempt: () => Promise<T>,
  patience: Patience,
): Promise<T | undefined> {
  let saidWaiting = false;
  for (let pauseMs = PAUSE_MS.first; ; pauseMs = Math.min(pauseMs * 2, PAUSE_MS.most)) {
    const isLast = patience.stop.aborted;
    try {
      return await attempt();
    } catch (error) {
      if (patience.forSource && isStillOpenError(error, "STORE_NOT_FOUND", "RESTORE_INCOMPLETE")) {
        if (isLast) return undefined;
        if (!saidWaiting) log("info", "waiting", { reason: error.message });
        saidWaiting = true;
        pauseMs = Math.min(pauseMs, PAUSE_MS.forSource);
      } else {
        if (!isStillOpenError(error, "UNAVAILABLE") || patience.deadline.aborted) throw error;
        logProblem("start", error);
        patience.onOutage?.();
      }
    }
    await (isLast ? wait(PAUSE_MS.first, patience.deadline) : wait(pauseMs, patience.stop));
  }
}
