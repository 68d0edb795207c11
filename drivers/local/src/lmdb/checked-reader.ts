import {
  checksumAfter,
  compareKeys,
  damaged,
  type Page,
  type ScanRequest,
  type StoredRecord,
} from "@stillopen/core/internal";
import { Cursor } from "./cursor.js";
import { HEADER, NODE_FLAG } from "./page.js";
import { badRecord, CHECKSUM_BYTES, RECORD_CHECKSUM_AT } from "./stored-value.js";
import type { Tree, Version } from "./version.js";

export interface ReaderOptions {
  /** False for a copy, which is held against its tallies and may still save what a damaged branch leads to. */
  readonly checksBounds: boolean;
  /** Gives values in memory that the next read uses again. */
  readonly lendsValues: boolean;
}

const KEEPING: ReaderOptions = { checksBounds: true, lendsValues: false };
const checksums = Buffer.alloc(CHECKSUM_BYTES);
let lent = Buffer.alloc(0);

/**
 * Reads one table of one version. A record whose key is damaged is no longer where a search looks for
 * it, but the search ends next to it. So an absence counts only once the keys on both sides are checked,
 * and the pages that they lie in.
 */
export class CheckedReader {
  readonly #version: Version;
  readonly #tree: Tree;
  readonly #options: ReaderOptions;

  constructor(version: Version, tree: Tree, options = KEEPING) {
    this.#version = version;
    this.#tree = tree;
    this.#options = options;
  }

  get(key: Uint8Array): Uint8Array | undefined {
    if (this.#tree.depth === 0) return undefined;
    const cursor = this.#seek(key);
    const { leaf, index } = cursor;
    if (index < leaf.count && leaf.compareAt(index, key) === 0) return this.#valueAt(cursor, key);
    if (this.#enter(cursor, key, 1) && compareKeys(this.#checkedKeyAt(cursor), key) <= 0)
      throw this.#outOfOrder();
    return undefined;
  }

  scan(request: ScanRequest): Page {
    const records: StoredRecord[] = [];
    const more = this.visit(request, (key, value) => void records.push({ key, value }));
    return { records, more };
  }

  /** Walks a page's records. Returns whether there are more. */
  visit(
    { start, end, reverse, maxRecords, maxBytes }: ScanRequest,
    take: (key: Uint8Array, value: Uint8Array) => void,
  ): boolean {
    if (this.#tree.depth === 0 || compareKeys(start, end) >= 0) return false;
    const by = reverse ? -1 : 1;
    let last = reverse ? end : start;
    const cursor = this.#seek(last);
    let count = 0;
    let bytes = 0;
    for (let isOn = this.#enter(cursor, last, by); isOn; isOn = cursor.step(by)) {
      const key = cursor.leaf.keyAt(cursor.index);
      const order = compareKeys(key, last);
      const isStart = order === 0 && count === 0 && !reverse;
      if (order !== by && !isStart) throw this.#outOfOrder();
      if (reverse ? compareKeys(key, start) < 0 : compareKeys(key, end) >= 0) {
        this.#checkedKeyAt(cursor);
        return false;
      }
      if (count >= maxRecords || bytes >= maxBytes) return true;
      const value = this.#valueAt(cursor, key);
      count++;
      bytes += key.length + value.length;
      take(key, value);
      last = key;
    }
    return false;
  }

  #seek(key: Uint8Array): Cursor {
    return new Cursor(this.#version, this.#tree, key, this.#options.checksBounds);
  }

  /**
   * After a search: checks the record just behind the key, and moves to the first one ahead of it.
   * A record right at the key counts as above it. False if there is none ahead.
   */
  #enter(cursor: Cursor, key: Uint8Array, by: 1 | -1): boolean {
    cursor.checkPages();
    if (by < 0) cursor.index--;
    if (cursor.step(by > 0 ? -1 : 1)) {
      const isBelow = compareKeys(this.#checkedKeyAt(cursor), key) < 0;
      if (isBelow !== by > 0) throw this.#outOfOrder();
    }
    return cursor.step(by);
  }

  #checkedKeyAt(cursor: Cursor): Buffer {
    const key = cursor.leaf.keyAt(cursor.index);
    this.#readChecksums(cursor);
    if (checksums.readUInt32BE() === checksumAfter(0, key)) return key;
    throw damaged(`A key in ${this.#version.path} fails its checksum.`);
  }

  #valueAt(cursor: Cursor, key: Uint8Array): Uint8Array {
    const { leaf, index } = cursor;
    const overflow = this.#readChecksums(cursor);
    const length = leaf.sizeAt(index) - CHECKSUM_BYTES;
    let value: Uint8Array;
    if (overflow) {
      value = this.#version.read(this.#roomFor(length), overflow, HEADER.bytes + CHECKSUM_BYTES);
    } else {
      value = leaf.view((leaf.valueAt(index) as number) + CHECKSUM_BYTES, length);
      if (!this.#options.lendsValues) value = copyOf(value);
    }
    const checksum = checksumAfter(checksumAfter(0, key), value);
    if (checksum === checksums.readUInt32BE(RECORD_CHECKSUM_AT)) return value;
    throw badRecord(this.#version.path);
  }

  /** Into `checksums`. Returns the value's first overflow page, or 0 if it lies in the leaf. */
  #readChecksums({ leaf, index }: Cursor): number {
    const start = leaf.valueAt(index);
    if (start === undefined || leaf.sizeAt(index) < CHECKSUM_BYTES)
      throw badRecord(this.#version.path);
    if (leaf.flagsAt(index) & NODE_FLAG.overflow) {
      const { first } = this.#version.overflowOf(leaf, index);
      this.#version.read(checksums, first, HEADER.bytes);
      return first;
    }
    for (let at = 0; at < CHECKSUM_BYTES; at++) checksums[at] = leaf.bytes[start + at] as number;
    return 0;
  }

  #roomFor(length: number): Buffer {
    if (!this.#options.lendsValues) return Buffer.allocUnsafe(length);
    if (lent.length < length) lent = Buffer.allocUnsafeSlow(length);
    return lent.subarray(0, length);
  }

  #outOfOrder(): Error {
    return damaged(`The keys in ${this.#version.path} are out of order.`);
  }
}

function copyOf(bytes: Uint8Array): Buffer {
  const copy = Buffer.allocUnsafe(bytes.length);
  copy.set(bytes);
  return copy;
}
