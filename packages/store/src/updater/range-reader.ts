import {
  compareKeys,
  type KeyRange,
  type Page,
  type StorageWrite,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import type { View } from "./view.js";

/** Many scans want only their first few records. */
const FIRST_PAGE_RECORDS = 16;
const PAGE_RECORDS = 4096;
const PAGE_BYTES = 2 ** 20;

export interface ScanPlan {
  readonly range: KeyRange;
  readonly reverse: boolean;
  readonly limit: number;
}

/** A transaction's own writes within a span, in the order of the scan. */
export type OwnWritesIn = (span: KeyRange) => Iterable<StorageWrite>;

/** Reads a range of a view, a page at a time. The plan's limit only sizes the pages. */
export class RangeReader {
  /** True once the last page has been given, which can be gone through after the view is released. */
  done = false;
  readonly #view: View;
  readonly #plan: ScanPlan;
  readonly #own: OwnWritesIn | undefined;
  #rest: KeyRange;
  #maxRecords: number;
  #found = 0;

  constructor(view: View, plan: ScanPlan, own?: OwnWritesIn) {
    this.#view = view;
    this.#plan = plan;
    this.#own = own;
    this.#rest = plan.range;
    const { limit } = plan;
    this.#maxRecords = limit <= 8 * FIRST_PAGE_RECORDS ? Math.max(limit, 1) : FIRST_PAGE_RECORDS;
  }

  /** A promise only if storage has to wait. */
  next(): Iterable<StoredRecord> | Promise<Iterable<StoredRecord>> {
    const { start, end } = this.#rest;
    const [{ reverse }, maxRecords] = [this.#plan, this.#maxRecords];
    this.#maxRecords = Math.min(Math.max(maxRecords * 8, FIRST_PAGE_RECORDS), PAGE_RECORDS);
    const page = this.#view.scanStorage({ start, end, reverse, maxRecords, maxBytes: PAGE_BYTES });
    return page instanceof Promise ? page.then((read) => this.#mend(read)) : this.#mend(page);
  }

  /** Lays what storage does not have yet over a page. */
  #mend({ records, more }: Page): Iterable<StoredRecord> {
    const view = this.#view;
    const { range, reverse } = this.#plan;
    let span = this.#rest;
    this.#found += records.length;
    if (more) {
      const { key } = records.at(-1) as StoredRecord;
      const cut = reverse ? key : successorOf(key);
      const below = { start: span.start, end: cut };
      const above = { start: cut, end: span.end };
      span = reverse ? above : below;
      this.#rest = reverse ? below : above;
    } else {
      view.checkCount(range, this.#found);
      this.done = true;
    }
    const committed = view.buffer.isEmpty
      ? records
      : overlay(records, view.buffer.within(span, view.head.position, reverse), reverse);
    return this.#own ? overlay(committed, this.#own(span), reverse) : committed;
  }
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
      const order = compareKeys(record.value.key, key) * (reverse ? -1 : 1);
      if (order > 0) break;
      if (order < 0) yield record.value;
    }
    if (value) yield { key, value };
  }
  for (; !record.done; record = below.next()) yield record.value;
}
