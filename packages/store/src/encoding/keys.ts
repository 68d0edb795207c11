import { isUtf8 } from "node:buffer";
import { types } from "node:util";
import {
  addressOf,
  asBuffer,
  BlockCursor,
  compareKeys,
  damaged,
  dataSetOf,
  ID_BYTES,
  type KeyRange,
  refusePromise,
  StillOpenError,
} from "@stillopen/core/internal";
import { checkLimit, LIMITS } from "../limits.js";

/** Numbers sort before strings, strings (by code point) before arrays, and arrays before bytes. */
export type Key = string | number | Uint8Array | readonly Key[];

export interface KeyBounds<K extends Key = Key> {
  readonly start?: K | undefined;
  /** Excluded. */
  readonly end?: K | undefined;
  /** A string or bytes that keys start with, or an array of the first elements of keys. */
  readonly prefix?: string | Uint8Array | readonly Key[] | undefined;
}

// Each value starts with its type. All but a number end with END; a zero byte in a string or in bytes is
// followed by ESCAPE, which is above anything that can follow an END.
const END = 0x00;
const NUMBER = 0x01;
const STRING = 0x02;
const ARRAY = 0x03;
const BYTES = 0x04;
const ESCAPE = 0xff;

/** Up to this length, a loop is quicker than the native calls that encode a string. */
const SHORT_KEY = 64;

/** Room for a key that is found too long only once its zero bytes are escaped. */
const scratch = Buffer.allocUnsafe(4 * LIMITS.keyBytes);

/** A record's address. Addresses sort as their keys do, and no two keys share one. */
export function encodeKey(dataSet: number, key: Key): Buffer {
  scratch.writeUIntBE(dataSet, 0, ID_BYTES);
  const end = writeKey(key, ID_BYTES, 0);
  checkKeySize(end - ID_BYTES);
  const address = Buffer.allocUnsafe(end);
  for (let at = 0; at < end; at++) address[at] = scratch[at] as number;
  return address;
}

function checkKeySize(bytes: number): void {
  checkLimit("The key's size in bytes", bytes, LIMITS.keyBytes, "Use a shorter key, or its hash.");
}

/** Writes into `scratch`, and returns where it stopped. */
function writeKey(key: unknown, start: number, depth: number): number {
  let at = start + 1;
  if (typeof key === "string" && key.length <= SHORT_KEY && writePlainly(key, at)) {
    scratch[start] = STRING;
    at += key.length;
  } else if (typeof key === "string" && key.isWellFormed()) {
    checkKeySize(at - ID_BYTES + Buffer.byteLength(key));
    scratch[start] = STRING;
    for (const [index, piece] of key.split("\0").entries()) {
      if (index > 0) at = scratch.writeUInt16BE((END << 8) | ESCAPE, at);
      at += scratch.write(piece, at);
    }
  } else if (typeof key === "number" && !Number.isNaN(key)) {
    scratch[start] = NUMBER;
    // Adding zero makes -0 the same key as 0.
    scratch.writeDoubleBE(key + 0, at);
    flip(scratch, at, key < 0);
    return at + 8;
  } else if (Array.isArray(key)) {
    checkLimit("The key's nesting", depth + 1, LIMITS.nesting, "Use a flatter key.");
    scratch[start] = ARRAY;
    for (const element of key) {
      at = writeKey(element, at, depth + 1);
      checkKeySize(at - ID_BYTES);
    }
  } else if (types.isUint8Array(key)) {
    checkKeySize(at - ID_BYTES + key.length);
    scratch[start] = BYTES;
    for (const byte of key) {
      scratch[at++] = byte;
      if (byte === END) scratch[at++] = ESCAPE;
    }
  } else {
    refusePromise("A key", key);
    const kinds = { string: "a string with half a surrogate pair", number: "NaN" };
    const what =
      Reflect.get(kinds, typeof key) ?? (key === null ? "null" : `of type ${typeof key}`);
    throw new StillOpenError("INVALID_ARGUMENT", `A key cannot be ${what}.`, {
      hint: "Keys are strings, numbers, Uint8Arrays, or arrays of them.",
    });
  }
  scratch[at] = END;
  return at + 1;
}

/** Writes a string into `scratch`, if it is all ASCII without a zero. */
function writePlainly(text: string, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === 0 || code > 127) return false;
    scratch[start + index] = code;
  }
  return true;
}

