import { randomBytes } from "node:crypto";
import { closeSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { openOrCreate, writeAt } from "../files.js";

const PROBE_BYTES = 2 ** 20;

/** Throws the system's own error if the data file could not grow. Call it under the write lock. */
export function checkRoom(folder: string): void {
  const probe = join(folder, ".probe");
  const fd = openOrCreate(probe);
  try {
    // At the data file's end, to meet a limit on file size; random, so that it is not compressed.
    writeAt(fd, statSync(join(folder, "data.mdb")).size, randomBytes(PROBE_BYTES));
  } finally {
    closeSync(fd);
    rmSync(probe);
  }
}
