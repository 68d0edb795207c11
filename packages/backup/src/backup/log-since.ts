import { type Batch, isStillOpenError, type Point } from "@stillopen/core";
import { archiveOf, chainLog } from "../repository/log-chain.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import type { OpenSource } from "../sources/open-source.js";

/** A source's log between two points: its own, or the archive's where it has retired its own. */
export function logSince(
  session: Pick<OpenSource, "log">,
  access: Access,
  archived: Timeline | undefined,
  after: Point,
  through: number,
): AsyncGenerator<Batch> {
  let retired: unknown;
  async function* ownUnlessRetired(point: Point): AsyncGenerator<Batch> {
    try {
      yield* session.log(point, through);
    } catch (error) {
      if (!isStillOpenError(error, "RETIRED")) throw error;
      retired = error;
    }
  }
  function archiveInItsPlace(point: Point): AsyncIterable<Batch> | [] {
    if (!retired) return [];
    if (!archived || archived.head <= point.position) throw retired;
    // What a prune has cut, or a gap has left out, is no damage.
    const wanted = Math.min(through, archived.head);
    if (!archived.hasLog(point.position, wanted) && archived.holes().length === 0) throw retired;
    return archiveOf(access, archived, through)(point);
  }
  const own = (point: Point): AsyncIterable<Batch> | [] =>
    retired ? session.log(point, through) : [];
  return chainLog(after, through, [ownUnlessRetired, archiveInItsPlace, own]);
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
