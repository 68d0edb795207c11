import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  lstatSync,
  readlinkSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { createFile, ifPresent } from "@stillopen/driver-local/internal";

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

export function isWritable(path: string | Buffer): boolean {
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

/** Where an absolute path leads, through any links. What it leads to need not exist yet. */
export function realPathOf(path: string): string {
  const real = ifPresent(() => realpathSync(path));
  if (real !== undefined) return real;
  const folder = realPathOf(dirname(path));
  const isLink = ifPresent(() => lstatSync(path)) !== undefined;
  return isLink ? realPathOf(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}
