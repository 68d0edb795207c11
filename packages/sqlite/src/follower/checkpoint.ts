import { type Connections, pause } from "./connections.js";
import { isWrittenBack, type WalIndex } from "./wal.js";

/** About where SQLite's own checkpoints start. Writers are held up only from twice that. */
const CHECKPOINT_BYTES = 4 * 2 ** 20;
/** On a small volume they start sooner, at this share of the room that the WAL has. */
const ROOM_SHARE = 1 / 16;
const LEAST_CHECKPOINT_BYTES = 2 ** 18;
const LOCK_WAIT_MS = 100;
/** The most that is copied while writers wait. */
const HELD_COPY_BYTES = 32 * 2 ** 20;
const READER_WAIT_MS = 20;
const RIVAL_WAIT_MS = 200;

export interface Checkpointed {
  readonly connections: Connections;
  readonly pageSize: number;
  /** Copies what is new, and moves our reader up to it. */
  catchUp(): Promise<WalIndex>;
}

/** Takes the write lock, and copies the last commits. False if that would take more than a moment. */
export async function holdAtHead(database: Checkpointed, waitMs: number): Promise<boolean> {
  const { connections, pageSize } = database;
  const copied = await database.catchUp();
  if (!connections.holdWriters(waitMs)) return false;
  const { salt, frames } = connections.index();
  if ((frames - (salt === copied.salt ? copied.frames : 0)) * pageSize > HELD_COPY_BYTES) {
    connections.releaseWriters();
    return false;
  }
  await database.catchUp();
  return true;
}

/**
 * Empties the WAL of a quiet database, as the app's last close would if we did not have it open.
 * That gives its space back, and leaves nothing to corrupt a file that is put in its place.
 */
export async function emptyWal({ connections, catchUp }: Checkpointed): Promise<void> {
  if (connections.holdsWriters) return;
  connections.checkpoint();
  const finished = isWrittenBack(connections.index());
  await catchUp();
  if (finished) connections.truncateWal();
}

/**
 * Keeps the WAL bounded. Our reader trails the writers, so their own checkpoints never finish while
 * they keep writing. Once one has finished, a reader that begins lets the next writer reset the WAL.
 */
export class Checkpointer {
  /** How far the last try came that an app's reader held up. */
  #stuckAt = "";

  async run(database: Checkpointed, seen: WalIndex, freeBytes: number): Promise<void> {
    const { connections, pageSize } = database;
    const bytes = seen.frames * pageSize;
    const byRoom = Math.max((bytes + freeBytes) * ROOM_SHARE, LEAST_CHECKPOINT_BYTES);
    const startBytes = Math.min(CHECKPOINT_BYTES, byRoom);
    if (bytes < startBytes || isWrittenBack(seen) || connections.holdsWriters) return;
    let index = connections.index();
    const isDue = index.frames * pageSize >= 2 * startBytes;
    // Writers that outrun us would add more during a checkpoint than it saves.
    const isOutrun = (index.frames - seen.frames) * pageSize > startBytes / 4;
    const isShort = (index.frames - index.backfilled) * pageSize <= HELD_COPY_BYTES;
    if (!isDue || !isOutrun || !isShort) {
      connections.checkpoint();
      index = await database.catchUp();
    }
    if (!isDue || isWrittenBack(index) || index.salt !== seen.salt) return;
    if (progressOf(index) === this.#stuckAt) return;

    if (!(await holdAtHead(database, LOCK_WAIT_MS))) return;
    try {
      // The lock is most often free just while its last holder runs a checkpoint of its own.
      const patience = performance.now() + RIVAL_WAIT_MS;
      while (!connections.checkpoint() && performance.now() < patience) pause(1);
      for (const deadline = performance.now() + READER_WAIT_MS; ; pause(1)) {
        // Only a reader that begins after the checkpoint is out of the way.
        const finished = isWrittenBack(connections.index());
        index = await database.catchUp();
        if (finished || performance.now() > deadline) break;
        connections.checkpoint();
      }
      this.#stuckAt = isWrittenBack(index) ? "" : progressOf(index);
    } finally {
      connections.releaseWriters();
    }
  }
}

function progressOf({ salt, backfilled }: WalIndex): string {
  return `${salt}:${backfilled}`;
}
