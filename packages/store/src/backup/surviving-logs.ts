import type { SurvivingLogs } from "@stillopen/core";
import { type Batch, type Point, StillOpenError } from "@stillopen/core";
import { readHalf } from "../location/pairing.js";
import { openLogParts } from "../location/parts.js";
import type { Place } from "../location/place.js";
import { readLog } from "../log/open-log.js";

/** A store's log location, read without its data and without changing anything. */
export async function survivingLogsAt(place: Place): Promise<SurvivingLogs> {
  const half = await readHalf(place, "logs");
  if (!half) {
    throw new StillOpenError(
      "STORE_NOT_FOUND",
      `There are no logs of a store at ${place.location}.`,
      {
        hint: "Give the store's log location, or the store's own if it kept its logs with its data.",
      },
    );
  }
  const parts = await openLogParts(place);
  return {
    location: place.location,
    timeline: half.timeline,
    log: (after: Point): AsyncIterable<Batch> => readLog(parts, place.location, after),
    close: parts.close,
  };
}
