import { fstatSync, ftruncateSync } from "node:fs";
import { roomAt } from "@stillopen/source-kit/files";
import type { Connections } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import { within } from "./retry.js";
import type { Tracker } from "./tracker.js";
import { isWrittenBack, type WalIndex } from "./wal.js";

/** Where an app checkpoints, unless it has set another size. */
export const AUTOCHECKPOINT_FRAMES = 1000;
/** A WAL that is past both sizes is not being reset by the app. */
const OVERDUE = { frames: 4 * AUTOCHECKPOINT_FRAMES, bytes: 16 * 2 ** 20 };
/** On a small volume it is overdue sooner, at this share of the room that it has. */
const ROOM_SHARE = 1 / 8;
const LEAST_OVERDUE_BYTES = 2 ** 19;
/** A checkpoint that set out for all but this many frames is a recent one. */
export const RECENT_FRAMES = 100;
/** A writer this quick gets to its checkpoint and past it between two looks, and counts as quick for so long. */
const QUICK_FRAMES_PER_MS = 5;
const RACE_MS = 100;
const ROUNDS = { most: 4, untilFrames: 24 };
/** How long an app's checkpoint is waited for. */
const APP_CHECKPOINT_MS = 100;
/** How long open transactions, and then a checkpoint of the app's, are given to end. */
const PATIENCE = { forApp: { drainMs: 5, rivalMs: 5 }, overdue: { drainMs: 20, rivalMs: 200 } };
/** The most that is copied while transactions wait. */
const HELD_COPY_BYTES = 32 * 2 ** 20;
/** An app that needs a large WAL would only have to grow it again. */
const TRIM_MS = 60_000;
/** More than a frame adds to its page, or the header to the WAL. */
const FRAME_OVERHEAD_BYTES = 64;

/**
 * Keeps the WAL bounded. That is the app's job, and ours is to be out of its way at the right moment. A
 * checkpoint of ours makes one of the app's report "busy", so we run few. Every call is within a turn.
 */
export class Checkpointer {
  readonly #file: DatabaseFile;
  readonly #connections: Connections;
  readonly #tracker: Tracker;
  /** After a forced reset that an app's long transaction foiled: the size at which to try again. */
  #retryAt = { salt: "", frames: 0 };
  #trimAt = 0;
  #seen = { salt: "", frames: 0, at: 0, quickAt: Number.NEGATIVE_INFINITY };

  constructor(file: DatabaseFile, connections: Connections, tracker: Tracker) {
    this.#file = file;
    this.#connections = connections;
    this.#tracker = tracker;
  }

