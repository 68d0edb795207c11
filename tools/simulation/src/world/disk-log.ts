import {
  type AppendingLogSink,
  type LogSpace,
  NO_BYTES,
  type Segment,
} from "@stillopen/core/internal";
import { kernel } from "../kernel.js";
import { diskError, diskFull, type Volume } from "./volume.js";

/** Between a write and its sync is where a power cut tells most. */
const DOUBTFUL_WEIGHT = 4;

interface Write {
  readonly handle: object;
  readonly offset: number;
  readonly bytes: Uint8Array;
  /** A failed sync leaves it readable and marked clean, so that no later sync writes it. */
  dropped: boolean;
}

interface File {
  readonly segment: Segment;
  /** What reads see. */
  cached: Uint8Array;
  /** What a power cut is sure to spare. */
  stored: Uint8Array;
  unsynced: Write[];
  /** Handles whose next sync reports that a write of theirs was dropped, as Linux has it. */
  readonly owedError: Set<object>;
}

/** Segment files behind a page cache. */
export class DiskLog {
  readonly #disk: Volume;
  readonly #files = new Map<string, File>();
  /** The same array for as long as nothing changes, like the local driver's. */
  #listing: readonly Segment[] = [];
  #created = 0;

  constructor(disk: Volume) {
    this.#disk = disk;
  }

  open(): AppendingLogSink {
    const [disk, handle] = [this.#disk, {}];
    // A file that is open outlives its name, but a driver need not keep it open.
    const opened = kernel.random.chance(0.5) ? new Map<string, File>() : undefined;
    const fileOf = ({ name }: Segment): File | undefined => {
      const file = opened?.get(name) ?? this.#files.get(name);
      if (file) opened?.set(name, file);
      return file;
    };
    return {
      kind: "appending",
      list: () => disk.quick({ verb: "list", name: "segments", effect: () => this.#listing }),
      create: (base, log) =>
        disk.call({ verb: "create", name: log, writes: true, effect: () => this.#add(base, log) }),
      write(segment, offset, bytes) {
        const effect = (): void => write(disk, fileOf(segment), handle, offset, bytes);
        const name = `${segment.name}@${offset}`;
        return disk.quick({ verb: "write", name, writes: true, bytes, effect }, DOUBTFUL_WEIGHT);
      },
      sync(segment) {
        const file = fileOf(segment);
        const covered = file?.unsynced.filter((each) => each.handle === handle) ?? [];
        const effect = (): void => file && sync(disk, file, handle, covered);
        return disk.slow({ verb: "sync", name: segment.name, effect }, DOUBTFUL_WEIGHT);
      },
      read(segment, offset, length) {
        const effect = (): Uint8Array | undefined => {
          const part = fileOf(segment)?.cached.subarray(offset, offset + length);
          return part && (part.length > 0 ? Buffer.from(part) : NO_BYTES);
        };
        return disk.quick({ verb: "read", name: segment.name, effect });
      },
      ...(kernel.random.chance(0.7) && {
        readOn: (listing, ends) => {
          if (listing !== this.#listing || kernel.random.chance(0.05)) return undefined;
          const tails = ends.map(({ segment, offset }) => fileOf(segment)?.cached.subarray(offset));
          return tails.every((tail) => tail !== undefined)
            ? tails.map((tail) => Buffer.from(tail))
            : undefined;
        },
      }),
      retire: async (base) => {
        for (const { name } of this.#listing.filter((each) => each.base < base))
          await disk.quick({ verb: "retire", name, writes: true, effect: () => this.#drop(name) });
      },
      async close() {},
    };
  }

  measure(segments: readonly Segment[]): LogSpace {
    const sizeOf = ({ name }: Segment): number => this.#files.get(name)?.cached.length ?? 0;
    const used = this.#listing.reduce((sum, segment) => sum + sizeOf(segment), 0);
    const freeBytes = Math.max(this.#disk.nemesis.logRoomBytes - used, 0);
    return { freeBytes, sizes: segments.map(sizeOf) };
  }

  hasUnsynced(): boolean {
    return [...this.#files.values()].some(({ cached, stored }) => Buffer.compare(cached, stored));
  }

  /** Each write that was not synced is kept, lost, torn, or left as zeros, whatever its order. */
  cutPower(): void {
    const { random } = kernel;
    for (const file of this.#files.values()) {
      for (const { offset, bytes } of file.unsynced) {
        const kept = random.pick([0, 0, random.integer(0, bytes.length), bytes.length]);
        if (kept > 0) file.stored = overlaid(file.stored, offset, bytes.subarray(0, kept));
        if (random.chance(0.2))
          file.stored = overlaid(file.stored, offset + bytes.length, NO_BYTES);
      }
      file.cached = file.stored;
      file.unsynced = [];
    }
  }

  #add(base: number, log: string): Segment {
    const segment = { name: `${base}-${log}-${++this.#created}`, base, log };
    const file = { segment, cached: NO_BYTES, stored: NO_BYTES, unsynced: [] };
    this.#files.set(segment.name, { ...file, owedError: new Set() });
    this.#listing = [...this.#listing, segment].sort((a, b) => a.base - b.base);
    return segment;
  }

  #drop(name: string): void {
    this.#files.delete(name);
    this.#listing = this.#listing.filter((each) => each.name !== name);
  }
}

function write(
  disk: Volume,
  file: File | undefined,
  handle: object,
  offset: number,
  given: Uint8Array,
): void {
  if (!file) throw diskError();
  const full = offset + given.length > file.cached.length && disk.isFull();
  const bytes = Buffer.from(full ? given.subarray(0, kernel.random.next() * given.length) : given);
  file.cached = overlaid(file.cached, offset, bytes);
  file.unsynced.push({ handle, offset, bytes, dropped: false });
  if (full) throw diskFull();
}

function sync(disk: Volume, file: File, handle: object, covered: readonly Write[]): void {
  if (disk.nemesis.strikes("failed sync", kernel.current)) {
    file.owedError.add(handle);
    for (const each of file.unsynced) {
      if (!each.dropped) file.owedError.add(each.handle);
      each.dropped = true;
    }
  }
  if (file.owedError.delete(handle)) throw diskError();
  const synced = covered.filter(({ dropped }) => !dropped);
  for (const { offset, bytes } of synced) file.stored = overlaid(file.stored, offset, bytes);
  file.unsynced = file.unsynced.filter((each) => !synced.includes(each));
}

function overlaid(image: Uint8Array, offset: number, bytes: Uint8Array): Uint8Array {
  const result = Buffer.concat([image], Math.max(image.length, offset + bytes.length));
  result.set(bytes, offset);
  return result;
}
