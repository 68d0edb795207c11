import { type Batch, type FramedBatch, type Point, SIZES } from "@stillopen/core/internal";
import type { LogParts } from "../location/parts.js";
import { type CommitLog, holeError } from "./commit-log.js";
import { NumberedLog } from "./numbered-log.js";
import { SegmentLog } from "./segment-log.js";

/** `name` is a handle's own log, where there can be several. Without one it is only read. */
export function openCommitLog(
  { sink, coordinator, location }: LogParts,
  after: Point,
  name = "reader",
  sizes: { readonly generationBytes: number } = SIZES,
): CommitLog {
  return sink.kind === "appending"
    ? new SegmentLog(sink, coordinator, location, name, after, sizes)
    : new NumberedLog(sink, coordinator, location, after);
}

/** The batches after a point, through the one that holds a position, or to the end. */
export async function* readFramedLog(
  parts: LogParts,
  after: Point,
  through?: number,
): AsyncGenerator<FramedBatch> {
  let { position } = after;
  if (through !== undefined && position >= through) return;
  for await (const batches of openCommitLog(parts, after).read(true)) {
    for (const batch of batches) {
      yield batch;
      position = batch.end.position;
      if (through !== undefined && position >= through) return;
    }
  }
  if (through !== undefined) throw holeError(parts.location, position, through);
}

/** The same, decoded. */
export async function* readLog(
  parts: LogParts,
  after: Point,
  through?: number,
): AsyncGenerator<Batch> {
  for await (const batch of readFramedLog(parts, after, through))
    yield parts.pieces.opened(batch.decode());
}
