import {
  type Batch,
  decodeFrame,
  endOf,
  firstPositionOf,
  frameAt,
  frameLengthAt,
  type Point,
  padded,
  TieUps,
} from "@stillopen/core";
import { damagedObject, randomId, type Vault } from "@stillopen/objects";

export const ARCHIVE = "archive/";

/** A stretch of a timeline's merged log. Its name says all this, so a listing maps the archive. */
export interface LogObject {
  readonly name: string;
  readonly timeline: string;
  readonly first: number;
  readonly end: Point;
  /** As stored. */
  readonly size: number;
  /** Set where it does not join the archive: then it counts only once this backup is published. */
  readonly backup: string | undefined;
}

const NAME = /^archive\/([0-9a-f]{16})\/(\d{15})-(\d+)-(\d+)-([0-9a-f]{16})-(for-)?([0-9a-f]{16})$/;

/** What the names of all objects that start at a position begin with. */
export function logPrefixOf(timeline: string, first: number): string {
  return `${ARCHIVE}${timeline}/${padded(first)}-`;
}

export function newLogName(
  timeline: string,
  first: number,
  end: Point,
  backup: string | undefined,
): string {
  const tag = backup ? `for-${backup}` : randomId();
  return `${logPrefixOf(timeline, first)}${end.position}-${end.time}-${end.stamp}-${tag}`;
}

/** Beside a log object, this says that a forked copy got there too, and that it does not count. */
export function withdrawalOf(name: string): string {
  return `${name}.withdrawn`;
}

export function isWithdrawal(name: string): boolean {
  const object = name.slice(0, name.lastIndexOf("."));
  return name === withdrawalOf(object) && NAME.test(object);
}

export function parseLogName(name: string, size = 0): LogObject | undefined {
  const [, timeline, first, position, time, stamp, isForBackup, tag] = NAME.exec(name) ?? [];
  if (!timeline || !stamp) return undefined;
  const end = { position: Number(position), time: Number(time), stamp };
  return { name, timeline, first: Number(first), end, size, backup: isForBackup ? tag : undefined };
}

/** The batches in a log object's blocks. Each block has the tie-ups for the frames that start in it. */
export function* batchesIn(
  vault: Vault,
  object: LogObject,
  blocks: IterableIterator<Buffer>,
): Generator<Batch> {
  const broken = (): Error =>
    damagedObject(vault.named(object.name), "does not hold the log that it names");
  let next = object.first;
  for (const block of blocks) {
    const tieUps = new TieUps();
    for (let offset = 0; offset < block.length; ) {
      const frame = frameAt(runOn(block.subarray(offset), blocks), 0);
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
