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

const scratch = Buffer.allocUnsafe(256 * 1024);

function copyOfScratch(size: number): Buffer {
  if (size === 0) return NO_BYTES;
  const copy = Buffer.allocUnsafe(size);
  scratch.copy(copy, 0, 0, size);
  return copy;
}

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
      if (length <= scratch.length)
        return copyOfScratch(readSync(open.reader, scratch, 0, length, offset));
      // The length may come from a damaged header.
      const left = Math.max(fstatSync(open.reader).size - offset, 0);
      const bytes = Buffer.allocUnsafe(Math.min(length, left));
      return bytes.subarray(0, readSync(open.reader, bytes, 0, bytes.length, offset));
    } catch (error) {
      throw diskError(error, this.#registry.pathOf(segment));
    }
  }

  readOn(
    listing: readonly Segment[],
    ends: readonly { segment: Segment; offset: number }[],
  ): Uint8Array[] | undefined {
    try {
      const tails: Uint8Array[] = [];
      for (const { segment, offset } of ends) {
        const fd = this.#open.get(segment.name)?.reader;
        if (fd === undefined) return undefined;
        const size = readSync(fd, scratch, 0, scratch.length, offset);
        if (size === scratch.length) return undefined;
        tails.push(copyOfScratch(size));
      }
      return this.#registry.list() === listing ? tails : undefined;
    } catch {
      // The read that follows meets the same trouble, and reports it.
      return undefined;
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
