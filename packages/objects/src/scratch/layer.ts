import {
  BlockCursor,
  ByteWriter,
  type KeyRange,
  type Page,
  rangeHolds,
  type ScanRequest,
  type StorageWrite,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import { mergeEntries } from "../runs/entries.js";

/** Records that can be read by key and by range. */
export interface Readable {
  get(key: Uint8Array): Promise<Uint8Array | undefined>;
  scan(request: ScanRequest): Promise<Page>;
}

// A deletion has to show through a lookup, so it is stored as a value: one byte says which it is.
const DELETED = Buffer.of(0);
const PRESENT = Buffer.of(1);

export function flagged({ key, value }: StorageWrite): StoredRecord {
  return { key, value: value ? Buffer.concat([PRESENT, value]) : DELETED };
}

/** As `flagged`, for a block, which it cuts into smaller ones. Each is good until the next. */
export function* flaggedBlocks(block: Uint8Array, pieceBytes: number): Generator<Uint8Array> {
  const piece = new ByteWriter(2 * pieceBytes);
  for (const cursor = new BlockCursor(block, "A block"); cursor.next(); ) {
    const { key, value } = cursor;
    piece.bytes(key);
    // A value's length is stored plus one.
    piece.varint(2 + (value?.length ?? 0));
    piece.raw(value ? PRESENT : DELETED);
    if (value) piece.raw(value);
    if (piece.length < pieceBytes && cursor.end < block.length) continue;
    yield piece.finish();
    piece.length = 0;
  }
}

export function unflagged({ key, value }: StorageWrite): StorageWrite {
  return { key, value: value?.[0] === DELETED[0] ? undefined : value?.subarray(1) };
}

/** Writes that lie over other records. It never changes. */
export class Layer {
  readonly isEmpty: boolean;
  readonly #writes: Readable;

  /** `writes` gives each of them `flagged`. */
  constructor(writes: Readable, isEmpty = false) {
    this.#writes = writes;
    this.isEmpty = isEmpty;
  }

  /** Whether it puts or deletes this record. */
  async has(key: Uint8Array): Promise<boolean> {
    return (await this.#writes.get(key)) !== undefined;
  }

  /** The records below, as these writes leave them. */
  over(below: Readable): Readable {
    return {
      get: async (key) => {
        const value = await this.#writes.get(key);
        return value ? unflagged({ key, value }).value : below.get(key);
      },
      scan: async (request) => {
        for (let rest = request; ; ) {
          const { records, left } = await this.mend(rest, await below.scan(rest));
          if (records.length > 0 || !left) {
            const more = left !== undefined || records.length > request.maxRecords;
            return { records: records.slice(0, request.maxRecords), more };
          }
          rest = { ...request, ...left };
        }
      },
    };
  }

  /** The same keys, each with this layer's write in place of its own where there is one. */
  async overrule(writes: readonly StorageWrite[]): Promise<readonly StorageWrite[]> {
    if (this.isEmpty) return writes;
    const result: StorageWrite[] = [];
    for (const write of writes) {
      const value = await this.#writes.get(write.key);
      result.push(value ? unflagged({ key: write.key, value }) : write);
    }
    return result;
  }

  /** Lays the writes over one page. `left` is the part of the range that the result does not cover. */
  async mend(
    request: ScanRequest,
    below: Page,
  ): Promise<{ records: StoredRecord[]; left: KeyRange | undefined }> {
    const { reverse = false } = request;
    const spanOf = ({ records, more }: Page): KeyRange | undefined => {
      const last = more ? records.at(-1)?.key : undefined;
      return (
        last &&
        (reverse
          ? { start: last, end: request.end }
          : { start: request.start, end: successorOf(last) })
      );
    };
    const top = await this.#writes.scan({ ...request, ...spanOf(below) });
    const span = spanOf(top) ?? spanOf(below);
    const ascending = <T>(items: readonly T[]): readonly T[] =>
      reverse ? items.toReversed() : items;
    const under = below.records.filter(({ key }) => !span || rangeHolds(span, key));
    const merged = mergeEntries(ascending(top.records.map(unflagged)), ascending(under));
    return {
      records: ascending(merged).filter(
        (entry): entry is StoredRecord => entry.value !== undefined,
      ),
      left:
        span &&
        (reverse
          ? { start: request.start, end: span.start }
          : { start: span.end, end: request.end }),
    };
  }
}
