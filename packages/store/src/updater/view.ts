import {
  compareKeys,
  type DataSetState,
  damaged,
  dataSetOf,
  isStillOpenError,
  type KeyRange,
  type Point,
  rangeOfDataSet,
  type State,
  type StorageSnapshot,
  type StorageWrite,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import type { ChangeBuffer } from "./buffer.js";
import { type ChangeIndex, NO_ENTRY } from "./change-index.js";

const FIRST_PAGE_RECORDS = 16;
const PAGE_RECORDS = 4096;
const PAGE_BYTES = 2 ** 20;

/** The store at one position: a snapshot of storage, under the buffer's changes since. */
export class View {
  readonly snapshot: StorageSnapshot;
  readonly buffer: ChangeIndex;
  readonly head: Point;
  /** The buffer has the changes after this position. Past the watermark only after an overflow. */
  readonly bufferFloor: number;
  /** By the id that handles know them by. Their tallies are not kept up. */
  readonly dataSets: ReadonlyMap<number, DataSetState>;
  /** The whole catalog, where it was asked for. */
  state: State | undefined;
  users = 0;
  /** What the snapshot should hold. Undefined where an overflow lies over it. */
  readonly #stored: (() => State) | undefined;
  readonly #failed: (error: unknown) => never;

  constructor(
    snapshot: StorageSnapshot,
    buffer: ChangeBuffer,
    head: Point,
    dataSets: ReadonlyMap<number, DataSetState>,
    stored: (() => State) | undefined,
    failed: (error: unknown) => never,
  ) {
    this.#failed = failed;
    this.#stored = stored;
    this.snapshot = snapshot;
    this.buffer = buffer.changes;
    this.bufferFloor = buffer.floor;
    this.head = head;
    this.dataSets = dataSets;
  }

  /** A promise only if storage has to wait. */
  get(name: string, key: Uint8Array): Uint8Array | undefined | Promise<Uint8Array | undefined> {
    const entry = this.buffer.find(name, this.head.position);
    if (entry !== NO_ENTRY) return this.buffer.afterImageOf(entry);
    if (!this.snapshot.getNow) return this.snapshot.get(key).catch(this.#failed);
    try {
      return this.snapshot.getNow(key);
    } catch (error) {
      return this.#failed(error);
    }
  }

  /** The records of a range, a page at a time. `over` adds a transaction's own writes. */
  async *pages(
    range: KeyRange,
    reverse: boolean,
    over?: (span: KeyRange) => Iterable<StorageWrite>,
  ): AsyncGenerator<Iterable<StoredRecord>> {
    let rest = range;
    let found = 0;
    // Many scans want only their first few records.
    for (
      let maxRecords = FIRST_PAGE_RECORDS;
      ;
      maxRecords = Math.min(maxRecords * 8, PAGE_RECORDS)
    ) {
      const page = await this.snapshot
        .scan({ ...rest, reverse, maxRecords, maxBytes: PAGE_BYTES })
        .catch(this.#failed);
      found += page.records.length;
      if (!page.more) this.#checkCount(range, found);
      let span = rest;
      if (page.more) {
        const { key } = page.records.at(-1) as StoredRecord;
        const cut = reverse ? key : successorOf(key);
        const [below, above] = [
          { ...rest, end: cut },
          { ...rest, start: cut },
        ];
        [span, rest] = reverse ? [above, below] : [below, above];
      }
      const buffered = this.buffer.within(span, this.head.position, reverse);
      const committed = overlay(page.records, buffered, reverse);
      yield over ? overlay(committed, over(span), reverse) : committed;
      if (!page.more) return;
    }
  }

  release(): void {
    if (--this.users === 0) this.snapshot.release();
  }

  /** Records that storage has lost whole leave no checksum to fail. */
  #checkCount({ start, end }: KeyRange, found: number): void {
    const id = dataSetOf(start);
    const whole = rangeOfDataSet(id);
    if (compareKeys(start, whole.start) !== 0 || compareKeys(end, whole.end) !== 0) return;
    const stored = this.#stored?.().dataSets.find((each) => each.id === id);
    if (!stored || stored.count === found) return;
    const message = `Storage has ${found} records of data set ${JSON.stringify(stored.name)}, and should have ${stored.count}.`;
    this.#failed(damaged(message));
  }
}

/** For a short read whose snapshot storage may have let go of. It takes a new one the next time. */
export function againIfRetired<T>(read: () => Promise<T>): Promise<T> {
  return read().catch((error) =>
    isStillOpenError(error, "RETIRED") ? read() : Promise.reject(error),
  );
}

/** Both are in the same order. A write replaces or deletes the record with its key. */
function* overlay(
  records: Iterable<StoredRecord>,
  writes: Iterable<StorageWrite>,
  reverse: boolean,
): Generator<StoredRecord> {
  const below = records[Symbol.iterator]();
  let record = below.next();
  for (const { key, value } of writes) {
    for (; !record.done; record = below.next()) {
      const order = Buffer.compare(record.value.key, key) * (reverse ? -1 : 1);
      if (order > 0) break;
      if (order < 0) yield record.value;
    }
    if (value) yield { key, value };
  }
  for (; !record.done; record = below.next()) yield record.value;
}
