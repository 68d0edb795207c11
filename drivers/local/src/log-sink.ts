import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import {
  type AppendingLogSink,
  type LogSpace,
  NO_BYTES,
  type Segment,
} from "@stillopen/core/internal";
import { diskError, onDisk } from "./disk-error.js";
import { openIfPresent, syncData, writeAt } from "./files.js";
import { fillReserve, freeBytesAt } from "./reserve.js";
import { SegmentRegistry } from "./segment-registry.js";

interface OpenSegment {
  readonly base: number;
  reader?: number | undefined;
  writer?: number;
  /** Writes so far, and how many of them a sync has covered. */
  writes: number;
  synced: number;
  syncing: number;
}

const scratch = Buffer.allocUnsafe(64 * 1024);

export function measureLog(folder: string, segments: readonly Segment[]): Promise<LogSpace> {
  const registry = new SegmentRegistry(folder);
  return onDisk(folder, () => ({
    freeBytes: freeBytesAt(folder),
    sizes: segments.map(
      (each) => statSync(registry.pathOf(each), { throwIfNoEntry: false })?.size ?? 0,
    ),
  }));
}

/**
 * Segments as files. Reads and writes are synchronous: from the page cache they take microseconds,
 * far less than a trip to the thread pool, and they keep a turn within one tick.
 */
export class FileLogSink implements AppendingLogSink {
  readonly kind = "appending";
  readonly #folder: string;
  readonly #registry: SegmentRegistry;
  readonly #open = new Map<string, OpenSegment>();

  constructor(folder: string) {
    this.#folder = folder;
    this.#registry = new SegmentRegistry(folder);
  }

  async list(): Promise<readonly Segment[]> {
    try {
      return this.#registry.list();
    } catch (error) {
      throw diskError(error, this.#folder);
    }
  }

  create(base: number, log: string): Promise<Segment> {
    return onDisk(this.#folder, () => this.#registry.create(base, log));
  }

  async write(segment: Segment, offset: number, bytes: Uint8Array): Promise<void> {
    try {
      const open = this.#stateOf(segment);
      if (open.writer === undefined) {
        open.writer = openSync(this.#registry.pathOf(segment), "r+");
        fillReserve(this.#folder);
      }
      open.writes++;
      writeAt(open.writer, offset, bytes);
    } catch (error) {
      throw diskError(error, this.#registry.pathOf(segment));
    }
  }

  async sync(segment: Segment): Promise<void> {
    const open = this.#open.get(segment.name);
    if (open?.writer === undefined) return;
    const { writes } = open;
    open.syncing++;
    try {
      await syncData(open.writer);
      open.synced = Math.max(open.synced, writes);
    } catch (error) {
      throw diskError(error, this.#registry.pathOf(segment));
    } finally {
      open.syncing--;
    }
  }

  async read(segment: Segment, offset: number, length: number): Promise<Uint8Array | undefined> {
    try {
      const open = this.#stateOf(segment);
      open.reader ??= openIfPresent(this.#registry.pathOf(segment), "r");
      if (open.reader === undefined) return undefined;
      if (length <= scratch.length) {
        const size = readSync(open.reader, scratch, 0, length, offset);
        return size === 0 ? NO_BYTES : Buffer.from(scratch.subarray(0, size));
      }
      // The length may come from a damaged header.
      const left = Math.max(fstatSync(open.reader).size - offset, 0);
      const bytes = Buffer.allocUnsafe(Math.min(length, left));
      return bytes.subarray(0, readSync(open.reader, bytes, 0, bytes.length, offset));
    } catch (error) {
      throw diskError(error, this.#registry.pathOf(segment));
    }
  }

  isUnchanged(
    listing: readonly Segment[],
    ends: readonly { segment: Segment; offset: number }[],
  ): boolean {
    try {
      for (const { segment, offset } of ends) {
        const fd = this.#open.get(segment.name)?.reader;
        if (fd === undefined || readSync(fd, scratch, 0, 1, offset) > 0) return false;
      }
      return this.#registry.list() === listing;
    } catch {
      // The read that follows meets the same trouble, and reports it.
      return false;
    }
  }

  retire(base: number): Promise<void> {
    return onDisk(this.#folder, async () => {
      await this.#registry.retire(base);
      this.#closeFiles((open) => open.base < base && open.syncing === 0);
    });
  }

  close(): Promise<void> {
    return onDisk(this.#folder, () => {
      this.#closeFiles(() => true);
      this.#registry.close();
    });
  }

  #stateOf({ name, base }: Segment): OpenSegment {
    const known = this.#open.get(name);
    if (known) return known;
    // Readers move forward, so older files are done with, unless they still owe a sync.
    this.#closeFiles((old) => old.base < base && old.synced === old.writes && old.syncing === 0);
    const open = { base, writes: 0, synced: 0, syncing: 0 };
    this.#open.set(name, open);
    return open;
  }

  #closeFiles(wanted: (open: OpenSegment) => boolean): void {
    for (const [name, open] of this.#open) {
      if (!wanted(open)) continue;
      this.#open.delete(name);
      for (const fd of [open.reader, open.writer]) if (fd !== undefined) closeSync(fd);
    }
  }
}
