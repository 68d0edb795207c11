import { constants, openSync } from "node:fs";
import { readInto } from "@stillopen/source-kit/files";
import { BLOCK_BYTES, storedBlock } from "./records.js";

const memory = Buffer.allocUnsafeSlow(BLOCK_BYTES);

/** It follows no link, and does not wait if a pipe has taken the file's place. */
export function openToRead(file: Buffer): number {
  return openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

/** A block of a file of this size, as it is stored. Its memory is used again by the next call. */
export function readBlock(fd: number, number: number, size: number): Buffer | undefined {
  const start = number * BLOCK_BYTES;
  if (start >= size) return undefined;
  const room = size - start < BLOCK_BYTES ? memory.subarray(0, size - start) : memory;
  const length = readInto(fd, start, room);
  if (length === 0) return undefined;
  return storedBlock(length < room.length ? room.subarray(0, length) : room);
}

/** The length in the file of a block that is stored with this one. */
export function lengthInFile(storedLength: number): number {
  return storedLength || BLOCK_BYTES;
}
