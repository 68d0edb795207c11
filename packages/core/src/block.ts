import { dataSetAt } from "./address.js";
import { asBuffer, ByteWriter } from "./bytes.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import { damaged } from "./errors.js";
import { checksumAfter, SHORT_BYTES, shortChecksum } from "./tally.js";

// A block is entries in ascending order of key, in one piece of memory. An entry is a key and a value,
// or a key alone for a deletion. docs/internals/formats.md has the layout.

export function writeEntry(
  block: ByteWriter,
  key: Uint8Array,
  value: Uint8Array | undefined,
): void {
  block.bytes(key);
  block.optionalBytes(value);
}

/** Encodes entries, which are in ascending order of key. */
export function blockOf(entries: readonly StorageWrite[]): Buffer {
  const room = entries.reduce(
    (sum, { key, value }) => sum + 16 + key.length + (value?.length ?? 0),
    0,
  );
  const block = new ByteWriter(room);
  for (const { key, value } of entries) writeEntry(block, key, value);
  return block.finish();
}

/** The entries share the block's memory. `what` names the block if it is malformed. */
export function entriesIn(block: Uint8Array, what = "A block", after?: Uint8Array): StorageWrite[] {
  const entries: StorageWrite[] = [];
  const buffer = asBuffer(block);
  for (const cursor = new BlockCursor(block, what, after); cursor.next(); )
    entries.push(cursor.entryIn(buffer));
  return entries;
}

export interface BlockOutline {
  readonly entries: number;
  readonly deletions: number;
  /** Undefined for an empty block. They share its memory. */
  readonly first: Uint8Array | undefined;
  readonly last: Uint8Array | undefined;
}

/** Walks a block without making an object for each entry. */
export function outlineOf(block: Uint8Array, what = "A block"): BlockOutline {
  const cursor = new BlockCursor(block, what);
  if (!cursor.next()) return { entries: 0, deletions: 0, first: undefined, last: undefined };
  const first = cursor.key;
  let [entries, deletions] = [0, 0];
  do {
    entries++;
    if (cursor.isDeletion) deletions++;
  } while (cursor.next());
  return { entries, deletions, first, last: cursor.key };
}

/** Steps through a block. Every search and merge relies on the order of keys, so each step checks it. */
export class BlockCursor {
  /** Where the entry starts and ends in the block. */
  start = 0;
  end = 0;
  isDeletion = false;
  readonly #block: Uint8Array;
  // Asking a view for these is slow, and every entry needs them.
  readonly #memory: ArrayBufferLike;
  readonly #offset: number;
  readonly #what: string;
  readonly #after: Uint8Array | undefined;
  #keyStart = 0;
  #keyEnd = 0;
  #valueStart = 0;

  /** Every key has to be greater than `after`. */
  constructor(block: Uint8Array, what: string, after?: Uint8Array) {
    this.#block = block;
    this.#memory = block.buffer;
    this.#offset = block.byteOffset;
    this.#what = what;
    this.#after = after;
  }

  get key(): Uint8Array {
    return this.#view(this.#keyStart, this.#keyEnd);
  }

  get value(): Uint8Array | undefined {
    return this.isDeletion ? undefined : this.#view(this.#valueStart, this.end);
  }

  /** The entry as it is encoded. */
  get entry(): Uint8Array {
    return this.#view(this.start, this.end);
  }

  // The next few make no view of the key, which would cost more than their own work.

  /** Of the key and the value together. */
  get rawBytes(): number {
    return this.#keyEnd - this.#keyStart + this.end - this.#valueStart;
  }

  /** For a key that is an address. */
  get dataSet(): number {
    return dataSetAt(this.#block, this.#keyStart, this.#keyEnd);
  }

  /** The CRC-32 of the key, followed by the value. */
  get checksum(): number {
    const ofKey = this.#checksumOf(0, this.#keyStart, this.#keyEnd);
    return this.#checksumOf(ofKey, this.#valueStart, this.end);
  }

  /** Below zero if the entry's key comes before this one. */
  compareWith(key: Uint8Array): number {
    return this.#compareWith(key, 0, key.length);
  }

  /** The entry as Buffers, given the block as one. Those are slower to make than `key` and `value`. */
  entryIn(block: Buffer): StorageWrite {
    const value = this.isDeletion ? undefined : block.subarray(this.#valueStart, this.end);
    return { key: block.subarray(this.#keyStart, this.#keyEnd), value };
  }

  /** False at the end of the block, where the cursor stays on the last entry. */
  next(): boolean {
    const block = this.#block;
    if (this.end === block.length) return false;
    const previousStart = this.#keyStart;
    const previousEnd = this.#keyEnd;
    this.start = this.end;
    const keyBytes = this.#length();
    this.#keyStart = this.end;
    this.#keyEnd = this.end += keyBytes;
    const stored = this.#length();
    this.isDeletion = stored === 0;
    this.#valueStart = this.end;
    this.end += Math.max(stored - 1, 0);
    if (this.end > block.length) throw this.#malformed();
    const isInOrder =
      this.start > 0
        ? this.#compareWith(block, previousStart, previousEnd) > 0
        : !this.#after || this.compareWith(this.#after) > 0;
    if (!isInOrder) throw damaged(`${this.#what} has keys out of order.`);
    return true;
  }

  #length(): number {
    for (let value = 0, scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.#block[this.end++];
      if (byte === undefined) break;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw this.#malformed();
  }

  #compareWith(bytes: Uint8Array, start: number, end: number): number {
    const block = this.#block;
    let at = this.#keyStart;
    for (let other = start; other < end; other++, at++) {
      if (at === this.#keyEnd) return -1;
      if (block[at] !== bytes[other]) return (block[at] as number) - (bytes[other] as number);
    }
    return this.#keyEnd - at;
  }

  #checksumOf(seed: number, start: number, end: number): number {
    return end - start > SHORT_BYTES
      ? checksumAfter(seed, this.#view(start, end))
      : shortChecksum(seed, this.#block, start, end);
  }

  #view(start: number, end: number): Uint8Array {
    return new Uint8Array(this.#memory, this.#offset + start, end - start);
  }

  #malformed(): Error {
    return damaged(`${this.#what} is malformed.`);
  }
}
