import { asBuffer, checksumAfter, damaged } from "@stillopen/core/internal";

/** LMDB has no checksums, so each value starts with a CRC of its key, then one of both. */
export const CHECKSUM_BYTES = 8;
export const RECORD_CHECKSUM_AT = 4;
/** In the table of state: the revision and watermark, and the note. */
export const HEAD_KEY: Buffer = Buffer.from("head");
export const NOTE_KEY: Buffer = Buffer.from("note");

/** Writes a value as it is stored. */
export function writeStored(key: Uint8Array, value: Uint8Array, into: Buffer, at = 0): void {
  const ofKey = checksumAfter(0, key);
  into.writeUInt32BE(ofKey, at);
  into.writeUInt32BE(checksumAfter(ofKey, value), at + RECORD_CHECKSUM_AT);
  into.set(value, at + CHECKSUM_BYTES);
}

export function storedOf(key: Uint8Array, value: Uint8Array): Buffer {
  const stored = Buffer.alloc(CHECKSUM_BYTES + value.length);
  writeStored(key, value, stored);
  return stored;
}

export function badRecord(path: string): Error {
  return damaged(`A record in ${path} fails its checksum.`);
}

export function decodeHead(value: Uint8Array | undefined): { revision: number; watermark: number } {
  if (!value) return { revision: 0, watermark: 0 };
  const head = asBuffer(value);
  return { revision: head.readUIntBE(0, 6), watermark: head.readUIntBE(6, 6) };
}

export function encodeHead(revision: number, watermark: number): Buffer {
  const head = Buffer.alloc(12);
  head.writeUIntBE(revision, 0, 6);
  head.writeUIntBE(watermark, 6, 6);
  return storedOf(HEAD_KEY, head);
}
