// How a tree is written as records. docs/internals/formats.md has the layout.
import type { BigIntStats } from "node:fs";
import { xxh3 } from "@node-rs/xxhash";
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
/** After a block's path: two zero bytes, which no path has in a row, and the block's number. */
const BLOCK_SUFFIX_BYTES = 6;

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
  return [ino, size, mtimeNs, ctimeNs].join();
}

export function encodeEntry(entry: Entry): EntryValue {
  const fixed = Buffer.allocUnsafe(FIXED_BYTES + (entry.type === "file" ? SIZE_BYTES : 0));
  fixed.writeUInt8(TYPES.indexOf(entry.type), 0);
  fixed.writeUInt16BE(entry.mode, 1);
  fixed.writeUInt32BE(entry.uid, 3);
  fixed.writeUInt32BE(entry.gid, 7);
  fixed.writeBigInt64BE(entry.modifiedAt, 11);
  if (entry.type === "folder") return byteString(fixed);
  if (entry.type === "link") return byteString(Buffer.concat([fixed, entry.target]));
  fixed.writeUIntBE(entry.size, FIXED_BYTES, SIZE_BYTES);
  return byteString(Buffer.concat([fixed, fromByteString(entry.digest)]));
}

export function typeOf(value: EntryValue | undefined): Entry["type"] | undefined {
  return value === undefined ? undefined : TYPES[value.charCodeAt(0)];
}

export function decodeEntry(path: Path, value: EntryValue): Entry {
  const [bytes, type] = [fromByteString(value), typeOf(value)];
  const rest = bytes.subarray(FIXED_BYTES);
  const isWhole = {
    file: rest.length === SIZE_BYTES + HASH_BYTES,
    folder: bytes.length === FIXED_BYTES,
    link: rest.length > 0 && !rest.includes(0),
  };
  if (!type || !isWhole[type]) throw unsound(path, "has a malformed entry");
  const attributes = {
    mode: bytes.readUInt16BE(1) & 0o7777,
    uid: bytes.readUInt32BE(3),
    gid: bytes.readUInt32BE(7),
    modifiedAt: bytes.readBigInt64BE(11),
  };
  if (type === "folder") return { type, ...attributes };
  if (type === "link") return { type, ...attributes, target: rest };
  return {
    type,
    ...attributes,
    size: rest.readUIntBE(0, SIZE_BYTES),
    digest: value.slice(-HASH_BYTES),
  };
}

export function entryAddress(path: Path): Buffer {
  return addressOf(ENTRIES.id, fromByteString(path));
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

export function hashOf(bytes: Uint8Array): string {
  return byteString(
    Buffer.from(
      xxh3
        .xxh128(bytes)
        .toString(16)
        .padStart(2 * HASH_BYTES, "0"),
      "hex",
    ),
  );
}

/** Of a file, from the hashes of its blocks as they are stored. */
export function digestOf(hashes: readonly string[]): string {
  return hashOf(fromByteString(hashes.join("")));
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
