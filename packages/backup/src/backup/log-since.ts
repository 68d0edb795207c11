import { type Batch, endOf, isStillOpenError, type Point } from "@stillopen/core";
import { readArchive } from "../repository/archive-reader.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { OpenSource } from "../sources/open-source.js";

/** A source's log between two points: its own, or the archive's where it has retired its own. */
export async function* logSince(
  session: Pick<OpenSource, "log">,
  access: Access,
  archived: Timeline | undefined,
  after: Point,
  through: number,
): AsyncGenerator<Batch> {
  let point = after;
  try {
    for await (const batch of session.log(point, through)) {
      point = endOf(batch);
      yield batch;
    }
    return;
  } catch (error) {
    if (!isStillOpenError(error, "RETIRED") || !archived || archived.head <= point.position)
      throw error;
    // What a prune has cut, or a gap has left out, is no damage.
    const wanted = Math.min(through, archived.head);
    if (!archived.hasLog(point.position, wanted) && archived.holes().length === 0) throw error;
  }
  for await (const batch of readArchive(
    access,
    archived,
    point,
    Math.min(through, archived.head),
  )) {
    point = endOf(batch);
    yield batch;
  }
  yield* session.log(point, through);
}

/** Whether the first step of a log can be read. */
export function starts(log: AsyncIterable<Batch>): Promise<boolean> {
  return isReadable(async () => {
    for await (const _ of log) break;
  });
}

/** Whether all of a log can be read. */
export function isWhole(log: AsyncIterable<Batch>): Promise<boolean> {
  return isReadable(async () => {
    for await (const _ of log);
  });
}

async function isReadable(read: () => Promise<void>): Promise<boolean> {
  try {
    await read();
    return true;
  } catch (error) {
    if (isStillOpenError(error, "RETIRED", "DAMAGED", "FOREIGN_HISTORY")) return false;
    throw error;
  }
}
