import { fstatSync, readdirSync } from "node:fs";
import {
  claimsOf,
  FRAME_HEADER_BYTES,
  type Frame,
  frameAt,
  frameLengthAt,
  isPieceOf,
  type PieceOwner,
} from "@stillopen/core/internal";
import { freeMemory } from "@stillopen/objects/internal";
import { ifPresent, readAt, withFile } from "@stillopen/source-kit/files";
import type { Layout } from "../layout.js";

/**
 * In place of a cursor: the place in the WAL is unknown. In a spool of format 1 it also marks batches
 * that hold the net change across a gap, and are not commits.
 */
export const GAP = "gap";

/** The position that each segment starts after, in order. */
export function segmentsOf(layout: Layout, timeline: string): number[] {
  const names = ifPresent(() => readdirSync(layout.spool(timeline))) ?? [];
  return names
    .filter((name) => /^\d{15}$/.test(name))
    .sort()
    .map(Number);
}

/** The offset of the first frame, from `offset` on, that starts after a position. It checks nothing. */
export function skipFrames(fd: number, offset: number, position: number): number {
  return skipWhile(fd, offset, ({ first }) => first <= position);
}

/** The offset of the first frame, from `offset` on, that is no piece. It checks nothing. */
export function skipPieces(fd: number, offset: number): number {
  return skipWhile(fd, offset, ({ isPiece }) => isPiece);
}

function skipWhile(
  fd: number,
  offset: number,
  isSkipped: (claims: ReturnType<typeof claimsOf>) => boolean,
): number {
  const { size } = fstatSync(fd);
  for (let at = offset; ; ) {
    const header = readAt(fd, at, FRAME_HEADER_BYTES);
    const length = frameLengthAt(header, 0) ?? 0;
    if (length < FRAME_HEADER_BYTES || at + length > size || !isSkipped(claimsOf(header)))
      return at;
    at += length;
  }
}

/** The pieces that start at an offset, for as long as they are whole and are this commit's. Each is good until the next. */
export function* piecesAt(fd: number, offset: number, owner: PieceOwner): Generator<Frame> {
  for (let at = offset; ; ) {
    const frame = readFrame(fd, at);
    if (typeof frame === "string" || !isPieceOf(frame, owner)) return;
    at += frame.bytes.length;
    yield frame;
    freeMemory(frame.bytes);
  }
}

/** The last position that a timeline's spool tells of, or 0. */
export function endOfSpool(layout: Layout, timeline: string): number {
  let end = segmentsOf(layout, timeline).at(-1) ?? 0;
  const scan = (fd: number): void => {
    for (let offset = 0; ; ) {
      const frame = readFrame(fd, offset);
      if (typeof frame === "string") return;
      end = frame.last;
      offset += frame.bytes.length;
    }
  };
  ifPresent(() => withFile(layout.segment(timeline, end), "r", scan));
  return end;
}

/** "broken" is a frame that is cut short, or whose checksum fails. */
export function readFrame(fd: number, offset: number): Frame | "end" | "broken" {
  const left = fstatSync(fd).size - offset;
  if (left <= 0) return "end";
  const length = frameLengthAt(readAt(fd, offset, FRAME_HEADER_BYTES), 0);
  if (length === undefined || length > left) return "broken";
  return frameAt(readAt(fd, offset, length), 0) ?? "broken";
}
