import {
  type Batch,
  decodeFrame,
  endOf,
  firstPositionOf,
  frameAt,
  frameLengthAt,
  TieUps,
} from "@stillopen/core/internal";
import { damagedObject } from "@stillopen/objects/internal";
import type { LogObject } from "./log-object.js";
import { ArchivedPieces } from "./pieces.js";
import type { Access } from "./repository.js";

/** The batches in a log object's blocks. Each block has the tie-ups for the frames that start in it. */
export function* batchesIn(
  access: Access,
  object: LogObject,
  blocks: IterableIterator<Buffer>,
): Generator<Batch> {
  const broken = (): Error =>
    damagedObject(access.vault.named(object.name), "does not hold the log that it names");
  let next = object.first;
  for (const block of blocks) {
    const tieUps = new TieUps();
    for (let offset = 0; offset < block.length; ) {
      const frame = frameAt(runOn(block.subarray(offset), blocks), 0);
      if (!frame) throw broken();
      const batch = decodeFrame(
        frame,
        tieUps,
        (position, named) => new ArchivedPieces(access, object.timeline, position, named),
      );
      if (firstPositionOf(batch) !== next) throw broken();
      next = endOf(batch).position + 1;
      offset += frame.bytes.length;
      yield batch;
    }
  }
  if (next !== object.end.position + 1) throw broken();
}

/** A frame that is longer than the rest of its block fills the next blocks exactly. */
function runOn(start: Buffer, blocks: Iterator<Buffer>): Buffer {
  const length = frameLengthAt(start, 0) ?? 0;
  if (length <= start.length) return start;
  // Memory is taken only as it is filled, so a false length costs none.
  const frame = Buffer.allocUnsafe(length);
  for (let filled = start.copy(frame); filled < length; ) {
    const { done, value } = blocks.next();
    if (done || filled + value.length > length) return start;
    filled += value.copy(frame, filled);
  }
  return frame;
}
