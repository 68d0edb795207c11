import { type Batch, damaged, endOf, follows, type Point } from "@stillopen/core";
import { damagedObject, readAhead, type Vault } from "@stillopen/objects";
import { batchesIn, type LogObject } from "./log-object.js";
import type { Timeline } from "./timeline.js";

const PARALLEL_OBJECTS = 4;

/** The archived batches after a point, through the one that holds a position. It never stops short. */
export async function* readArchive(
  vault: Vault,
  timeline: Timeline,
  after: Point,
  through: number,
): AsyncGenerator<Batch> {
  const download = async (object: LogObject) => ({ object, ...(await vault.blocks(object.name)) });
  const { objects } = timeline.cover(after.position, through);
  let point = after;
  for await (const { object, blocks } of readAhead(objects, PARALLEL_OBJECTS, download)) {
    for (const batch of batchesIn(vault, object, blocks)) {
      if (endOf(batch).position <= point.position) continue;
      if (!follows(batch, point)) {
        throw damagedObject(vault.named(object.name), `does not follow position ${point.position}`);
      }
      point = endOf(batch);
      yield batch;
      if (point.position >= through) return;
    }
  }
  if (point.position < through) throw holeError(vault, timeline, point.position);
}

export function holeError(vault: Vault, timeline: Timeline, reached: number): Error {
  const missing = timeline.missing.find(
    ({ first, end }) => first <= reached + 1 && end.position > reached,
  );
  if (missing) return damagedObject(vault.named(missing.name), "is missing");
  const next = timeline.log.find(({ first }) => first > reached)?.first ?? timeline.head + 1;
  return damaged(
    `The archive of timeline ${timeline.id} has lost positions ${reached + 1} to ${next - 1}.`,
  );
}
