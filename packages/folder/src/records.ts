// How a tree is written as records. docs/internals/formats.md has the layout.
import type { BigIntStats } from "node:fs";
import {
  addressOf,
  asBuffer,
  byteString,
  type DataSetState,
  damaged,
  fromByteString,
  ID_BYTES,
  NO_BYTES,
  naturalSchema,
  type Tally,
  xxh64,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { isSafe, type Path, quoted } from "./paths.js";

export const KIND = "folder";
/** The contents come first, since an entry has their digest. */
export const CONTENTS = { id: 1, name: "contents" };
export const ENTRIES = { id: 2, name: "entries" };

export const BLOCK_BYTES = 64 * 1024;
export const HASH_BYTES = 16;

/** As a state folder has it. */
export const tallySchema = v.object({
  count: naturalSchema,
  digest: v.pipe(naturalSchema, v.maxValue(2 ** 32 - 1)),
});

const ZEROS = Buffer.alloc(BLOCK_BYTES);
const TYPES = ["file", "folder", "link"] as const;
const FIXED_BYTES = 19;
const SIZE_BYTES = 6;
const FILE_ENTRY_BYTES = FIXED_BYTES + SIZE_BYTES + HASH_BYTES;
/** After a block's path: two zero bytes, which no path has in a row, and the block's number. */
const BLOCK_SUFFIX_BYTES = 6;

/** Where the short strings are put together that every file needs, so that none of them allocates a buffer. */
const scratch = Buffer.allocUnsafeSlow(64);
const fields = new DataView(scratch.buffer, scratch.byteOffset);

export interface Attributes {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  /** In microseconds since 1970, which is as much as Node can set. */
  readonly modifiedAt: bigint;
}

export type Entry = Attributes &
  (
    | { readonly type: "file"; readonly size: number; readonly digest: string }
    | { readonly type: "folder" }
    | { readonly type: "link"; readonly target: Buffer }
  );

/** An entry's record, with one character for each byte. Strings take a fraction of the memory of buffers. */
export type EntryValue = string;

export function attributesOf({ mode, uid, gid, mtimeNs }: BigIntStats): Attributes {
  return {
    mode: Number(mode) & 0o7777,
    uid: Number(uid),
    gid: Number(gid),
    modifiedAt: mtimeNs / 1000n,
  };
}

/** Changes whenever the file does. Nobody can set the change time back. */
export function signatureOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  fields.setBigInt64(0, ino);
  fields.setBigInt64(8, size);
  fields.setBigInt64(16, mtimeNs);
  fields.setBigInt64(24, ctimeNs);
  return scratch.toString("latin1", 0, 32);
}

export function encodeEntry(entry: Entry): EntryValue {
  fields.setUint8(0, TYPES.indexOf(entry.type));
  fields.setUint16(1, entry.mode);
  fields.setUint32(3, entry.uid);
  fields.setUint32(7, entry.gid);
  fields.setBigInt64(11, entry.modifiedAt);
  if (entry.type === "file") {
    const digestAt = scratch.writeUIntBE(entry.size, FIXED_BYTES, SIZE_BYTES);
    scratch.write(entry.digest, digestAt, "latin1");
    return scratch.toString("latin1", 0, FILE_ENTRY_BYTES);
  }
  const fixed = scratch.toString("latin1", 0, FIXED_BYTES);
  return entry.type === "link" ? fixed + byteString(entry.target) : fixed;
}

export function typeOf(value: EntryValue | undefined): Entry["type"] | undefined {
  return value === undefined ? undefined : TYPES[value.charCodeAt(0)];
}

export function decodeEntry(path: Path, value: EntryValue): Entry {
  const type = typeOf(value);
  const isWhole =
    type === "link"
      ? value.length > FIXED_BYTES && !value.includes("\0", FIXED_BYTES)
      : value.length === (type === "file" ? FILE_ENTRY_BYTES : FIXED_BYTES);
  if (!type || !isWhole) throw unsound(path, "has a malformed entry");
  scratch.write(value, "latin1");
  const mode = fields.getUint16(1) & 0o7777;
  const [uid, gid, modifiedAt] = [fields.getUint32(3), fields.getUint32(7), fields.getBigInt64(11)];
  if (type === "folder") return { type, mode, uid, gid, modifiedAt };
  if (type === "link")
    return { type, mode, uid, gid, modifiedAt, target: fromByteString(value.slice(FIXED_BYTES)) };
  const size = scratch.readUIntBE(FIXED_BYTES, SIZE_BYTES);
  return { type, mode, uid, gid, modifiedAt, size, digest: value.slice(-HASH_BYTES) };
}

export function entryAddress(path: Path): Buffer {
  const address = addressOf(ENTRIES.id, path.length);
  address.write(path, ID_BYTES, "latin1");
  return address;
}

export function blockAddress(path: Path, number: number): Buffer {
  const address = addressOf(CONTENTS.id, path.length + BLOCK_SUFFIX_BYTES);
  address.write(path, ID_BYTES, "latin1");
  address.writeUIntBE(number, ID_BYTES + path.length, BLOCK_SUFFIX_BYTES);
  return address;
}

/** What a record is of. A repository can say anything, so the path is checked before anyone uses it. */
export function parseAddress(address: Uint8Array): { path: Path; block: number | undefined } {
  const bytes = asBuffer(address);
  const isBlock = bytes.readUIntBE(0, ID_BYTES) === CONTENTS.id;
  const end = bytes.length - (isBlock ? BLOCK_SUFFIX_BYTES : 0);
  const path = bytes.toString("latin1", ID_BYTES, end);
  const isKnown = isBlock
    ? end > ID_BYTES && bytes.readUInt16BE(end) === 0
    : bytes.readUIntBE(0, ID_BYTES) === ENTRIES.id;
  if (!isKnown || !isSafe(path)) throw unsound(path, "is no path within a folder");
  return { path, block: isBlock ? bytes.readUInt32BE(end + 2) : undefined };
}

/** A whole block of zeros is stored as no bytes, and restored as a hole. */
export function storedBlock(bytes: Buffer): Buffer {
  return bytes.equals(ZEROS) ? NO_BYTES : bytes;
}

/** Two passes of XXH64 take under a third of the time that the library's XXH3 needs for one. */
export function hashOf(bytes: Uint8Array): string {
  fields.setBigUint64(0, xxh64(bytes, 0n));
  fields.setBigUint64(8, xxh64(bytes, 1n));
  return scratch.toString("latin1", 0, HASH_BYTES);
}

/** Of a file, from the hashes of its blocks as they are stored. Most files have only one. */
export function digestOf(hashes: readonly string[]): string {
  return hashes.length === 1 ? (hashes[0] as string) : hashOf(fromByteString(hashes.join("")));
}

export function dataSetsOf(contents: Tally, entries: Tally): DataSetState[] {
  return [
    { ...CONTENTS, count: contents.count, digest: contents.digest },
    { ...ENTRIES, count: entries.count, digest: entries.digest },
  ];
}

export function unsound(path: Path, problem: string): Error {
  return damaged(`In this backup, ${quoted(path)} ${problem}.`, {
    hint: "Nothing was installed. StillOpen writes no such backup, so find out who did, and restore another.",
  });
}
