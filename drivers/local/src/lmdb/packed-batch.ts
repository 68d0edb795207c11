import type { KeyRange, StorageBatch } from "@stillopen/core";
import { CHECKSUM_BYTES, writeStored } from "./database.js";

/** A batch in a form that moves to a worker thread without being copied. */
export interface PackedBatch {
  readonly revision: number;
  readonly watermark: number;
  readonly note: Uint8Array;
  readonly clear: readonly KeyRange[];
  /** For each write: key length, stored length (0 deletes), key, stored value. */
  readonly writes: ArrayBuffer;
  readonly size: number;
}

const LENGTHS_BYTES = 6;

/** `spare` is an earlier batch's memory. */
export function packBatch(
  { revision, watermark, note, clear, writes }: StorageBatch,
  spare?: ArrayBuffer,
): PackedBatch {
  let size = 0;
  for (const { key, value } of writes) {
    size += LENGTHS_BYTES + key.length + (value ? CHECKSUM_BYTES + value.length : 0);
  }
  const packed =
    spare && spare.byteLength >= size
      ? Buffer.from(spare)
      : Buffer.allocUnsafeSlow(Math.ceil(size * 1.1));
  let at = 0;
  for (const { key, value } of writes) {
    const storedBytes = value ? CHECKSUM_BYTES + value.length : 0;
    packed.writeUInt16BE(key.length, at);
    packed.writeUInt32BE(storedBytes, at + 2);
    packed.set(key, at + LENGTHS_BYTES);
    at += LENGTHS_BYTES + key.length;
    if (value) at = writeStored(key, value, packed, at);
  }
  return { revision, watermark, note, clear, writes: packed.buffer, size };
}

export function forEachWrite(
  batch: PackedBatch,
  visit: (key: Buffer, stored: Buffer | undefined) => void,
): void {
  const packed = Buffer.from(batch.writes, 0, batch.size);
  for (let at = 0; at < packed.length; ) {
    const storedAt = at + LENGTHS_BYTES + packed.readUInt16BE(at);
    const end = storedAt + packed.readUInt32BE(at + 2);
    const key = packed.subarray(at + LENGTHS_BYTES, storedAt);
    visit(key, end > storedAt ? packed.subarray(storedAt, end) : undefined);
    at = end;
  }
}
