import { type Batch, endOf, type Point } from "@stillopen/core";
import { readArchive } from "./archive-reader.js";
import type { Access } from "./repository.js";
import type { Timeline } from "./timeline.js";

/** Somewhere that has log: it gives what it has after a point, and throws if that does not follow the point. */
export type LogHolder = (after: Point) => AsyncIterable<Batch> | [];

/**
 * The log after a point, through the batch that holds a position. Each holder goes on where the one before it
 * stopped. This is how a backup, a restore, a recovery and a look at the past join an archive and a source's own log.
 */
export async function* chainLog(
  after: Point,
  through: number,
  holders: Iterable<LogHolder | false | undefined>,
): AsyncGenerator<Batch> {
  let point = after;
  for (const holder of holders) {
    if (point.position >= through) return;
    for await (const batch of holder ? holder(point) : []) {
      point = endOf(batch);
      yield batch;
      if (point.position >= through) return;
    }
  }
}

/** A timeline's archive, through a position or its head. */
export function archiveOf(access: Access, timeline: Timeline, through: number): LogHolder {
  return (after) => readArchive(access, timeline, after, Math.min(through, timeline.head));
}
