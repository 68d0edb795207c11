import { isUtf8 } from "node:buffer";
import {
  asBuffer,
  damaged,
  ID_BYTES,
  type KeyRange,
  rangeOfDataSet,
  StillOpenError,
} from "@stillopen/core/internal";
import { checkLimit, LIMITS } from "../limits.js";

/** Numbers sort before strings, and strings (by code point) before arrays. */
export type Key = string | number | readonly Key[];

export interface KeyBounds<K extends Key = Key> {
  readonly start?: K | undefined;
  /** Excluded. */
  readonly end?: K | undefined;
  /** A string that keys start with, or an array of the first elements of keys. */
  readonly prefix?: string | readonly Key[] | undefined;
}

// Each value starts with its type. A string or array ends with END; a zero byte in a string is
// followed by ESCAPE, which is above anything that can follow an END.
const END = 0x00;
const NUMBER = 0x01;
const STRING = 0x02;
const ARRAY = 0x03;
const ESCAPE = 0xff;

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
  if (typeof key === "string" && key.isWellFormed()) {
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
  } else {
    const kinds = { string: "a string with half a surrogate pair", number: "NaN" };
    const what =
      Reflect.get(kinds, typeof key) ?? (key === null ? "null" : `of type ${typeof key}`);
    throw new StillOpenError("INVALID_ARGUMENT", `A key cannot be ${what}.`, {
      hint: "Keys are strings, numbers, or arrays of them.",
    });
  }
  scratch[at] = END;
  return at + 1;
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

  function read(depth: number): Key {
    const type = bytes[at++];
    if (type === STRING) return readString();
    if (type === NUMBER && at + 8 <= bytes.length) {
      const stored = Buffer.from(bytes.subarray(at, at + 8));
      at += 8;
      const number = flip(stored, 0, stored.readUInt8() < 0x80).readDoubleBE();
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

/** The addresses that meet all of the bounds. */
export function encodeBounds(dataSet: number, { start, end, prefix }: KeyBounds): KeyRange {
  const whole = rangeOfDataSet(dataSet);
  const starts = [start === undefined ? whole.start : encodeKey(dataSet, start)];
  const ends = [end === undefined ? whole.end : encodeKey(dataSet, end)];
  if (prefix !== undefined) {
    const unended = encodeKey(dataSet, prefix).subarray(0, -1);
    starts.push(unended);
    ends.push(Buffer.concat([unended, Buffer.of(ESCAPE)]));
  }
  return {
    start: starts.sort(Buffer.compare).at(-1) as Uint8Array,
    end: ends.sort(Buffer.compare)[0] as Uint8Array,
  };
}
