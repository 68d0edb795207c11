// Records in one block of memory, which moves between threads without being copied.
// For each: key length, stored length (0 deletes), key, stored value.
import { setImmediate } from "node:timers/promises";
import { checksumOf, type StorageWrite, type StoredRecord } from "@stillopen/core";
import { CHECKSUM_BYTES, RECORD_CHECKSUM_AT, writeStored } from "./database.js";

export interface Packed {
  readonly memory: ArrayBuffer;
  readonly size: number;
}

const LENGTHS_BYTES = 6;
/** A few milliseconds of work. */
const WRITES_BETWEEN_YIELDS = 4096;

/** `spare` is memory that an earlier block is done with. */
export async function packWrites(
  writes: readonly StorageWrite[],
  spare: ArrayBuffer | undefined,
): Promise<Packed> {
  let size = 0;
  for (const { key, value } of writes)
    size += LENGTHS_BYTES + key.length + (value ? CHECKSUM_BYTES + value.length : 0);
  const packer = new Packer(size, spare);
  await packer.addWrites(writes);
  return packer.packed;
}

export class Packer {
  #memory: ArrayBuffer;
  #bytes: Buffer;
  #size = 0;

  constructor(room: number, spare: ArrayBuffer | undefined) {
    this.#memory = spare && spare.byteLength >= room ? spare : allocate(room * 1.1);
    this.#bytes = Buffer.from(this.#memory);
  }

  get packed(): Packed {
    return { memory: this.#memory, size: this.#size };
  }

  async addWrites(writes: readonly StorageWrite[]): Promise<void> {
    for (let start = 0; start < writes.length; start += WRITES_BETWEEN_YIELDS) {
      if (start > 0) await setImmediate();
      this.#addWrites(writes.slice(start, start + WRITES_BETWEEN_YIELDS));
    }
  }

  #addWrites(writes: readonly StorageWrite[]): void {
    for (const { key, value, checksum } of writes) {
      const at = this.#begin(key, value ? CHECKSUM_BYTES + value.length : 0);
      if (value) writeStored(key, value, this.#bytes, at, checksum);
    }
  }

  /** Copies a record as LMDB has it. False if the copy fails its checksum. */
  addStored(key: Uint8Array, stored: Buffer): boolean {
    const { length } = stored;
    if (length < CHECKSUM_BYTES) return false;
    const at = this.#begin(key, length);
    // LMDB's buffer is larger than its `length` says. Plain views are quicker to make than Buffers.
    this.#bytes.set(new Uint8Array(stored.buffer, stored.byteOffset, length), at);
    const value = new Uint8Array(this.#memory, at + CHECKSUM_BYTES, length - CHECKSUM_BYTES);
    return this.#bytes.readUInt32BE(at + RECORD_CHECKSUM_AT) === checksumOf(key, value);
  }

  /** Returns where the stored value goes. */
  #begin(key: Uint8Array, storedBytes: number): number {
    const start = this.#size;
    this.#size += LENGTHS_BYTES + key.length + storedBytes;
    if (this.#size > this.#bytes.length) {
      const earlier = this.#bytes.subarray(0, start);
      this.#memory = allocate(this.#size * 1.25);
      this.#bytes = Buffer.from(this.#memory);
      this.#bytes.set(earlier);
    }
    this.#bytes.writeUInt16BE(key.length, start);
    this.#bytes.writeUInt32BE(storedBytes, start + 2);
    this.#bytes.set(key, start + LENGTHS_BYTES);
    return this.#size - storedBytes;
  }
}

function allocate(bytes: number): ArrayBuffer {
  return Buffer.allocUnsafeSlow(Math.ceil(bytes)).buffer;
}

export function forEachStored(
  { memory, size }: Packed,
  visit: (key: Uint8Array, at: number, length: number) => void,
): void {
  const lengths = new DataView(memory);
  for (let at = 0; at < size; ) {
    const [keyBytes, storedBytes] = [lengths.getUint16(at), lengths.getUint32(at + 2)];
    at += LENGTHS_BYTES;
    visit(new Uint8Array(memory, at, keyBytes), at + keyBytes, storedBytes);
    at += keyBytes + storedBytes;
  }
}

/** They share the block's memory, in which their checksums were checked. */
export function recordsIn(packed: Packed): StoredRecord[] {
  const { memory } = packed;
  const view = new DataView(memory);
  const records: StoredRecord[] = [];
  forEachStored(packed, (key, at, length) => {
    const value = new Uint8Array(memory, at + CHECKSUM_BYTES, length - CHECKSUM_BYTES);
    records.push({ key, value, checksum: view.getUint32(at + RECORD_CHECKSUM_AT) });
  });
  return records;
}
