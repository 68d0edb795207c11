import { readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { writeAt } from "./files.js";

// A short text that is rewritten in place: its checksum, its length, then the text.
const HEADER_BYTES = 6;
const scratch = Buffer.allocUnsafe(4096);

export function writeNote(fd: number, text: string): void {
  const end = HEADER_BYTES + scratch.write(text, HEADER_BYTES);
  scratch.writeUInt16BE(end, 4);
  scratch.writeUInt32BE(crc32(scratch.subarray(4, end)));
  writeAt(fd, 0, scratch.subarray(0, end));
}

/** Undefined if the file holds no whole note. */
export function readNote(fd: number): string | undefined {
  // A read that overlaps a write can see half of each.
  for (let attempt = 0; attempt < 3; attempt++) {
    const size = readSync(fd, scratch, 0, scratch.length, 0);
    if (size < HEADER_BYTES) return undefined;
    const end = scratch.readUInt16BE(4);
    if (end >= HEADER_BYTES && crc32(scratch.subarray(4, end)) === scratch.readUInt32BE()) {
      return scratch.toString("utf8", HEADER_BYTES, end);
    }
  }
  return undefined;
}
