import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { asBuffer, checksumAfter, checksumOf, damaged } from "@stillopen/core/internal";
import {
  type Database,
  type DatabaseOptions,
  open,
  type RootDatabase,
  type Transaction,
} from "lmdb";
import { withMapGuard } from "./map-guard.js";

/** LMDB has no checksums, so each value starts with a CRC of its key, then one of both. */
export const CHECKSUM_BYTES = 8;
export const RECORD_CHECKSUM_AT = 4;
export const HEAD_KEY: Buffer = Buffer.from("head");
export const NOTE_KEY: Buffer = Buffer.from("note");

/** LMDB takes no empty key, and no key sorts below this one. */
export const LOWEST_KEY: Buffer = Buffer.alloc(1);
/** With no end given, a reversed range leaves out the lowest key. */
export const DOWNWARDS = { reverse: true, end: LOWEST_KEY, inclusiveEnd: true } as const;

export const MAX_READERS = 2048;
/** At half of this, records of a kilobyte leave a quarter of each page empty. */
export const PAGE_BYTES = 8192;

export const RECORDS_TABLE = "records";

export type Table = Database<Buffer, Uint8Array>;

export interface Tables {
  readonly root: RootDatabase;
  readonly records: Table;
  /** The revision and watermark under HEAD_KEY, and the note. */
  readonly state: Table;
  /** The data file, to check its pages. LMDB keeps no lock on this one that closing it could drop. */
  readonly fd: number;
}

// LMDB reuses the buffer that it hands over, so a value is good only until the next read.
const encoder = { encode: (value: Buffer): Buffer => value, decode: asBuffer };

// LMDB's own copy of a key lives on the heap, and native calls would have to move it off.
const keyEncoder = {
  writeKey(key: Uint8Array, target: Buffer, start: number): number {
    target.set(key, start);
    return start + key.length;
  },
  readKey(source: Buffer, start: number, end: number): Buffer {
    const key = Buffer.allocUnsafe(end - start);
    for (let at = start; at < end; at++) key[at - start] = source[at] as number;
    return key;
  },
};

/** This waits for LMDB's write lock and blocks the thread meanwhile: hold our own lock first. */
export function openTables(path: string): Tables {
  return withMapGuard(() => openUnguarded(path));
}

function openUnguarded(path: string): Tables {
  // With overlapping syncs, a commit would return before it is durable.
  const root = open({
    path,
    noSubdir: false,
    overlappingSync: false,
    maxReaders: MAX_READERS,
    pageSize: PAGE_BYTES,
  });
  const options = { keyEncoder, encoder } as DatabaseOptions;
  try {
    const records: Table = root.openDB({ name: RECORDS_TABLE, ...options });
    const state: Table = root.openDB({ name: "state", ...options });
    return { root, records, state, fd: openSync(join(path, "data.mdb"), "r") };
  } catch (error) {
    root.close().catch(() => {});
    throw error;
  }
}

export function closeTables({ root, fd }: Tables): Promise<void> {
  closeSync(fd);
  return root.close();
}

/** A transaction on the latest state, which the caller has to end. */
export function beginRead(root: RootDatabase): Transaction {
  // Other processes' commits are invisible until this.
  root.resetReadTxn();
  return withMapGuard(() => root.useReadTransaction());
}

/** Writes a value as it is stored, at the start of a buffer. */
export function writeStored(key: Uint8Array, value: Uint8Array, into: Buffer): void {
  const ofKey = checksumAfter(0, key);
  into.writeUInt32BE(ofKey);
  into.writeUInt32BE(checksumAfter(ofKey, value), RECORD_CHECKSUM_AT);
  into.set(value, CHECKSUM_BYTES);
}

export function storedOf(key: Uint8Array, value: Uint8Array): Buffer {
  const stored = Buffer.alloc(CHECKSUM_BYTES + value.length);
  writeStored(key, value, stored);
  return stored;
}

export function checkKey(key: Uint8Array, stored: Buffer, path: string): void {
  if (stored.length < CHECKSUM_BYTES || stored.readUInt32BE() !== checksumAfter(0, key)) {
    throw damaged(`A key in ${path} fails its checksum.`);
  }
}

/** A copy, which the caller may keep. */
export function checkedValue(
  key: Uint8Array,
  stored: Buffer,
  path: string,
  allocate: (bytes: number) => Buffer = Buffer.allocUnsafe,
): Buffer {
  if (stored.length >= CHECKSUM_BYTES) {
    const value = allocate(stored.length - CHECKSUM_BYTES);
    stored.copy(value, 0, CHECKSUM_BYTES, stored.length);
    if (stored.readUInt32BE(RECORD_CHECKSUM_AT) === checksumOf(key, value)) return value;
  }
  throw badRecord(path);
}

export function badRecord(path: string): Error {
  return damaged(`A record in ${path} fails its checksum.`);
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
  const head = Buffer.alloc(12);
  head.writeUIntBE(revision, 0, 6);
  head.writeUIntBE(watermark, 6, 6);
  return storedOf(HEAD_KEY, head);
}
