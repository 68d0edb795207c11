// A backup writes a few small notes beside a store's log before the store lets go of that log. On a
// full disk neither could happen, so the log's folder keeps a file whose space those notes can take.
import { randomBytes } from "node:crypto";
import { closeSync, fstatSync, ftruncateSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { isDiskFull } from "./disk-error.js";
import { openIfPresent, openOrCreate, writeAt } from "./files.js";

const NAME = ".reserve";
const RESERVE_BYTES = 256 * 1024;
/** A little at a time, since other writers take whatever is left over. */
const STEP_BYTES = 16 * 1024;

export function freeBytesAt(folder: string): number {
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some file systems, such as ramfs, have no size to report.
  return blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize;
}

export function fillReserve(logFolder: string): void {
  try {
    if (freeBytesAt(logFolder) < 4 * RESERVE_BYTES) return;
    const fd = openOrCreate(join(logFolder, NAME));
    try {
      const { size } = fstatSync(fd);
      // Random, so that the file system cannot compress it.
      if (size < RESERVE_BYTES) writeAt(fd, size, randomBytes(RESERVE_BYTES - size));
    } finally {
      closeSync(fd);
    }
  } catch {
    // No commit depends on it, and the next segment tries again.
  }
}

/** After a failed write: whether the disk was full, and now has a little room for another try. */
export function drawOnReserve(logFolder: string, error: unknown): boolean {
  const fd = isDiskFull(error) ? openIfPresent(join(logFolder, NAME), "r+") : undefined;
  if (fd === undefined) return false;
  try {
    const { size } = fstatSync(fd);
    ftruncateSync(fd, Math.max(size - STEP_BYTES, 0));
    return size > 0;
  } finally {
    closeSync(fd);
  }
}

export function withReserve<T>(logFolder: string, write: () => T): T {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!drawOnReserve(logFolder, error)) throw error;
    }
  }
}
