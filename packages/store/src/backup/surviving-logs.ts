import { StillOpenError, type SurvivingLogs } from "@stillopen/core";
import { PAIRING_FOLDERS } from "@stillopen/objects/internal";
import { readOrigin } from "../location/origin.js";
import { readHalf } from "../location/pairing.js";
import { type LogParts, openLogParts } from "../location/parts.js";
import type { Place } from "../location/place.js";
import { readLog } from "../log/open-log.js";

/** A store's log location, read without its data and without changing anything. */
export async function survivingLogsAt(place: Place): Promise<SurvivingLogs> {
  const half = (await place.holds(PAIRING_FOLDERS.logs)) && (await readHalf(place, "logs"));
  if (!half) {
    throw new StillOpenError(
      "STORE_NOT_FOUND",
      `There are no logs of a store at ${place.location}.`,
      {
        hint: "Give the store's log location, or the store's own if it kept its logs with its data.",
      },
    );
  }
  const origin = await readOrigin(place, half.timeline);
  const parts = await openLogParts(place);
  return { ...logsOf(parts, half.timeline), origin, close: parts.close };
}

/** For parts that someone else closes. */
export function logsOf(parts: LogParts, timeline: string): SurvivingLogs {
  return {
    location: parts.location,
    timeline,
    log: (after) => readLog(parts, after),
    close: async () => {},
  };
}
