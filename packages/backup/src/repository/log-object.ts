import {
  type Batch,
  decodeFrame,
  endOf,
  firstPositionOf,
  frameAt,
  type Point,
  TieUps,
} from "@stillopen/core";
import { damagedObject, padded, randomId, type Vault } from "@stillopen/objects";

export const ARCHIVE = "archive/";

/** A stretch of a timeline's merged log. Its name says all this, so a listing maps the archive. */
export interface LogObject {
  readonly name: string;
  readonly timeline: string;
  readonly first: number;
  readonly end: Point;
  /** Set where it does not join the archive: then it counts only once this backup is published. */
  readonly backup: string | undefined;
}

const NAME = /^archive\/([0-9a-f]{16})\/(\d{15})-(\d+)-(\d+)-([0-9a-f]{16})-(for-)?([0-9a-f]{16})$/;

export function newLogObject(
  timeline: string,
  first: number,
  end: Point,
  backup: string | undefined,
): LogObject {
  const tag = backup ? `for-${backup}` : randomId();
  const name = `${ARCHIVE}${timeline}/${padded(first)}-${end.position}-${end.time}-${end.stamp}-${tag}`;
  return { name, timeline, first, end, backup };
}

export function parseLogName(name: string): LogObject | undefined {
  const [, timeline, first, position, time, stamp, isForBackup, tag] = NAME.exec(name) ?? [];
  if (!timeline || !stamp) return undefined;
  const end = { position: Number(position), time: Number(time), stamp };
  return { name, timeline, first: Number(first), end, backup: isForBackup ? tag : undefined };
}

/** The batches in a log object's blocks. Each block has the tie-ups for its own frames. */
export function* batchesIn(
  vault: Vault,
  object: LogObject,
  blocks: Iterable<Buffer>,
): Generator<Batch> {
  const broken = (): Error =>
    damagedObject(vault.named(object.name), "does not hold the log that it names");
  let next = object.first;
  for (const block of blocks) {
    const tieUps = new TieUps();
    for (let offset = 0; offset < block.length; ) {
      const frame = frameAt(block, offset);
      if (!frame) throw broken();
      const batch = decodeFrame(frame, tieUps);
      if (firstPositionOf(batch) !== next) throw broken();
      next = endOf(batch).position + 1;
      offset += frame.bytes.length;
      yield batch;
    }
  }
  if (next !== object.end.position + 1) throw broken();
}
