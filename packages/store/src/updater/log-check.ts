import { type DataSetStorage, isStillOpenError } from "@stillopen/core";
import type { LogParts } from "../location/parts.js";
import type { StorageHead, StorageNote } from "../location/storage-note.js";
import { headOf, readUnfinishedRefresh } from "../location/storage-note.js";
import { baseAfter } from "../log/bases.js";
import type { CommitLog } from "../log/commit-log.js";
import { holeError } from "../log/commit-log.js";
import { earliestPoint } from "../log/earliest-point.js";
import { readFramedLog } from "../log/open-log.js";

/** What it needs of a handle. */
interface Engine {
  readonly timeline: string;
  readonly parts: LogParts;
  readonly storage: DataSetStorage;
  readonly log: CommitLog;
  noteOf(head: StorageHead): StorageNote;
}

/**
 * The watermark is a witness too. Logs that end before it, or have a hole just below it, are an old
 * or a cut copy, and may lack acknowledged commits above it as well.
 */
export async function checkLogMeetsData(engine: Engine): Promise<void> {
  const { parts, timeline } = engine;
  if (parts.sink.kind === "numbered") return;
  const head = await headOf(engine.storage);
  if (readUnfinishedRefresh(head)) return;
  const { point } = engine.noteOf(head).state;
  const base = baseAfter(await engine.log.bases(), point.position);
  // A timeline's first point is stamped with its id, and has no log before it.
  if (point.stamp === timeline || base > point.position) return;
  try {
    const start = await earliestPoint(parts.sink, base);
    if (!start || (start.position >= base && start.stamp !== timeline)) {
      throw holeError(parts.location, base - 1, start?.position ?? point.position);
    }
    for await (const _ of readFramedLog(parts, start, point.position));
  } catch (error) {
    if (!isStillOpenError(error, "DAMAGED", "RETIRED")) throw error;
    // That part may be retired once a later one starts at the watermark, or the watermark moves on.
    if (baseAfter(await engine.log.bases(), point.position) > point.position) return;
    if ((await headOf(engine.storage)).watermark <= point.position) throw error;
  }
}
