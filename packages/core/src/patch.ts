import { asBuffer, ByteReader, ByteWriter } from "./bytes.js";
import { damaged } from "./errors.js";
import { xxh32 } from "./hashes.js";
import { writeRuns } from "./patch-runs.js";
import type { Image } from "./tally.js";

/**
 * An after image, given by how it differs from the before image, which has the same length. It applies to
 * that image alone, so a record that is ahead of the log stays as it is until the log has reached it.
 */
export interface Patch {
  /** Of the whole record. */
  readonly length: number;
  /** The after image's `termOf`, which lets a tally move without the record. */
  readonly term: number;
  /** A hash of the before image, and the runs of bytes that change. docs/internals/formats.md has the layout. */
  readonly runs: Uint8Array;
  /** What the source's own log keeps beside it. It is not archived. */
  readonly note?: Uint8Array | undefined;
}

export type AfterImage = Uint8Array | Patch | undefined;

/** Beyond this share of the record, the whole image compresses better than its runs. */
const WORTHWHILE_SHARE = 0.75;
/** Records up to this size share the memory that a patch is made and applied in. */
const SHARED_BYTES = 2 ** 16;

const sharedWriter = new ByteWriter();
const sharedCopy = Buffer.allocUnsafeSlow(SHARED_BYTES);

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
  if (record.length !== after.length) return undefined;
  const out = record.length <= SHARED_BYTES ? sharedWriter : new ByteWriter();
  out.length = 0;
  // No CRC would do: a record that holds its own never moves that.
  out.uint32(xxh32(record));
  if (!writeRuns(out, record, after, record.length * WORTHWHILE_SHARE)) return undefined;
  const runs = Buffer.from(out.finish());
  const reader = new ByteReader(runs, "A patch");
  reader.uint32();
  rewrite(record, runs, reader);
  if (asBuffer(record).equals(after)) return runs;
  throw damaged("A patch does not give the record that it was made from.", {
    hint: "Nothing was stored from it. Check this machine's memory.",
  });
}

/**
 * Changes the record in place, if it is the one that the runs were made from, and returns whether it was.
 * The runs have passed `runsFit` for its length.
 */
export function applyRuns(record: Uint8Array, runs: Uint8Array): boolean {
  const reader = new ByteReader(runs, "A patch");
  if (reader.uint32() !== xxh32(record)) return false;
  rewrite(record, runs, reader);
  return true;
}

/** Whether the runs are whole, and lie within a record of this length. */
export function runsFit(runs: Uint8Array, length: number): boolean {
  const reader = new ByteReader(runs, "A patch");
  let end = 0;
  try {
    reader.uint32();
    while (!reader.done) {
      end += reader.varint();
      const code = reader.varint();
      const bytes = Math.floor(code / 2);
      if (code % 2 === 0) reader.skip(bytes);
      else if (reader.varint() + bytes > length) return false;
      end += bytes;
    }
  } catch {
    return false;
  }
  return end <= length;
}

/** The reader stands at the first run. */
function rewrite(record: Uint8Array, runs: Uint8Array, reader: ByteReader): void {
  const before = record.length <= SHARED_BYTES ? sharedCopy : new Uint8Array(record.length);
  before.set(record);
  for (let at = 0; !reader.done; ) {
    at += reader.varint();
    const code = reader.varint();
    const end = at + Math.floor(code / 2);
    const isMove = code % 2 === 1;
    const source = isMove ? before : runs;
    let from = isMove ? reader.varint() : reader.skip(end - at);
    if (end - at > 64) record.set(source.subarray(from, from + end - at), at);
    else for (let to = at; to < end; to++) record[to] = source[from++] as number;
    at = end;
  }
}
