// LMDB shows that a process is alive by two POSIX locks on its lock file. A process loses those when it
// closes any descriptor of that file, as `fs.cp` of a store's folder does. Others would then take its
// readers for dead, and write over the pages that they read.
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { RootDatabase } from "lmdb";
import { tryLock, unlock } from "../native.js";
import { beginRead } from "./database.js";

const SHARED = { shared: true };

/**
 * Swaps them for locks that belong to one descriptor, which only Linux has. Call it under the write
 * lock: nobody looks for dead readers without that. Returns what to call just before LMDB is closed.
 */
export function makeLocksLast(folder: string, root: RootDatabase): () => void {
  if (process.platform !== "linux") return () => {};
  // LMDB locks the byte at the process's id at its first read, and could not once we have it.
  beginRead(root).done();
  root.resetReadTxn();
  const path = join(folder, "lock.mdb");
  const fd = openSync(path, "r");
  // The first byte says that the file is in use.
  tryLock(fd, 0, 1, SHARED);
  closeSync(openSync(path, "r"));
  tryLock(fd, process.pid, 1, SHARED);
  return () => {
    // A child that is being spawned shares the descriptor for a moment, and so the locks.
    unlock(fd);
    closeSync(fd);
  };
}
