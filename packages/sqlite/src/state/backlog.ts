import { rmSync } from "node:fs";
import {
  backlogLimit,
  type Coordinator,
  type KeptLog,
  Ledger,
  neededAfter,
} from "@stillopen/core/internal";
import { notesOf } from "@stillopen/source-kit";
import {
  hasRoom,
  ifPresent,
  type Room,
  roomAt,
  sizeAt,
  withFile,
} from "@stillopen/source-kit/files";
import type { Layout } from "../layout.js";
import { segmentsOf, skipFrames } from "./segments.js";
import { hasRole } from "./sharing.js";

/**
 * With no repository attached, a spool this small stays. So the next backup still ships a mark or a few
 * commits, and so does a restore that replaces the database.
 */
const SPARED = { bytes: 2 ** 20, segments: 8 };

/** Measures a timeline's spool, and deletes what is not needed or has passed its limit. It needs no turn. */
export class Backlog {
  readonly timeline: string;
  readonly #layout: Layout;
  readonly #ledger: Ledger;
  /** How far the last measurement had to look, which is where the next mostly goes on. */
  #last = { segment: -1, position: -1, offset: 0 };

  constructor(layout: Layout, timeline: string) {
    this.timeline = timeline;
    this.#layout = layout;
    this.#ledger = new Ledger(notesOf(layout, timeline));
  }

  measure(): KeptLog {
    return this.#logOf(segmentsOf(this.#layout, this.timeline), roomAt(this.#layout.folder), 0);
  }

  /** The lowest limit that any attachment has, or would have by default. */
  async lowestLimit(): Promise<number> {
    const { start, freeBytes, bytesAfter } = this.measure();
    const byDefault = backlogLimit(undefined, bytesAfter(start), freeBytes);
    return Math.min(byDefault, ...(await this.#ledger.backlogLimits()).values());
  }

  /**
   * Deletes the segments that nobody may keep, once `comingBytes` are added. The last one stays.
   * Returns whether any repository or running backup still needs the log.
   */
  async retire(
    coordinator: Coordinator,
    comingBytes = 0,
    room: Room = roomAt(this.#layout.folder),
  ): Promise<boolean> {
    // In this order: a backup takes its lease before it starts, and pins before it lets go.
    const segments = segmentsOf(this.#layout, this.timeline);
    const backupIsRunning = (await coordinator.holders()).some(hasRole("backup"));
    const log = this.#logOf(segments, room, comingBytes);
    const needed = await neededAfter(this.#ledger, log, backupIsRunning);
    // Whatever limit was given, the app's disk comes first.
    const isKept = Number.isFinite(needed) && hasRoom(room, comingBytes, log.bytesAfter(needed));
    if (!isKept && (await this.#isSpared(segments, log.bytesAfter(log.start), room))) return false;
    for (const [index, segment] of segments.entries()) {
      const next = segments[index + 1];
      if (next === undefined || (isKept && next > needed)) break;
      rmSync(this.#layout.segment(this.timeline, segment), { force: true });
    }
    return isKept;
  }

  /** False while there is only the last segment, which stays. */
  get mayRetire(): boolean {
    return segmentsOf(this.#layout, this.timeline).length > 1;
  }

  async #isSpared(segments: readonly number[], bytes: number, room: Room): Promise<boolean> {
    const isSmall = segments.length <= SPARED.segments && bytes <= SPARED.bytes;
    return isSmall && room.freeBytes >= room.marginBytes && (await this.#ledger.pins()).size === 0;
  }

  #logOf(segments: readonly number[], room: Room, comingBytes: number): KeptLog {
    const sizes = segments.map((each) => sizeAt(this.#layout.segment(this.timeline, each)));
    return {
      start: segments[0] ?? 0,
      freeBytes: Math.max(room.freeBytes - comingBytes, 0),
      bytesAfter: (position) => {
        const index = segments.findLastIndex((each) => each <= position);
        const bytes = sizes.slice(Math.max(index, 0)).reduce((sum, each) => sum + each, 0);
        const before = index < 0 ? 0 : this.#offsetAfter(segments[index] as number, position);
        return bytes - Math.min(before, sizes[index] ?? 0) + comingBytes;
      },
    };
  }

  #offsetAfter(segment: number, position: number): number {
    if (position === segment) return 0;
    const last = this.#last;
    const from = last.segment === segment && last.position <= position ? last.offset : 0;
    const path = this.#layout.segment(this.timeline, segment);
    const offset = ifPresent(() => withFile(path, "r", (fd) => skipFrames(fd, from, position)));
    this.#last = { segment, position, offset: offset ?? 0 };
    return this.#last.offset;
  }
}
