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
import { damagedObject, randomId } from "@stillopen/objects";
import { ArchivedPieces } from "./pieces.js";
import type { Access } from "./repository.js";

export const ARCHIVE = "archive/";

/** A stretch of a timeline's merged log. Its name says all this, so a listing maps the archive. */
export interface LogObject {
  readonly name: string;
  readonly timeline: string;
  readonly first: number;
  readonly end: Point;
  /** As stored. NaN where only names were listed. */
  readonly size: number;
  /** Set where it does not join the archive: then it counts only once this backup is published. */
  readonly backup: string | undefined;
  /** Set where a leading `protect` shipped it: then a later term can take it back (invariant 7). */
  readonly term: number | undefined;
}

/** Whom a log object is written for. With neither, it simply counts. */
export interface LogOwner {
  readonly backup?: string | undefined;
  readonly term?: number | undefined;
}

const NAME =
  /^archive\/([0-9a-f]{16})\/(\d{15})-(\d+)-(\d+)-([0-9a-f]{16})-(?:(for)-|t(\d{1,15})-)?([0-9a-f]{16})$/;

export function logFolderOf(timeline: string): string {
  return `${ARCHIVE}${timeline}/`;
}

/** What the names of all objects that start at a position begin with. */
export function logPrefixOf(timeline: string, first: number): string {
  return `${logFolderOf(timeline)}${padded(first)}-`;
}

export function newLogName(
  timeline: string,
  first: number,
  end: Point,
  { backup, term }: LogOwner,
): string {
  const tag = backup ? `for-${backup}` : term ? `t${term}-${randomId()}` : randomId();
  return `${logPrefixOf(timeline, first)}${end.position}-${end.time}-${end.stamp}-${tag}`;
}

/** Shared by the objects that are parsed in a row, since a listing can have very many. */
let lastTimeline = "";

export function parseLogName(name: string, size = 0): LogObject | undefined {
  const match = NAME.exec(name);
  if (!match) return undefined;
  if (match[1] !== lastTimeline) lastTimeline = match[1] as string;
  return {
    name,
    timeline: lastTimeline,
    first: Number(match[2]),
    end: { position: Number(match[3]), time: Number(match[4]), stamp: match[5] as string },
    size,
    backup: match[6] && match[8],
    term: match[7] ? Number(match[7]) : undefined,
  };
}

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
