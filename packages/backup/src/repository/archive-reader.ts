import {
  type Batch,
  damaged,
  endOf,
  firstPositionOf,
  follows,
  isStillOpenError,
  type Point,
} from "@stillopen/core/internal";
import { damagedObject, readAhead, type Vault } from "@stillopen/objects/internal";
import type { History } from "./history.js";
import { batchesIn } from "./log-batches.js";
import type { LogObject } from "./log-object.js";
import { prunedMeanwhile } from "./overtaken.js";
import { type ArchivedPieces, archivedPiecesIn } from "./pieces.js";
import type { Access } from "./repository.js";
import type { Hole, Timeline } from "./timeline.js";

const PARALLEL_OBJECTS = 4;

/** A position, with its stamp where that is known. Without one, the first batch may start earlier. */
export type Start = Pick<Point, "position"> & Partial<Point>;

/** The archived batches after a point, through the one that holds a position. It never stops short. */
export async function* readArchive(
  access: Access,
  from: Timeline,
  after: Start,
  through: number,
): AsyncGenerator<Batch> {
  let [timeline, point] = [from, after];
  for (;;) {
    try {
      for await (const batch of readObjects(access, timeline, point, through)) {
        point = endOf(batch);
        yield batch;
      }
      return;
    } catch (error) {
      const name = isStillOpenError(error, "DAMAGED") ? error.details.object : undefined;
      if (!timeline.log.some((object) => object.name === name)) throw error;
      // Others may hold the same log, as when a stray file is named like a long stretch of it.
      const others = timeline.without(name);
      if (others.hasLog(point.position, through)) {
        timeline = others;
        continue;
      }
      // Compaction may have moved this part of the log to another object.
      const now = (await access.history({ from: point.position })).find(timeline.id);
      if (!now || now.cuts.some(({ first, last }) => first <= through && last > point.position)) {
        throw prunedMeanwhile("this part of the log");
      }
      if (now.log.some((object) => object.name === name)) throw error;
      if (!now.hasLog(point.position, through)) throw error;
      timeline = now;
    }
  }
}

async function* readObjects(
  access: Access,
  timeline: Timeline,
  after: Start,
  through: number,
): AsyncGenerator<Batch> {
  const { vault, sealedLog } = access;
  const download = async (object: LogObject) => {
    const sealed = sealedLog?.get(object.name);
    if (!sealed) return { object, ...(await vault.blocks(object.name)) };
    return { object, blocks: (await vault.reader(object.name, sealed)).blocks(sealed) };
  };
  let point = after;
  for await (const { object, blocks } of readAhead(
    timeline.cover(after.position, through).objects,
    PARALLEL_OBJECTS,
    download,
  )) {
    for (const batch of batchesIn(access, object, blocks)) {
      if (endOf(batch).position <= point.position) continue;
      if (
        point.stamp ? !follows(batch, point as Point) : firstPositionOf(batch) > point.position + 1
      ) {
        throw damagedObject(vault.named(object.name), `does not follow position ${point.position}`);
      }
      point = endOf(batch);
      yield batch;
      if (point.position >= through) return;
    }
  }
  if (point.position < through)
    throw holeError(vault, timeline, timeline.holeAfter(point.position));
}

/** As `readArchive`, for positions that can lie within batches. The commits outside them are left out. */
export async function* readBetween(
  access: Access,
  timeline: Timeline,
  after: number,
  through: number,
): AsyncGenerator<Batch> {
  for await (const batch of readArchive(access, timeline, { position: after }, through)) {
    const commits = batch.commits.filter(({ position }) => position > after && position <= through);
    yield { ...batch, commits };
  }
}

/** The pieces of each large commit after a position, through another. It reads none of them. */
export async function largeCommitsIn(
  access: Access,
  timeline: Timeline,
  after: Start,
  through: number,
): Promise<ArchivedPieces[]> {
  const found: ArchivedPieces[] = [];
  for await (const batch of readArchive(access, timeline, after, through))
    found.push(...archivedPiecesIn(batch));
  return found;
}

export function holeError(
  vault: Vault,
  timeline: Timeline,
  { object, after, through }: Hole,
): Error {
  if (object) return damagedObject(vault.named(object), "is missing");
  return damaged(
    `The archive of timeline ${timeline.id} has lost positions ${after + 1} to ${through}.`,
  );
}

/** Whatever the archive has of the positions `from` to `through` of a timeline, its ancestors' part included. */
export async function* readLine(
  access: Access,
  history: History,
  timeline: Timeline,
  from: number,
  through: number,
): AsyncGenerator<Batch> {
  let position = from - 1;
  for (const { timeline: each, shared } of history.lineOf(timeline).reverse()) {
    const last = Math.min(shared, through);
    // A gap that prune or the source left is passed over. Damage is not.
    const hole = each.holes().find((lost) => lost.after < last && lost.through > position);
    if (hole) throw holeError(access.vault, each, hole);
    for (const { first, end: objectEnd } of each.log) {
      if (objectEnd.position <= position) continue;
      const start = Math.max(position, first - 1);
      const end = Math.min(each.reachFrom(start), last);
      if (end <= start) continue;
      yield* readBetween(access, each, start, end);
      position = end;
    }
    position = Math.max(position, last);
  }
}
