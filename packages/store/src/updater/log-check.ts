import { isStillOpenError } from "@stillopen/core";
import { headOf } from "../location/storage-note.js";
import { holeError } from "../log/commit-log.js";
import { earliestPoint, readFramedLog } from "../log/open-log.js";
import type { Engine } from "./engine.js";

/**
 * The watermark is a witness too. Logs that end before it, or have a hole just below it, are an old
 * or a cut copy, and may lack acknowledged commits above it as well.
 */
export async function checkLogMeetsData(engine: Engine): Promise<void> {
  const { parts, places, timeline } = engine;
  if (parts.sink.kind === "numbered") return;
  const { point } = engine.noteOf(await headOf(engine.storage)).state;
  const base = (await engine.log.bases()).findLast((each) => each <= point.position + 1) ?? 0;
  // A timeline's first point is stamped with its id, and has no log before it.
  if (point.stamp === timeline || base > point.position) return;
  try {
    const start = await earliestPoint(parts, base);
    if (!start || (start.position >= base && start.stamp !== timeline)) {
      throw holeError(places.logs.location, base - 1, start?.position ?? point.position);
    }
    for await (const _ of readFramedLog(parts, places.logs.location, start, point.position));
  } catch (error) {
    // A write-back may have let that part be retired meanwhile.
    const moved = (await headOf(engine.storage)).watermark > point.position;
    if (!(moved && isStillOpenError(error, "DAMAGED", "RETIRED"))) throw error;
  }
}
