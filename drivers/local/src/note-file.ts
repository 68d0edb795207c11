import { readSync } from "node:fs";
import { checksumAfter } from "@stillopen/core/internal";
import { writeAt } from "./files.js";

// A short text that is rewritten in place: its checksum, its length, then the text.
export const LENGTH_AT = 4;
const HEADER_BYTES = 6;
const scratch = Buffer.allocUnsafe(4096);

export function writeNote(fd: number, text: string): void {
  writeAt(fd, 0, encode(text));
}

/** For a note that is written often. */
export function noteOf(text: string): Buffer {
  return Buffer.from(encode(text));
}

function encode(text: string): Buffer {
  const end = HEADER_BYTES + scratch.write(text, HEADER_BYTES);
  scratch.writeUInt16BE(end, LENGTH_AT);
  scratch.writeUInt32BE(checksumAfter(0, scratch.subarray(LENGTH_AT, end)));
  return scratch.subarray(0, end);
}

/** Undefined if the file holds no whole note. */
export function readNote(fd: number): string | undefined {
  // A read that overlaps a write can see half of each.
  for (let attempt = 0; attempt < 3; attempt++) {
    const size = readSync(fd, scratch, 0, scratch.length, 0);
    if (size < HEADER_BYTES) return undefined;
    const end = scratch.readUInt16BE(LENGTH_AT);
    if (end < HEADER_BYTES) continue;
    if (checksumAfter(0, scratch.subarray(LENGTH_AT, end)) === scratch.readUInt32BE())
      return scratch.toString("utf8", HEADER_BYTES, end);
  }
  return undefined;
}
