import {
  compareKeys,
  damaged,
  type Page,
  type ScanRequest,
  type StoredRecord,
} from "@stillopen/core/internal";
import type { Transaction } from "lmdb";
import {
  CHECKSUM_BYTES,
  checkedValue,
  checkKey,
  DOWNWARDS,
  LOWEST_KEY,
  type Table,
} from "./database.js";
import type { PageCheck } from "./page-check.js";

const MIN_SLAB_BYTES = 4096;
const MAX_SLAB_BYTES = 256 * 1024;

/**
 * Reads one snapshot. A record whose key is damaged is no longer where a search looks for it, but
 * the search ends next to it. So an absence counts only once the keys on both sides are checked,
 * and the pages between them.
 */
export class CheckedReader {
  readonly #records: Table;
  readonly #options: { transaction: Transaction };
  readonly #path: string;
  readonly #pages: PageCheck | undefined;
  /** The last keys found to have nothing between them. Inserts often come in order. */
  #gap: { below: Uint8Array | undefined; above: Uint8Array | undefined } | undefined;

  constructor(records: Table, transaction: Transaction, path: string, pages?: PageCheck) {
    this.#pages = pages;
    this.#records = records;
    this.#options = { transaction };
    this.#path = path;
  }

  get(key: Uint8Array): Uint8Array | undefined {
    if (this.#inGap(key)) return undefined;
    const stored = this.#records.get(key, this.#options);
    if (stored) return checkedValue(key, stored, this.#path);
    const below = this.#nearest(key, true);
    const above = this.#after(below);
    this.#pages?.check(below, above);
    this.#gap = { below, above };
    if (!this.#inGap(key)) throw this.#outOfOrder();
    return undefined;
  }

  scan(request: ScanRequest): Page {
    const records: StoredRecord[] = [];
    const allocate = slabs();
    const more = this.visit(request, (key, stored) => {
      records.push({ key, value: checkedValue(key, stored, this.#path, allocate) });
    });
    return { records, more };
  }

  /** Walks a page's records. `take` has to copy and check each. Returns whether there are more. */
  visit(request: ScanRequest, take: (key: Uint8Array, stored: Buffer) => void): boolean {
    const { start, end, reverse } = request;
    if (compareKeys(start, end) >= 0) return false;
    const next = this.#walkPage(request, take);
    this.#pages?.check(reverse ? (next ?? start) : start, reverse ? end : (next ?? end));
    return next !== undefined;
  }

  /** Returns the first key of the next page, if there is one. */
  #walkPage(
    { start, end, reverse = false, maxRecords, maxBytes }: ScanRequest,
    take: (key: Uint8Array, stored: Buffer) => void,
  ): Uint8Array | undefined {
    const from = reverse ? end : start.length > 0 ? start : LOWEST_KEY;
    const behind = this.#nearest(from, !reverse);
    // A record right at the start must also be found by the search that begins the walk.
    if (behind && !reverse && compareKeys(behind, from) === 0) this.get(from);
    let [count, bytes] = [0, 0];
    let last: Uint8Array | undefined;
    for (const { key, value } of this.#walk(from, reverse)) {
      if (last && compareKeys(last, key) !== (reverse ? 1 : -1)) throw this.#outOfOrder();
      last = key;
      if (count === 0) {
        this.#checkFirst(key, value, from, reverse);
        if (reverse && compareKeys(key, end) === 0) continue;
      }
      if (reverse ? compareKeys(key, start) < 0 : compareKeys(key, end) >= 0) {
        checkKey(key, value, this.#path);
        return undefined;
      }
      if (count >= maxRecords || bytes >= maxBytes) return key;
      count++;
      bytes += key.length + value.length - CHECKSUM_BYTES;
      take(key, value);
    }
    this.#checkEnd(from, last, reverse);
    return undefined;
  }

  /** The records from a key on, that one included. */
  #walk(start: Uint8Array, down: boolean): Iterable<{ key: Uint8Array; value: Buffer }> {
    const { transaction } = this.#options;
    return this.#records.getRange(
      down ? { start, transaction, ...DOWNWARDS } : { start, transaction },
    );
  }

  #nearest(from: Uint8Array, down: boolean): Uint8Array | undefined {
    for (const { key, value } of this.#walk(from, down)) {
      this.#checkFirst(key, value, from, down);
      return key;
    }
    this.#checkEnd(from, undefined, down);
    return undefined;
  }

  /** The next key, by steps. A damaged entry can name a sound record, so the one beyond must agree. */
  #after(below: Uint8Array | undefined): Uint8Array | undefined {
    const from = below ?? LOWEST_KEY;
    const keys: Uint8Array[] = [];
    for (const { key, value } of this.#walk(from, false)) {
      checkKey(key, value, this.#path);
      const last = keys.at(-1);
      if (last ? compareKeys(last, key) >= 0 : below && compareKeys(below, key) !== 0)
        throw this.#outOfOrder();
      if (keys.push(key) === 3) break;
    }
    if (keys.length < 3) this.#checkEnd(from, keys.at(-1), false);
    return keys[below ? 1 : 0];
  }

  /** A damaged page can end a walk as if the table ended there, so look at that end from outside. */
  #checkEnd(from: Uint8Array, last: Uint8Array | undefined, down: boolean): void {
    const { transaction } = this.#options;
    const [edge] = this.#records.getKeys({
      transaction,
      limit: 1,
      ...(down ? { start: LOWEST_KEY } : DOWNWARDS),
    });
    const reached = last
      ? edge && compareKeys(edge, last) === 0
      : !edge || compareKeys(edge, from) === (down ? 1 : -1);
    if (!reached) throw damaged(`Some records in ${this.#path} cannot be reached.`);
  }

  /** For a walk's first key. A damaged branch page sends a search to the wrong leaf. */
  #checkFirst(key: Uint8Array, stored: Buffer, from: Uint8Array, down: boolean): void {
    checkKey(key, stored, this.#path);
    if (compareKeys(key, from) === (down ? 1 : -1)) throw this.#outOfOrder();
  }

  #inGap(key: Uint8Array): boolean {
    if (!this.#gap) return false;
    const { below, above } = this.#gap;
    return (!below || compareKeys(below, key) < 0) && (!above || compareKeys(key, above) < 0);
  }

  #outOfOrder(): Error {
    return damaged(`The keys in ${this.#path} are out of order.`);
  }
}

/** Hands out parts of ever larger buffers. Each buffer costs the collector far more than a view of one. */
function slabs(): (bytes: number) => Buffer {
  let [slab, size, used] = [new ArrayBuffer(0), 0, 0];
  return (bytes) => {
    if (used + bytes > size) {
      size = Math.max(Math.min(size * 4, MAX_SLAB_BYTES), MIN_SLAB_BYTES, bytes);
      [slab, used] = [Buffer.allocUnsafeSlow(size).buffer, 0];
    }
    used += bytes;
    return Buffer.from(slab, used - bytes, bytes);
  };
}
