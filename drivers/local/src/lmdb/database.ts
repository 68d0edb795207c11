import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { asBuffer } from "@stillopen/core/internal";
import {
  type Database,
  type DatabaseOptions,
  open,
  type RootDatabase,
  type Transaction,
} from "lmdb";
import { withMapGuard } from "./map-guard.js";
import { PAGE_BYTES } from "./page.js";
import { TABLE_NAMES } from "./version.js";

/** LMDB takes no empty key, and no key sorts below this one. */
const LOWEST_KEY: Buffer = Buffer.alloc(1);
/** With no end given, a reversed range leaves out the lowest key. */
export const DOWNWARDS = { reverse: true, end: LOWEST_KEY, inclusiveEnd: true } as const;

export const MAX_READERS = 2048;
export type Table = Database<Buffer, Uint8Array>;

export interface Tables {
  readonly root: RootDatabase;
  readonly records: Table;
  /** The revision and watermark under HEAD_KEY, and the note. */
  readonly state: Table;
  /** The data file, to read and add pages. LMDB keeps no lock on this one that closing it could drop. */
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
    const records: Table = root.openDB({ name: TABLE_NAMES[0], ...options });
    const state: Table = root.openDB({ name: TABLE_NAMES[1], ...options });
    return { root, records, state, fd: openSync(join(path, "data.mdb"), "r+") };
  } catch (error) {
    root.close().catch(() => {});
    throw error;
  }
}

export function closeTables({ root, fd }: Tables): Promise<void> {
  closeSync(fd);
  return root.close();
}

/** Keeps the pages of the latest state, and of all later ones, until the caller ends it. */
export function beginRead(root: RootDatabase): Transaction {
  // Other processes' commits are invisible until this.
  root.resetReadTxn();
  return withMapGuard(() => root.useReadTransaction());
}