  get #copied(): WalIndex {
    return this.#tracker.index as WalIndex;
  }

  get #uncopied(): number {
    return (this.#file.index()?.frames ?? 0) - this.#copied.frames;
  }

  /** For a WAL that has grown. */
  async tend(): Promise<void> {
    if (this.#connections.holdsWriters) return;
    this.#trim();
    this.#noteSpeed();
    if (this.#tracker.rest()) return;
    if (this.#isOverdue) await this.#forceReset();
    else await this.#finishAppReset();
  }

  /** Brings the file up to date, and empties the WAL if the app has left. */
  async writeBack(): Promise<void> {
    const connections = this.#connections;
    if (connections.holdsWriters || this.#copied.isFromScan) return;
    if (!isWrittenBack(this.#copied)) {
      await connections.withCheckpoints((checkpoint) => checkpoint());
      await this.#catchUp();
    }
    if (!this.#tracker.rest() || !connections.isLeftToUs) return;
    connections.emptyWal(this.#copied);
    await this.#catchUp();
  }

  /**
   * A writer that never pauses tries its reset microseconds after its checkpoint, and finds our slot in
   * the way. It would then checkpoint after every commit, so we see to the few frames that follow.
   */
  async #finishAppReset(): Promise<void> {
    const [file, connections, tracker] = [this.#file, this.#connections, this.#tracker];
    const { slots } = connections;
    const found = file.index();
    if (!slots || !found?.attempted || !this.#mayForce) return;
    if (!tracker.isRacing) {
      const { attempted } = found;
      if (attempted < RECENT_FRAMES || this.#copied.frames - attempted > RECENT_FRAMES) return;
      // From here on the app's next checkpoints find nothing that they may do, and cost it no sync.
      await tracker.catchUp(false, true);
    }
    const hasEnded = (): boolean => {
      const now = file.index();
      return !!now && now.backfilled >= now.attempted;
    };
    await within(APP_CHECKPOINT_MS, () => hasEnded() || !slots.isCheckpointRunning);
    // An index that was built anew also tells of a checkpoint that never ended.
    if (!hasEnded() || slots.rest(this.#copied) || found.salt !== this.#copied.salt) return;
    await connections.withCheckpoints(async (checkpoint) => {
      // Each round leaves less to copy while the app waits.
      for (let round = 0; round < ROUNDS.most && this.#uncopied > ROUNDS.untilFrames; round++)
        await tracker.catchUp(false, true);
      await this.#resetWhileHeld(checkpoint, PATIENCE.forApp);
    });
    // The app's own long transactions are then what keeps the WAL from being reset.
    if (!slots.isResting) this.#putOffRetry();
  }

  #noteSpeed(): void {
    const { salt, frames } = this.#copied;
    const at = performance.now();
    const added = frames - (salt === this.#seen.salt ? this.#seen.frames : 0);
    const isQuick = added >= QUICK_FRAMES_PER_MS * (at - this.#seen.at);
    const quickAt = isQuick && added >= RECENT_FRAMES ? at : this.#seen.quickAt;
    this.#seen = { salt, frames, at, quickAt };
    this.#tracker.racesUntil = this.#mayForce ? quickAt + RACE_MS : 0;
    // Most of a checkpoint is the sync of the WAL. Done beside the writer, it makes up for our waits.
    if (quickAt === at) this.#file.syncWalAhead();
  }

  #putOffRetry(): void {
    this.#retryAt = { salt: this.#copied.salt, frames: this.#copied.frames * 1.25 };
  }

  get #mayForce(): boolean {
    const { frames, salt, isFromScan } = this.#copied;
    return !isFromScan && (salt !== this.#retryAt.salt || frames >= this.#retryAt.frames);
  }

  get #isOverdue(): boolean {
    return this.#mayForce && this.#isOversize(this.#copied.frames * this.#file.pageSize);
  }

  #isOversize(bytes: number): boolean {
    const { pageSize, path } = this.#file;
    if (bytes < LEAST_OVERDUE_BYTES) return false;
    if (bytes >= OVERDUE.frames * pageSize && bytes >= OVERDUE.bytes) return true;
    return bytes >= (bytes + roomAt(path).freeBytes) * ROOM_SHARE;
  }

  /** A reset leaves the WAL's file at its size, so this gives back the room of one that had grown large. */
  #trim(): void {
    const { wal, pageSize } = this.#file;
    if (!wal || performance.now() < this.#trimAt) return;
    const bytesOf = ({ frames }: WalIndex): number =>
      (frames + 1) * (pageSize + FRAME_OVERHEAD_BYTES);
    const { size } = fstatSync(wal.fd);
    if (size < 4 * bytesOf(this.#copied) || !this.#isOversize(size / 2)) return;
    this.#trimAt = performance.now() + TRIM_MS;
    if (!this.#connections.holdWriters(PATIENCE.overdue.drainMs)) return;
    try {
      // No transaction is open, so there is no frame past those that the index has.
      const index = this.#file.index();
      if (index && bytesOf(index) < size) ftruncateSync(wal.fd, bytesOf(index));
    } finally {
      this.#connections.releaseWriters();
    }
  }

  /** A reset needs a checkpoint during which nobody commits, so transactions wait for the last of it. */
  #forceReset(): Promise<void> {
    const connections = this.#connections;
    const { salt, frames } = this.#copied;
    this.#putOffRetry();
    return connections.withCheckpoints(async (checkpoint) => {
      const { backfilled } = this.#copied;
      // Writers that outrun us add more during a checkpoint than it saves.
      const isOutrun = this.#uncopied > frames / 8;
      if (!isOutrun || this.#bytesOf(frames - backfilled) > HELD_COPY_BYTES || !connections.slots)
        checkpoint();
      await this.#catchUp();
      if (this.#tracker.rest() || this.#copied.salt !== salt) return;
      await this.#resetWhileHeld(checkpoint, PATIENCE.overdue);
    });
  }

  async #resetWhileHeld(
    checkpoint: () => void,
    { drainMs, rivalMs }: typeof PATIENCE.overdue,
  ): Promise<void> {
    const connections = this.#connections;
    if (!connections.holdWriters(drainMs)) return;
    try {
      if (this.#bytesOf(this.#uncopied) > HELD_COPY_BYTES) return;
      this.#file.syncWalAhead();
      const copied = await this.#catchUp();
      if (this.#bytesOf(copied.frames - copied.backfilled) > 2 * HELD_COPY_BYTES) return;
      connections.slots?.admitCheckpoint(copied);
      // The last writer may be running a checkpoint of its own.
      await within(rivalMs, () => {
        checkpoint();
        // A writer that started before the other slots are free would fail to reset the WAL.
        connections.slots?.closeGate();
        if (connections.slots?.rest(copied)) return true;
        connections.slots?.admitCheckpoint(copied);
        return this.#file.index()?.header !== copied.header;
      });
    } finally {
      connections.releaseWriters();
    }
  }

  #bytesOf(frames: number): number {
    return frames * this.#file.pageSize;
  }

  async #catchUp(): Promise<WalIndex> {
    await this.#tracker.catchUp(false);
    return this.#copied;
  }
}