/** Makes a double's bytes sort as the numbers do, or undoes that. */
function flip(bytes: Buffer, start: number, negative: boolean): Buffer {
  for (let at = start; at < start + (negative ? 8 : 1); at++) {
    bytes[at] = (bytes[at] as number) ^ (negative ? 0xff : 0x80);
  }
  return bytes;
}

const malformedKey = (): Error => damaged("A stored key is malformed.");

/** Takes only what `encodeKey` writes, so two addresses never give one key. */
export function decodeKey(address: Uint8Array): Key {
  const bytes = asBuffer(address);
  let at = ID_BYTES;

  function readString(): string {
    let text = "";
    for (;;) {
      const end = bytes.indexOf(END, at);
      if (end < 0) throw malformedKey();
      text += bytes.toString("utf8", at, end);
      if (text.includes("\ufffd") && !isUtf8(bytes.subarray(at, end))) throw malformedKey();
      at = end + 1;
      if (bytes[at] !== ESCAPE) return text;
      text += "\0";
      at++;
    }
  }

  function readBytes(): Buffer {
    let length = 0;
    for (; bytes[at] !== END || bytes[at + 1] === ESCAPE; at += bytes[at] === END ? 2 : 1) {
      if (at >= bytes.length) throw malformedKey();
      scratch[length++] = bytes[at] as number;
    }
    at++;
    return Buffer.from(scratch.subarray(0, length));
  }

  function read(depth: number): Key {
    const type = bytes[at++];
    if (type === STRING) return readString();
    if (type === BYTES) return readBytes();
    if (type === NUMBER && at + 8 <= bytes.length) {
      for (let index = 0; index < 8; index++) scratch[index] = bytes[at++] as number;
      const number = flip(scratch, 0, scratch.readUInt8() < 0x80).readDoubleBE();
      if (Number.isNaN(number) || Object.is(number, -0)) throw malformedKey();
      return number;
    }
    if (type !== ARRAY || depth >= LIMITS.nesting) throw malformedKey();
    const elements: Key[] = [];
    while (bytes[at] !== END) elements.push(read(depth + 1));
    at++;
    return elements;
  }

  const key = read(0);
  if (at !== bytes.length) throw malformedKey();
  return key;
}

/** Whether an address's key is bytes, or has some among its elements. */
export function hasBytes(address: Uint8Array): boolean {
  if (address[ID_BYTES] !== ARRAY) return address[ID_BYTES] === BYTES;
  for (let at = ID_BYTES; at < address.length; ) {
    const type = address[at++];
    if (type === BYTES) return true;
    if (type === NUMBER) at += 8;
    if (type !== STRING) continue;
    while (at < address.length && (address[at] !== END || address[at + 1] === ESCAPE)) at++;
    at++;
  }
  return false;
}

/** `first` and `last` are its first and last addresses. Mostly they show that it has only numbers and strings. */
export function blockHasByteKey(block: Uint8Array, first: Uint8Array, last: Uint8Array): boolean {
  if (dataSetOf(first) === dataSetOf(last) && (last[ID_BYTES] as number) < ARRAY) return false;
  for (const cursor = new BlockCursor(block, "A block"); cursor.next(); )
    if (hasBytes(cursor.key)) return true;
  return false;
}

/** As the command line takes it: JSON, with bytes as in x'00ff'. */
export function keyText(key: Key): string {
  if (types.isUint8Array(key)) return `x'${asBuffer(key).toString("hex")}'`;
  return Array.isArray(key) ? `[${key.map(keyText)}]` : JSON.stringify(key);
}

/** The addresses that meet all of the bounds. */
export function encodeBounds(dataSet: number, { start, end, prefix }: KeyBounds): KeyRange {
  let from: Uint8Array = start === undefined ? addressOf(dataSet) : encodeKey(dataSet, start);
  let until: Uint8Array = end === undefined ? addressOf(dataSet + 1) : encodeKey(dataSet, end);
  if (prefix !== undefined) {
    const past = encodeKey(dataSet, prefix);
    const unended = Buffer.from(past.subarray(0, -1));
    // Only bytes can go on with ESCAPE as a byte of their own, so theirs end where the last byte is one more.
    const last = types.isUint8Array(prefix) ? unended.findLastIndex((byte) => byte !== 0xff) : -1;
    if (last < 0) past[past.length - 1] = ESCAPE;
    else past[last] = (past[last] as number) + 1;
    const bound = last < 0 ? past : past.subarray(0, last + 1);
    if (compareKeys(unended, from) > 0) from = unended;
    if (compareKeys(bound, until) < 0) until = bound;
  }
  return { start: from, end: until };
}
