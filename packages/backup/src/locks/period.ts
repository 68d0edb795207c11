import { StillOpenError } from "@stillopen/core";
import { type Duration, unambiguousMillisecondsOf } from "../duration.js";

const HOUR_MS = 3_600_000;
/** Nothing can undo a slip of the finger. */
const LONGEST_MS = 10 * 366 * 24 * HOUR_MS;

/** How long restore points stay locked, and what follows from that. All are in milliseconds. */
export interface LockPeriod {
  readonly forMs: number;
  /**
   * Objects are locked for this much longer. Log is mostly needed only until the next backup, and so never
   * needs a second request; a base needs one each time that half of this has passed.
   */
  readonly marginMs: number;
  readonly renewEveryMs: number;
}

export function lockPeriodOf(lockFor: Duration | undefined): LockPeriod | undefined {
  if (lockFor === undefined) return undefined;
  const forMs = unambiguousMillisecondsOf("lockFor", lockFor);
  if (forMs > LONGEST_MS) {
    throw new StillOpenError("INVALID_ARGUMENT", "lockFor is more than ten years.", {
      hint: "Nobody can shorten a lock. What is still needed is locked again as time passes.",
    });
  }
  const marginMs = Math.ceil(Math.max(forMs / 4, Math.min(forMs / 2, 12 * HOUR_MS)));
  return { forMs: Math.ceil(forMs), marginMs, renewEveryMs: marginMs / 4 };
}
