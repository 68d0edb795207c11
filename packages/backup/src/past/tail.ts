import {
  type Driver,
  isDriver,
  isStillOpenError,
  type Source,
  type SurvivingLogs,
} from "@stillopen/core";
import { sourceOf, type TargetOptions } from "../locations.js";
import { type OpenSource, openSource } from "../sources/open-source.js";
import { survivingLogsAt } from "../sources/store-location.js";

/** The commits that may not be archived yet: from a log location, or from a store that is in use. */
export async function openTail(
  from: Driver | Source,
  options: TargetOptions,
): Promise<SurvivingLogs> {
  if (isDriver(from)) return survivingLogsAt(from, options);
  return tailOf(await openSource(sourceOf(from, {}), "watch"), from.location);
}

export function tailOf(session: OpenSource, location: string): SurvivingLogs {
  return {
    location,
    timeline: session.timeline,
    async *log(after) {
      // A live log can show a commit that a power cut would still take back. The head is durable.
      yield* session.log(after, await session.head());
    },
    close: () => session.close(),
  };
}

/** Whether an error comes of log that was let go, however it was reworded on the way. */
export function comesOfRetiring(error: unknown): boolean {
  return isStillOpenError(error) && (error.code === "RETIRED" || comesOfRetiring(error.cause));
}
