import type { Outcome as Whole } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import { type Failure, pendingFailure } from "../failure.js";
import { contentsOf, isoOf } from "../output/format.js";

/** A data set that is left recovery-pending is a failure, but the rest is there to be shown. */
export async function evenIfPending<Result>(
  work: Promise<Result>,
): Promise<{ result: Result; failure?: Failure }> {
  try {
    return { result: await work };
  } catch (error) {
    if (!isStillOpenError(error, "RECOVERY_PENDING") || !error.details.result) throw error;
    return { result: error.details.result as Result, failure: pendingFailure(error) };
  }
}

export function whereItStands(
  { position, time, dataSets }: Omit<Whole, "timeline">,
  kind?: string,
): string {
  return `position ${position}, committed at ${isoOf(time)}: ${contentsOf(dataSets, kind)}`;
}
