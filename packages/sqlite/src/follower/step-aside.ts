import { wait } from "@stillopen/objects";
import { tryLock, unlock } from "fs-native-extensions";
import type { Checkpointed } from "./checkpoint.js";
import type { DatabaseFile } from "./database-file.js";
import { isWrittenBack } from "./wal.js";

/** Bytes of the wal-index that SQLite locks. No frame is written back while the second is shared. */
const LOCK = { checkpoint: 121, backfill: 123 };
/** Longer than the longest sleep of SQLite's busy handler. */
const ASIDE_MS = 150;
const POLL_MS = 5;

export function isCheckpointing({ indexFd }: DatabaseFile): boolean {
  // There our locks cannot be of single bytes.
  if (indexFd === undefined || process.platform === "darwin") return false;
  if (!tryLock(indexFd, LOCK.checkpoint, 1, { shared: true })) return true;
  unlock(indexFd, LOCK.checkpoint, 1);
  return false;
}

/**
 * An app's FULL, RESTART or TRUNCATE checkpoint waits for one reader slot, with the write lock held,
 * and never looks again at how old that slot's reader is. If our reader has moved into it, the app
 * waits out its whole busy timeout. So we leave every slot, and keep the frames by another lock.
 */
export async function stepAside(file: DatabaseFile, database: Checkpointed): Promise<void> {
  const { connections } = database;
  const fd = file.indexFd as number;
  const copied = await database.catchUp();
  if (isWrittenBack(copied) || !tryLock(fd, LOCK.backfill, 1, { shared: true })) return;
  try {
    connections.endReads();
    const deadline = performance.now() + ASIDE_MS;
    while (performance.now() < deadline && isCheckpointing(file)) await wait(POLL_MS);
    await database.catchUp();
  } finally {
    unlock(fd, LOCK.backfill, 1);
  }
}
