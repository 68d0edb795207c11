import { asBuffer, ByteReader, ByteWriter, NO_BYTES } from "./bytes.js";
import { damaged } from "./errors.js";
import type { Image } from "./tally.js";

/**
 * An after image, given as the runs of bytes that differ from the before image, which has the same
 * length. A run has the new bytes themselves, so a record that is ahead of the log comes out right
 * once all patches up to its own position have been applied again.
 */
export interface Patch {
  /** Of the whole record. */
  readonly length: number;
  /** The after image's `termOf`, which lets a tally move without the record. */
  readonly term: number;
  /** For each run: how many bytes to pass over, as a varint, and then the new bytes with their length. */
  readonly runs: Uint8Array;
  /** What the source's own log keeps beside it. It is not archived. */
  readonly note?: Uint8Array | undefined;
}

export type AfterImage = Uint8Array | Patch | undefined;

const WORD_BYTES = 4;
/** Beyond this share of the record, the whole image compresses better than its runs. */
const WORTHWHILE_SHARE = 0.75;

export function isPatch(after: AfterImage): after is Patch {
  return after !== undefined && !(after instanceof Uint8Array);
}

/** For readers of a log that has no patches, as a store's. */
export function wholeImage(after: AfterImage): Uint8Array | undefined {
  if (isPatch(after)) throw damaged("The log has a patch in place of a record.");
  return after;
}

/** An after image as a tally takes it. */
export function talliedAs(after: AfterImage): Image {
  return isPatch(after) ? after.term : after;
}

/**
 * Turns `record` into `after` by way of the runs that it returns, which proves them: a wrong run would
 * be archived as right. Undefined, with `record` as it was, where the whole image serves better.
 */
export function patchInto(record: Uint8Array, after: Uint8Array): Buffer | undefined {
  const runs = record.length === after.length ? runsBetween(record, after) : undefined;
  if (!runs) return undefined;
  applyRuns(record, runs);
  if (asBuffer(record).equals(after)) return runs;
  throw damaged("A patch does not give the record that it was made from.", {
    hint: "Nothing was stored from it. Check this machine's memory.",
  });
}

/** Changes the record in place. The runs have passed `runsFit` for its length. */
export function applyRuns(record: Uint8Array, runs: Uint8Array): void {
  const reader = new ByteReader(runs, "A patch");
  for (let at = 0; !reader.done; ) {
    at += reader.varint();
    const length = reader.varint();
    let from = reader.skip(length);
    if (length > 32) record.set(runs.subarray(from, from + length), at);
    else for (let to = at; to < at + length; to++) record[to] = runs[from++] as number;
    at += length;
  }
}

/** Whether the runs are whole, and lie within a record of this length. */
export function runsFit(runs: Uint8Array, length: number): boolean {
  const reader = new ByteReader(runs, "A patch");
  let end = 0;
  try {
    while (!reader.done) {
      end += reader.varint();
      const bytes = reader.varint();
      reader.skip(bytes);
      end += bytes;
    }
  } catch {
    return false;
  }
  return end <= length;
}

/** Compares a word at a time. So a run goes on over a few equal bytes, which cost less than a new run. */
function runsBetween(before: Uint8Array, after: Uint8Array): Buffer | undefined {
  const { length } = after;
  const old = new DataView(before.buffer, before.byteOffset, length);
  const now = new DataView(after.buffer, after.byteOffset, length);
  const words = length - (length % WORD_BYTES);
  let out: ByteWriter | undefined;
  for (let at = 0, written = 0; at < length; ) {
    while (at < words && old.getInt32(at, true) === now.getInt32(at, true)) at += WORD_BYTES;
    let start = at;
    while (at < words && old.getInt32(at, true) !== now.getInt32(at, true)) at += WORD_BYTES;
    if (at === words) at = length;
    let end = at;
    while (start < end && before[start] === after[start]) start++;
    while (start < end && before[end - 1] === after[end - 1]) end--;
    if (start === end) continue;
    out ??= new ByteWriter(256);
    if (out.length + end - start > length * WORTHWHILE_SHARE) return undefined;
    out.varint(start - written);
    out.bytes(after.subarray(start, end));
    written = end;
  }
  return out?.finish() ?? NO_BYTES;
}
