import { type Batch, type FramedBatch, LogCursor, type Point, type ReadLog } from "@stillopen/core";
import type { LogParts } from "../location/parts.js";
import { type CommitLog, holeError } from "./commit-log.js";
import { NumberedLog } from "./numbered-log.js";
import { basesOf } from "./segment-follower.js";
import { SegmentLog } from "./segment-log.js";

/** `name` is a handle's own log, where there can be several. Without one it is only read. */
export function openCommitLog(
  parts: LogParts,
  location: string,
  name: string | undefined,
  after: Point,
): CommitLog {
  const { sink, coordinator } = parts;
  return sink.kind === "appending"
    ? new SegmentLog(sink, coordinator, location, name, after)
    : new NumberedLog(sink, coordinator, location, after);
}

/** The batches after a point, through the one that holds a position, or to the end. */
export async function* readFramedLog(
  parts: LogParts,
  location: string,
  after: Point,
  through?: number,
): AsyncGenerator<FramedBatch> {
  let { position } = after;
  if (through !== undefined && position >= through) return;
  for await (const batches of openCommitLog(parts, location, undefined, after).read(true)) {
    for (const batch of batches) {
      yield batch;
      position = batch.end.position;
      if (through !== undefined && position >= through) return;
    }
  }
  if (through !== undefined) throw holeError(location, position, through);
}

/** The same, decoded. */
export async function* readLog(...what: Parameters<typeof readFramedLog>): AsyncGenerator<Batch> {
  for await (const batch of readFramedLog(...what)) yield batch.decode();
}

/** The last point before a position from which the log can be read, or else the earliest one. */
export async function earliestPoint(
  { sink }: LogParts,
  position: number,
): Promise<Point | undefined> {
  const listed = sink.kind === "appending" ? await sink.list() : [];
  const bases = sink.kind === "appending" ? basesOf(listed) : await sink.list();
  for (const base of bases.slice(
    Math.max(
      bases.findLastIndex((each) => each <= position),
      0,
    ),
  )) {
    const reads: ReadLog[] =
      sink.kind === "appending"
        ? listed.flatMap((each) =>
            each.base === base ? [(offset, length) => sink.read(each, offset, length)] : [],
          )
        : [() => sink.read(base)];
    const cursors = reads.map((read) => new LogCursor(read));
    for (const cursor of cursors) await cursor.fill();
    // All before a base was durable, so the first batch after it names the right predecessor.
    const [first] = cursors.flatMap(({ frame }) => frame ?? []).sort((a, b) => a.first - b.first);
    if (first) return { position: first.first - 1, time: 0, stamp: first.previous };
  }
  return undefined;
}
