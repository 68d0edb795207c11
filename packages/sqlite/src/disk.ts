import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { createFile } from "@stillopen/driver-local/internal";
import { codeOf } from "./failure.js";

export { makeFolderSync as createFolder } from "@stillopen/driver-local/internal";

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
  const fd = openSync(path, flags);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** Writes a file in place of any that has the name. If that fails, it leaves nothing to take up room. */
export function withNewFile(
  path: string,
  write: (fd: number) => void,
  { sync = false } = {},
): void {
  rmSync(path, { force: true });
  const fd = createFile(path);
  try {
    write(fd);
    if (sync) fsyncSync(fd);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** 0 if there is no such file. */
export function sizeAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function isWritable(path: string): boolean {
  return visible(() => accessSync(path, constants.W_OK) ?? true) ?? false;
}

/** For what may be gone, another user's, or not on every system, such as the files of /proc. */
export function visible<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function syncPath(path: string): void {
  withFile(path, "r", fsyncSync);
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
