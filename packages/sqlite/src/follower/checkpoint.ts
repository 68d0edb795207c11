import { fstatSync, ftruncateSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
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
/** How long we keep step with an app that is checkpointing, and how long without serving others. */
const KEEP_STEP_MS = 100;
const SPIN_MS = 2;
const DRAIN_MS = 20;
/** The most that is copied while transactions wait. */
const HELD_COPY_BYTES = 32 * 2 ** 20;
const RIVAL_WAIT_MS = 200;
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

  constructor(file: DatabaseFile, connections: Connections, tracker: Tracker) {
    this.#file = file;
    this.#connections = connections;
    this.#tracker = tracker;
  }

  get #copied(): WalIndex {
    return this.#tracker.index as WalIndex;
  }

  /** For a WAL that has grown. */
  async tend(): Promise<void> {
    if (this.#connections.holdsWriters) return;
    this.#trim();
    if (this.#tracker.rest()) return;
    if (!(await this.#letAppReset()) && this.#isOverdue) await this.#forceReset();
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

  /** Once its WAL is due, an app checkpoints after every commit. One of those has to find us ready. */
  async #letAppReset(): Promise<boolean> {
    const { slots } = this.#connections;
    const deadline = performance.now() + KEEP_STEP_MS;
    for (let earlier = this.#copied.frames - AUTOCHECKPOINT_FRAMES / 10; slots; ) {
      const { attempted, frames } = this.#copied;
      if (attempted === 0 || attempted < earlier || performance.now() > deadline) break;
      const outcome = slots.restAfterCheckpoint(this.#copied, SPIN_MS);
      if (outcome === "rested") return true;
      await setImmediate();
      if (outcome === "running") continue;
      if ((await this.#catchUp()).frames === frames) break;
      earlier = frames;
    }
    return this.#tracker.rest();
  }

  get #isOverdue(): boolean {
    const { frames, salt, isFromScan } = this.#copied;
    if (salt === this.#retryAt.salt && frames < this.#retryAt.frames) return false;
    return !isFromScan && this.#isOversize(frames * this.#file.pageSize);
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
  #forceReset(): Promise<void> {
    const connections = this.#connections;
    const { salt, frames } = this.#copied;
    this.#retryAt = { salt, frames: frames * 1.25 };
    return connections.withCheckpoints(async (checkpoint) => {
      const { backfilled } = this.#copied;
      const bytesOf = (count: number): number => count * this.#file.pageSize;
      // Writers that outrun us add more during a checkpoint than it saves.
      const isOutrun = (this.#file.index()?.frames ?? frames) - frames > frames / 8;
      if (!isOutrun || bytesOf(frames - backfilled) > HELD_COPY_BYTES || !connections.slots)
        checkpoint();
      await this.#catchUp();
      if (this.#tracker.rest() || this.#copied.salt !== salt) return;
      if (!connections.holdWriters(DRAIN_MS)) return;
      try {
        if (bytesOf((this.#file.index()?.frames ?? 0) - this.#copied.frames) > HELD_COPY_BYTES)
          return;
        const copied = await this.#catchUp();
        if (bytesOf(copied.frames - copied.backfilled) > 2 * HELD_COPY_BYTES) return;
        connections.slots?.admitCheckpoint(copied);
        // The last writer may be running a checkpoint of its own.
        await within(RIVAL_WAIT_MS, () => {
          checkpoint();
          const now = this.#file.index();
          return now?.header !== copied.header || connections.slots?.rest(copied);
        });
      } finally {
        connections.releaseWriters();
      }
    });
  }

  async #catchUp(): Promise<WalIndex> {
    await this.#tracker.catchUp(false);
    return this.#copied;
  }
}
