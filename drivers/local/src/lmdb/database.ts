import { crc32 } from "node:zlib";
import { checksumAfter, checksumOf, damaged } from "@stillopen/core";
import { type Database, open, type RootDatabase } from "lmdb";

/** LMDB has no checksums, so each value starts with a CRC of its key, then one of both. */
export const CHECKSUM_BYTES = 8;
const RECORD_CHECKSUM_AT = 4;
export const HEAD_KEY: Buffer = Buffer.from("head");
export const NOTE_KEY: Buffer = Buffer.from("note");

/** LMDB takes no empty key, and no key sorts below this one. */
export const LOWEST_KEY: Buffer = Buffer.alloc(1);
/** With no end given, a reversed range leaves out the lowest key. */
export const DOWNWARDS = { reverse: true, end: LOWEST_KEY, inclusiveEnd: true } as const;

export const MAX_READERS = 2048;

export type Table = Database<Buffer, Uint8Array>;

export interface Tables {
  readonly root: RootDatabase;
  readonly records: Table;
  /** The revision and watermark under HEAD_KEY, and the note. */
  readonly state: Table;
}

// LMDB reuses the buffer that it hands over. It is longer than its `length` says.
const encoder = {
  encode: (value: Buffer): Buffer => value,
  decode(shared: Buffer): Buffer {
    return Buffer.from(shared.subarray(0, shared.length));
  },
};

/** This waits for LMDB's write lock and blocks the thread meanwhile: hold our own lock first. */
export function openTables(path: string): Tables {
  // With overlapping syncs, a commit would return before it is durable.
  const root = open({ path, noSubdir: false, overlappingSync: false, maxReaders: MAX_READERS });
  const options = { keyEncoding: "binary", encoder } as const;
  try {
    const records: Table = root.openDB({ name: "records", ...options });
    return { root, records, state: root.openDB({ name: "state", ...options }) };
  } catch (error) {
    root.close().catch(() => {});
    throw error;
  }
}

/** `stored` has room for the checksums, then the value. */
export function withChecksum(key: Uint8Array, stored: Buffer): Buffer {
  const ofKey = crc32(key);
  stored.writeUInt32BE(ofKey);
  stored.writeUInt32BE(checksumAfter(ofKey, stored.subarray(CHECKSUM_BYTES)), RECORD_CHECKSUM_AT);
  return stored;
}

export function checkKey(key: Uint8Array, stored: Buffer, path: string): void {
  if (stored.length < CHECKSUM_BYTES || stored.readUInt32BE() !== crc32(key)) {
    throw damaged(`A key in ${path} fails its checksum.`);
  }
}

export function checkedValue(key: Uint8Array, stored: Buffer, path: string): Buffer {
  const value = stored.subarray(CHECKSUM_BYTES);
  if (
    stored.length < CHECKSUM_BYTES ||
    stored.readUInt32BE(RECORD_CHECKSUM_AT) !== checksumOf(key, value)
  ) {
    throw damaged(`A record in ${path} fails its checksum.`);
  }
  return value;
}

export function readHead(
  stored: Buffer | undefined,
  path: string,
): { revision: number; watermark: number } {
  if (!stored) return { revision: 0, watermark: 0 };
  const head = checkedValue(HEAD_KEY, stored, path);
  return { revision: head.readUIntBE(0, 6), watermark: head.readUIntBE(6, 6) };
}

export function encodeHead(revision: number, watermark: number): Buffer {
  const stored = Buffer.alloc(CHECKSUM_BYTES + 12);
  stored.writeUIntBE(revision, CHECKSUM_BYTES, 6);
  stored.writeUIntBE(watermark, CHECKSUM_BYTES + 6, 6);
  return withChecksum(HEAD_KEY, stored);
}
