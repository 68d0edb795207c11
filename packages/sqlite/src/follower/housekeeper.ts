import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Coordinator } from "@stillopen/core";
import { RESTORE_LEASE } from "@stillopen/source-kit";
import { hasRoom, noRoom, type Room, roomAt, sizeAt } from "@stillopen/source-kit/files";
import { isDiskFull } from "../failure.js";
import { COPY_PREFIX, type Layout } from "../layout.js";
import { Backlog } from "../state/backlog.js";
import { Chronicle } from "../state/chronicle.js";
import { fillReserve, isShortOfRoom, releaseReserve } from "../state/reserve.js";

/** Others fill the volume too, and limits change, so room is checked by time as well as by growth. */
const CHECK_MS = { usual: 5000, withNothingToFree: 60_000 };
const LITTLE_BYTES = 64 * 2 ** 10;
const NO_ROOM: Room = { freeBytes: 0, marginBytes: Number.POSITIVE_INFINITY };

/** Keeps the state folder from filling the app's disk, whatever the parent does. Every call is within a turn. */
export class Housekeeper {
  readonly #layout: Layout;
  readonly #coordinator: Coordinator;
  #backlog: Backlog | undefined;
  #checked = { at: Number.NEGATIVE_INFINITY, segment: -1, segmentBytes: 0 };
  #hasGrown = false;
  #hasBacklog = true;
  /** A write has failed for want of space. Under a quota, nothing else shows that. */
  #foundFull = false;

  constructor(layout: Layout, coordinator: Coordinator) {
    this.#layout = layout;
    this.#coordinator = coordinator;
  }

  get dueAt(): number {
    const everyMs =
      this.#hasGrown || this.#hasBacklog ? CHECK_MS.usual : CHECK_MS.withNothingToFree;
    return this.#checked.at + everyMs;
  }

  get isDue(): boolean {
    return performance.now() >= this.dueAt;
  }

  /** Whether so many more bytes may be spooled. It may give up a backlog for them. */
  async admits(chronicle: Chronicle, bytes: number): Promise<boolean> {
    this.#hasGrown = true;
    const { segment, segmentBytes } = this.#checked;
    const grownBytes = chronicle.segmentBytes - segmentBytes + bytes;
    const isLittle = chronicle.segment === segment && grownBytes < chronicle.segmentLimit / 2;
    if (isLittle && !this.isDue) return true;
    const isNeeded = await this.#check(chronicle, bytes);
    if (!isNeeded && bytes > chronicle.segmentLimit) return false;
    return hasRoom(roomAt(this.#layout.folder), bytes);
  }

  /** For the end of a turn. */
  async tend(chronicle: Chronicle): Promise<void> {
    if (this.isDue || chronicle.segment !== this.#checked.segment) await this.#check(chronicle, 0);
  }

  noteFailure(error: unknown): void {
    this.#foundFull ||= isDiskFull(error);
  }

  /** For the start of a turn: after a failure for want of space, frees ours or fails again at once. */
  async recover(): Promise<void> {
    if (!this.#foundFull) return;
    await this.relieve(isShortOfRoom(this.#layout) ? undefined : NO_ROOM);
    // Going on would read the whole database again and again, while its WAL grows.
    if (roomAt(this.#layout.folder).freeBytes < sizeAt(this.#layout.state))
      throw noRoom(this.#layout.folder);
    this.#foundFull = false;
  }

  /** Frees what may be freed. It needs no room for that, and does not open the database. */
  async relieve(room?: Room): Promise<void> {
    releaseReserve(this.#layout);
    const chronicle = Chronicle.read(this.#layout, undefined);
    if (chronicle) await this.#check(chronicle, 0, room);
  }

  /** Returns whether anyone still needs the log. */
  async #check(chronicle: Chronicle, comingBytes: number, room?: Room): Promise<boolean> {
    const { timeline } = chronicle.identity;
    if (this.#backlog?.timeline !== timeline) this.#backlog = new Backlog(this.#layout, timeline);
    const backlog = this.#backlog;
    await this.#removeLeftovers();
    if (isShortOfRoom(this.#layout)) releaseReserve(this.#layout);

    // The spool is freed a segment at a time, so segments have to be small beside the limit.
    chronicle.limitSegments((await backlog.lowestLimit()) / 4);
    let isNeeded = await backlog.retire(this.#coordinator, comingBytes, room);
    if (chronicle.isSegmentFull) {
      saveWithoutRoom(chronicle, isNeeded);
      isNeeded = await backlog.retire(this.#coordinator, comingBytes, room);
    }
    try {
      if (!room) fillReserve(this.#layout);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    }
    const { segment, segmentBytes } = chronicle;
    this.#checked = { at: performance.now(), segment, segmentBytes };
    this.#hasGrown = comingBytes > 0;
    const kept = backlog.measure();
    this.#hasBacklog = kept.start < segment || kept.bytesAfter(kept.start) >= LITTLE_BYTES;
    return isNeeded;
  }

  /** What a killed backup or restore left can be as large as the database. */
  async #removeLeftovers(): Promise<void> {
    const { folder, restoring } = this.#layout;
    const names = readdirSync(folder);
    const held = new Set((await this.#coordinator.holders()).map(({ name }) => name));
    for (const name of names) {
      const path = join(folder, name);
      const isLeft = name.startsWith(COPY_PREFIX)
        ? !held.has(name.slice(COPY_PREFIX.length))
        : path === restoring && !held.has(RESTORE_LEASE);
      if (isLeft) rmSync(path, { recursive: true, force: true });
    }
  }
}

/** The last segment may be all that there is to free. What it tells of the pages is in memory by now. */
function saveWithoutRoom(chronicle: Chronicle, isNeeded: boolean): void {
  try {
    chronicle.save();
  } catch (error) {
    if (isNeeded || !isDiskFull(error)) throw error;
    chronicle.dropSegment();
    chronicle.save();
  }
}
