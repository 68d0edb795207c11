import { fstatSync, ftruncateSync } from "node:fs";
import { roomAt } from "@stillopen/source-kit/files";
import type { Connections } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import { allEnded, within } from "./retry.js";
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
/** A quick writer's WAL is reset at this size. Each reset holds it up, and each checkpoint that it is spared makes up for that. */
const RACE_FRAMES = 3 * AUTOCHECKPOINT_FRAMES;
/** A quick writer's WAL is synced after so many frames. One that syncs by itself is slowed by more. */
const SYNC_AHEAD_FRAMES = AUTOCHECKPOINT_FRAMES / 2;
const ROUNDS = { most: 4, untilFrames: 24 };
/** How long an app's checkpoint is waited for. */
const APP_CHECKPOINT_MS = { toBegin: 2, toEnd: 100 };
/** How long open transactions are given to end, and then a checkpoint of the app's. */
const DRAIN_MS = 20;
const RIVAL_MS = { usual: 20, overdue: 200 };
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
  #unsyncedFrames = 0;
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
    if (this.#tracker.rest() || !this.#mayForce) return;
    const { frames } = this.#copied;
    if (this.#isOversize(this.#bytesOf(frames))) await this.#forceReset(RIVAL_MS.overdue);
    else if (!this.#tracker.isRacing) await this.#finishAppReset();
    else if (frames >= RACE_FRAMES) await this.#forceReset(RIVAL_MS.usual);
  }

  /** For a look that found no commit. The app may be waiting for our slot, in a checkpoint of its own. */
  notePause(): void {
    this.#tracker.racesUntil = 0;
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
    const [connections, found] = [this.#connections, this.#file.index()];
    const { slots } = connections;
    if (!slots || !found || found.attempted < RECENT_FRAMES) return;
    if (this.#copied.frames - found.attempted > RECENT_FRAMES) return;
    // From here on the app's next checkpoints find nothing that they may do, and cost it no sync.
    await this.#tracker.catchUp(false, true);
    if (!(await this.#awaitAppCheckpoint())) return;
    if (slots.rest(this.#copied) || found.salt !== this.#copied.salt) return;
    await connections.withCheckpoints(async (checkpoint) => {
      await this.#closeIn();
      await this.#resetWhileHeld(checkpoint, RIVAL_MS.usual);
    });
    this.#putOffIfFoiled();
  }

  /** False if it has not ended. An index that was built anew also tells of one that never did. */
  async #awaitAppCheckpoint(): Promise<boolean> {
    const hasEnded = (): boolean => {
      const now = this.#file.index();
      return !!now && now.backfilled >= now.attempted;
    };
    const { slots } = this.#connections;
    await within(APP_CHECKPOINT_MS.toEnd, () => hasEnded() || !slots?.isCheckpointRunning);
    return hasEnded();
  }

  /**
   * Leaves little to do while the app waits. SQLite syncs the file only after a checkpoint that has reached the
   * WAL's end, so the last one would have to sync what the others wrote.
   */
  async #closeIn(): Promise<void> {
    await this.#whileCopying(this.#file.sync());
    for (let round = 0; round < ROUNDS.most && this.#uncopied > ROUNDS.untilFrames; round++)
      await this.#tracker.catchUp(false, true);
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
    if (this.#tracker.isRacing) this.#unsyncedFrames += added;
    if (this.#unsyncedFrames < SYNC_AHEAD_FRAMES) return;
    this.#unsyncedFrames = 0;
    this.#file.syncWalAhead();
  }

  /** The app's own long transactions are then what keeps the WAL from being reset. */
  #putOffIfFoiled(): void {
    if (this.#connections.slots?.isResting) return;
    this.#retryAt = { salt: this.#copied.salt, frames: this.#copied.frames * 1.25 };
  }

  get #mayForce(): boolean {
    const { frames, salt, isFromScan } = this.#copied;
    return !isFromScan && (salt !== this.#retryAt.salt || frames >= this.#retryAt.frames);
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
    if (!this.#connections.holdWriters(DRAIN_MS)) return;
    try {
      // No transaction is open, so there is no frame past those that the index has.
      const index = this.#file.index();
      if (index && bytesOf(index) < size) ftruncateSync(wal.fd, bytesOf(index));
    } finally {
      this.#connections.releaseWriters();
    }
  }

  /** A reset needs a checkpoint during which nobody commits, so transactions wait for the last of it. */
  async #forceReset(rivalMs: number): Promise<void> {
    const [connections, tracker] = [this.#connections, this.#tracker];
    const { salt, frames, backfilled } = this.#copied;
    await connections.withCheckpoints(async (checkpoint) => {
      // Writers that outrun us add more during a checkpoint than it saves.
      const isOutrun = !tracker.isRacing && this.#uncopied > frames / 8;
      const isLong = this.#bytesOf(frames - backfilled) > HELD_COPY_BYTES;
      if (!isOutrun || isLong || !connections.slots) await this.#writeMostBack(checkpoint);
      await this.#catchUp();
      if (tracker.rest() || this.#copied.salt !== salt) return;
      if (!isOutrun) await this.#closeIn();
      await this.#resetWhileHeld(checkpoint, rivalMs);
    });
    if (this.#copied.salt === salt) this.#putOffIfFoiled();
  }

  /** A quick writer tries a checkpoint after each commit, so it mostly runs this one before we can. */
  async #writeMostBack(checkpoint: () => void): Promise<void> {
    const { attempted } = this.#copied;
    const hasBegun = (): boolean => (this.#file.index()?.attempted ?? 0) > attempted;
    if (!this.#tracker.admitCheckpoint() || !(await within(APP_CHECKPOINT_MS.toBegin, hasBegun)))
      checkpoint();
    await this.#whileCopying(this.#awaitAppCheckpoint());
  }

  #whileCopying(work: Promise<unknown>): Promise<void> {
    return allEnded([work, this.#catchUp()]);
  }

  async #resetWhileHeld(checkpoint: () => void, rivalMs: number): Promise<void> {
    const connections = this.#connections;
    if (!connections.holdWriters(DRAIN_MS)) return;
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
