// Finds the runs of a patch. A b-tree that takes in a key shifts and reorders what a page has already,
// so most bytes that differ are found elsewhere in the before image.
import type { ByteWriter } from "./bytes.js";

const WORD_BYTES = 4;
/** A shorter move would save nothing. */
const MOVE_BYTES = 8;
/** What it takes to start a run, which thus goes on over so many equal bytes. */
const RUN_BYTES = 2;
const SLOT_BITS = 13;

/** By a hash of eight bytes, where a before image had them. It is never cleared, so each is only a guess. */
const places = new Int32Array(2 ** SLOT_BITS);

/** Both have the same length. False if the runs would take more than `mostBytes`. */
export function writeRuns(
  out: ByteWriter,
  before: Uint8Array,
  after: Uint8Array,
  mostBytes: number,
): boolean {
  const { length } = after;
  const old = new DataView(before.buffer, before.byteOffset, length);
  const now = new DataView(after.buffer, after.byteOffset, length);
  const spans = differingSpans(old, now, length);
  const lastPlace = length - MOVE_BYTES;
  for (let index = 0; index < spans.length; index += 2) {
    const end = Math.min(spans[index + 1] as number, lastPlace);
    for (let at = spans[index] as number; at <= end; at += WORD_BYTES) places[slotOf(old, at)] = at;
  }

  let written = 0;
  for (let index = 0; index < spans.length; index += 2) {
    let start = spans[index] as number;
    const end = spans[index + 1] as number;
    for (let at = start; at <= end - MOVE_BYTES; ) {
      let from = places[slotOf(now, at)] as number;
      if (from > lastPlace || from === at || !isSame(old, from, now, at)) {
        // The longer it finds nothing, the less closely it looks.
        at += 1 + ((at - start) >> 7);
        continue;
      }
      let to = at + MOVE_BYTES;
      for (let next = from + MOVE_BYTES; to < end && next < length; next++, to++)
        if (before[next] !== after[to]) break;
      for (; at > start && from > 0 && before[from - 1] === after[at - 1]; at--) from--;
      written = writeNew(out, before, after, written, start, at);
      out.varint(at - written);
      out.varint(2 * (to - at) + 1);
      out.varint(from);
      written = start = at = to;
    }
    if (out.length + end - start > mostBytes) return false;
    written = writeNew(out, before, after, written, start, end);
  }
  return true;
}

/** Starts and ends, in whole words. A span goes on over a few equal bytes, since a move may. */
function differingSpans(old: DataView, now: DataView, length: number): number[] {
  const spans: number[] = [];
  const words = length - (length % WORD_BYTES);
  for (let at = 0; at < length; ) {
    at = firstDifferentWord(old, now, at, words);
    const start = at;
    while (at < words && old.getInt32(at, true) !== now.getInt32(at, true)) at += WORD_BYTES;
    if (at === words) at = length;
    if (start === at) break;
    if (spans.length > 0 && start - (spans[spans.length - 1] as number) <= MOVE_BYTES) spans.pop();
    else spans.push(start);
    spans.push(at);
  }
  return spans;
}

/** Most of the time goes here, so it passes over four words at once. */
function firstDifferentWord(old: DataView, now: DataView, start: number, end: number): number {
  let at = start | 0;
  for (const last = (end - 16) | 0; at <= last; at = (at + 16) | 0) {
    const differences =
      (old.getInt32(at, true) ^ now.getInt32(at, true)) |
      (old.getInt32(at + 4, true) ^ now.getInt32(at + 4, true)) |
      (old.getInt32(at + 8, true) ^ now.getInt32(at + 8, true)) |
      (old.getInt32(at + 12, true) ^ now.getInt32(at + 12, true));
    if (differences !== 0) break;
  }
  while (at < end && old.getInt32(at, true) === now.getInt32(at, true)) at += WORD_BYTES;
  return at;
}

/** Writes the bytes that differ from `start` up to `end`. Takes and returns where the last run ends. */
function writeNew(
  out: ByteWriter,
  before: Uint8Array,
  after: Uint8Array,
  earlierEnd: number,
  start: number,
  end: number,
): number {
  let written = earlierEnd;
  for (let at = start; at < end; at++) {
    if (before[at] === after[at]) continue;
    const first = at;
    out.varint(first - written);
    for (written = first + 1; at < end && at <= written + RUN_BYTES; at++)
      if (before[at] !== after[at]) written = at + 1;
    out.varint(2 * (written - first));
    out.part(after, first, written);
    at = written;
  }
  return written;
}

function slotOf(view: DataView, at: number): number {
  const first = Math.imul(view.getInt32(at, true), 0x9e3779b1);
  return Math.imul(first ^ view.getInt32(at + WORD_BYTES, true), 0x85ebca6b) >>> (32 - SLOT_BITS);
}

function isSame(old: DataView, from: number, now: DataView, at: number): boolean {
  return (
    old.getInt32(from, true) === now.getInt32(at, true) &&
    old.getInt32(from + WORD_BYTES, true) === now.getInt32(at + WORD_BYTES, true)
  );
}
