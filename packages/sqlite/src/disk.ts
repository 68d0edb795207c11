import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readSync,
  type StatsBase,
  statSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "./failure.js";

export const OWNER_ONLY = 0o600;

/** Undefined only for a definite "no such file". */
export function ifPresent<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Never for a database that may be open: closing it would drop this process's locks on it. */
export function withFile<T>(path: string, flags: string | number, work: (fd: number) => T): T {
  const fd = openSync(path, flags, OWNER_ONLY);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncPath(path: string): void {
  withFile(path, "r", fsyncSync);
}

export function createFolder(path: string): void {
  const top = mkdirSync(path, { recursive: true, mode: 0o700 });
  if (top === undefined) return;
  for (let each = path; each !== dirname(top); each = dirname(each)) syncPath(dirname(each));
}

/** Shorter than asked only at the end of the file. */
export function readAt(fd: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readInto(fd, offset, bytes));
}

/** Returns how many bytes it filled. */
export function readInto(fd: number, offset: number, bytes: Buffer): number {
  let filled = 0;
  for (let got = -1; got !== 0 && filled < bytes.length; filled += got)
    got = readSync(fd, bytes, filled, bytes.length - filled, offset + filled);
  return filled;
}

export function writeAt(fd: number, offset: number, bytes: Uint8Array): void {
  let written = 0;
  while (written < bytes.length)
    written += writeSync(fd, bytes.subarray(written), 0, undefined, offset + written);
}

export function fingerprintAt(path: string): string {
  return fingerprintOf(statSync(path, { bigint: true }));
}

/** Tells a file from another at the same path. An inode number alone is used again at once. */
export function fingerprintOf({ ino, birthtimeMs }: StatsBase<bigint>): string {
  return `${ino}:${birthtimeMs}`;
}
