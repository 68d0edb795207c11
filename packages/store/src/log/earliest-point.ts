import { LogCursor, type LogSink, type Point, type ReadLog } from "@stillopen/core/internal";
import { baseAfter, basesOf } from "./bases.js";

/** The last point before a position from which the log can be read, or else the earliest one. */
export async function earliestPoint(sink: LogSink, position: number): Promise<Point | undefined> {
  const { bases, readsAt } = await partsOf(sink);
  const from = baseAfter(bases, position - 1);
  for (const base of bases.filter((each) => each >= from)) {
    const cursors = readsAt(base).map((read) => new LogCursor(read));
    for (const cursor of cursors) await cursor.fill();
    // All before a base was durable, so the first batch after it names the right predecessor.
    const [first] = cursors.flatMap(({ frame }) => frame ?? []).sort((a, b) => a.first - b.first);
    if (first) return { position: first.first - 1, time: 0, stamp: first.previous };
  }
  return undefined;
}

async function partsOf(
  sink: LogSink,
): Promise<{ bases: readonly number[]; readsAt(base: number): ReadLog[] }> {
  if (sink.kind === "numbered")
    return { bases: await sink.list(), readsAt: (base) => [() => sink.read(base)] };
  const segments = await sink.list();
  return {
    bases: basesOf(segments),
    readsAt: (base) =>
      segments
        .filter((segment) => segment.base === base)
        .map((segment) => (offset, length) => sink.read(segment, offset, length)),
  };
}
