// SQLite's record format, and its values.
import { isUtf8 } from "node:buffer";
import { damaged, type SqlValue } from "@stillopen/core";
import { narrowed, Varints } from "./btree-page.js";

export type Encoding = "utf8" | "utf16le" | "utf16be";
export type Affinity = "INTEGER" | "TEXT" | "BLOB" | "REAL" | "NUMERIC";

/** Text that a string would not carry back to SQLite unchanged, such as invalid UTF-8 or text with a NUL. */
export interface OddText {
  readonly bytes: Uint8Array;
  readonly shown: string;
}

/** A value exactly as it is stored. Every integer is a bigint, and every number is a REAL. */
export type Value = null | bigint | number | string | Uint8Array | OddText;

/** By serial type, for those that have one size. */
const SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

export function isOddText(value: Value): value is OddText {
  return typeof value === "object" && value !== null && !(value instanceof Uint8Array);
}

/** As users get it. */
export function plainValue(value: Value): SqlValue {
  if (typeof value === "bigint") return narrowed(value);
  if (isOddText(value)) return value.shown;
  return value instanceof Uint8Array ? Buffer.from(value) : value;
}

export function isSameValue(a: Value, b: Value): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  return isOddText(a) === isOddText(b) && Buffer.compare(bytesOf(a), bytesOf(b)) === 0;
}

function bytesOf(value: Uint8Array | OddText): Uint8Array {
  return isOddText(value) ? value.bytes : value;
}

/** A string that two lists of values share only if they are the same, and that starts no other. */
export function identityOf(values: readonly Value[]): string {
  const partOf = (value: Value): string => {
    if (value === null || typeof value !== "object") return `${(typeof value)[0]}${value}`;
    return `${isOddText(value) ? "t" : "x"}${Buffer.from(bytesOf(value)).toString("base64")}`;
  };
  return JSON.stringify(values.map(partOf));
}

/** The values of a record, up to `most` of them. It throws unless its header accounts for every byte. */
export function decodeRecord(record: Buffer, encoding: Encoding, most = Infinity): Value[] {
  const header = new Varints(record, 0);
  const headerBytes = Number(header.next());
  if (headerBytes > record.length) throw brokenRecord();
  const values: Value[] = [];
  let at = headerBytes;
  while (header.at < headerBytes) {
    const type = Number(header.next());
    const size = type >= 12 ? Math.floor((type - 12) / 2) : SIZES[type];
    if (size === undefined || at + size > record.length) throw brokenRecord();
    if (values.length < most) values.push(valueAt(record, at, type, size, encoding));
    at += size;
  }
  if (header.at !== headerBytes || at !== record.length) throw brokenRecord();
  return values;
}

function valueAt(
  record: Buffer,
  at: number,
  type: number,
  size: number,
  encoding: Encoding,
): Value {
  if (type >= 12) {
    const bytes = record.subarray(at, at + size);
    return type % 2 === 0 ? bytes : textOf(bytes, encoding);
  }
  if (type === 0) return null;
  if (type >= 8) return BigInt(type - 8);
  if (type === 6) return record.readBigInt64BE(at);
  if (type < 6) return BigInt(record.readIntBE(at, size));
  const real = record.readDoubleBE(at);
  return Number.isNaN(real) ? null : real;
}

function textOf(bytes: Buffer, encoding: Encoding): string | OddText {
  if (encoding === "utf8") {
    const shown = bytes.toString();
    const isOdd = shown.includes("\0") || (shown.includes("\ufffd") && !isUtf8(bytes));
    return isOdd ? { bytes, shown } : shown;
  }
  const units = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2)));
  const shown = (encoding === "utf16be" ? units.swap16() : units).toString("utf16le");
  // On its way to UTF-16, SQLite replaces the last two of these.
  const isOdd = /[\0\ufffe\uffff]/.test(shown) || !shown.isWellFormed();
  return isOdd || units.length < bytes.length ? { bytes, shown: shown.toWellFormed() } : shown;
}

function brokenRecord(): Error {
  return damaged("A row of the database is not a sound record.", {
    hint: "The database itself was corrupt at this point. An earlier one may be sound.",
  });
}

/** By SQLite's rules for a column's declared type. */
export function affinityOf(type: string, isStrict: boolean): Affinity {
  if (/INT/i.test(type)) return "INTEGER";
  if (/CHAR|CLOB|TEXT/i.test(type)) return "TEXT";
  if (/BLOB|^$/i.test(type) || (isStrict && /^ANY$/i.test(type))) return "BLOB";
  return /REAL|FLOA|DOUB/i.test(type) ? "REAL" : "NUMERIC";
}

/** SQLite folds the case of ASCII letters only, in names and under NOCASE. */
export function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** SQLite's order. A collation that only the app has is taken for BINARY. */
export function compareValues(a: Value, b: Value, collation: string, encoding: Encoding): number {
  const [rank, otherRank] = [rankOf(a), rankOf(b)];
  if (rank !== otherRank || a === null || b === null) return rank - otherRank;
  if (typeof a === "number" || typeof a === "bigint")
    return a < (b as number) ? -1 : Number(a > (b as number));
  const sorted = (value: string | Uint8Array | OddText): Uint8Array => {
    if (value instanceof Uint8Array) return value;
    const text = typeof value === "string" ? value : value.shown;
    if (collation === "nocase") return Buffer.from(folded(text));
    if (collation === "rtrim") return Buffer.from(text.replace(/(?<! ) +$/, ""));
    if (typeof value !== "string") return value.bytes;
    const bytes = Buffer.from(text, encoding === "utf8" ? "utf8" : "utf16le");
    return encoding === "utf16be" ? bytes.swap16() : bytes;
  };
  return Buffer.compare(sorted(a), sorted(b as typeof a));
}

function rankOf(value: Value): number {
  if (value === null) return 0;
  if (typeof value === "number" || typeof value === "bigint") return 1;
  return value instanceof Uint8Array ? 3 : 2;
}
