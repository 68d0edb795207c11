import { readPulses } from "../repository/place.js";
import type { Access } from "../repository/repository.js";
import type { Plan } from "./plan.js";
import { isoOf } from "./time.js";

/** Several of `protect`'s heartbeats at their default pace. */
const USUAL_SILENCE_MS = 5 * 60_000;

/**
 * A warning if the last point as of a time is from well before it. A version that has expired or been
 * destroyed leaves no trace, so what remains can look like a sound repository of an earlier day.
 */
export async function ofSilenceBefore(
  asOf: number | undefined,
  access: Access,
  { history, timeline, position }: Plan,
): Promise<string[]> {
  const { id, end, latest } = timeline;
  if (asOf === undefined || position !== end.position || !history.current.includes(timeline))
    return [];
  const vouchedFor = (await readPulses(access)).flatMap((pulse) =>
    pulse.timeline === id && pulse.position === position ? [pulse.currentAt] : [],
  );
  const lastSeen = Math.max(end.time, latest.endedAt, ...vouchedFor);
  if (asOf - lastSeen <= USUAL_SILENCE_MS) return [];
  return [
    `As of ${isoOf(asOf)}, the bucket shows nothing of this source after ${isoOf(lastSeen)}. If later commits had been stored by then, those versions have expired or been destroyed. A later asOf (--as-of), with at (--at), may still reach them.`,
  ];
}
