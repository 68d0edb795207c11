import {
  type ByteWriter,
  byteString,
  compareKeys,
  type FramedBatch,
  ID_BYTES,
  type KeyRange,
  rangeHolds,
  type StorageWrite,
} from "@stillopen/core/internal";
import { type Cleared, rangesIn } from "./cleared.js";
import { SortedNames } from "./sorted-names.js";

// An entry is a row of numbers. `OLDER` chains the entries of one bucket, newest first.
const HASH = 0;
const OLDER = 1;
const BATCH = 2;
const CHANGE = 3;
const FIELDS = 4;
const FIRST_CAPACITY = 256;
/** Entries count from 1. */
export const NO_ENTRY = 0;

const id = Buffer.alloc(ID_BYTES);

/** Random, so that nobody can choose keys that share a bucket. */
const SEED = (Math.random() * 2 ** 32) | 0;

/**
 * Finds changes in the batches that lie over storage. Records go by `byteString(address)`. It is a hash
 * table of numbers, because a Map of objects made garbage collection an updater's greatest cost.
 */
export class ChangeIndex {
  readonly batches: FramedBatch[] = [];
  /** Each hides the earlier changes in its range, and what storage has there. */
  readonly cleared: Cleared[] = [];
  /** Those, and the ranges of large undos: any record in them may have changed, with no entry here. */
  readonly unlisted: Cleared[] = [];
  /** How often scans have had to step over a deletion. */
  deletionsPassed = 0;
  #entries = new Int32Array(FIRST_CAPACITY * FIELDS);
  #buckets = new Int32Array(FIRST_CAPACITY * 2);
  #count = 0;
  // Most buffers are never scanned, so names are sorted only when one is.
  readonly #sorted = new SortedNames();
  #sortedCount = 0;

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  /** The newest entry. */
  get count(): number {
    return this.#count;
  }

  /** In order of position. */
  add(batch: FramedBatch): void {
    const { changeCount } = batch;
    const { bytes } = batch.frame;
    const number = this.batches.push(batch) - 1;
    if (batch.hasEvents) {
      const cleared = rangesIn(batch, "clear");
      this.cleared.push(...cleared);
      this.unlisted.push(...cleared, ...rangesIn(batch, "undo"));
    }
    while ((this.#count + changeCount) * FIELDS >= this.#entries.length) this.#grow();
    const entries = this.#entries;
    for (let change = 0; change < changeCount; change++) {
      const start = batch.keyStartOf(change);
      const end = start + batch.keyBytesOf(change);
      let hash = mix(SEED, batch.dataSetOf(change) | 0);
      for (let at = start; at < end; at++) hash = mix(hash, bytes[at] as number);
      const entry = ++this.#count;
      entries[entry * FIELDS + HASH] = hash;
      entries[entry * FIELDS + BATCH] = number;
      entries[entry * FIELDS + CHANGE] = change;
      this.#link(entry);
    }
  }

  /** The record's last change up to a position. NO_ENTRY if it has none, or its range was cleared since. */
  find(name: string, position: number): number {
    let dataSet = 0;
    for (let at = 0; at < ID_BYTES; at++) dataSet = dataSet * 256 + name.charCodeAt(at);
    let hash = mix(SEED, dataSet | 0);
    for (let at = ID_BYTES; at < name.length; at++) hash = mix(hash, name.charCodeAt(at));
    const entries = this.#entries;
    let entry = this.#buckets[hash & (this.#buckets.length - 1)] as number;
    for (; entry !== NO_ENTRY; entry = entries[entry * FIELDS + OLDER] as number) {
      if (entries[entry * FIELDS + HASH] !== hash || this.positionOf(entry) > position) continue;
      if (isOf(this.#batchOf(entry), this.#changeOf(entry), dataSet, name)) break;
    }
    return entry !== NO_ENTRY && this.#isHidden(entry, position) ? NO_ENTRY : entry;
  }

  clearedThrough(position: number): Cleared[] {
    return this.cleared.filter((each) => each.position <= position);
  }

  /** 0 for NO_ENTRY. */
  positionOf(entry: number): number {
    return entry === NO_ENTRY ? 0 : this.#batchOf(entry).positionOf(this.#changeOf(entry));
  }

  /** Undefined for a deletion. */
  afterImageOf(entry: number): Uint8Array | undefined {
    return this.#batchOf(entry).afterImageOf(this.#changeOf(entry));
  }

  /** The last change up to a position of each record in a range. More may be added meanwhile. */
  *within(
    range: KeyRange,
    position: number,
    reverse = false,
  ): Generator<StorageWrite & { position: number }> {
    while (this.#sortedCount < this.#count)
      this.#sorted.add(byteString(this.#addressOf(++this.#sortedCount)));
    for (const name of this.#sorted.within(range, reverse)) {
      const entry = this.find(name, position);
      if (entry === NO_ENTRY) continue;
      const [key, value] = [this.#addressOf(entry), this.afterImageOf(entry)];
      if (!value) this.deletionsPassed++;
      yield { key, value, position: this.positionOf(entry) };
    }
  }

  /**
   * Whether `find` gives this entry for its record. Ask of every entry, newest first, with one `outdated`:
   * each marks its record's change before it there.
   */
  isLast(entry: number, position: number, outdated: Uint8Array): boolean {
    if (this.positionOf(entry) > position) return false;
    const entries = this.#entries;
    const hash = entries[entry * FIELDS + HASH];
    let older = entries[entry * FIELDS + OLDER] as number;
    for (; older !== NO_ENTRY; older = entries[older * FIELDS + OLDER] as number) {
      if (entries[older * FIELDS + HASH] !== hash) continue;
      if (compareKeys(this.#addressOf(older), this.#addressOf(entry)) === 0) break;
    }
    outdated[older] = 1;
    return outdated[entry] === 0 && !this.#isHidden(entry, position);
  }

  dataSetOf(entry: number): number {
    return this.#batchOf(entry).dataSetOf(this.#changeOf(entry));
  }

  afterBytesOf(entry: number): number {
    return this.#batchOf(entry).afterBytesOf(this.#changeOf(entry));
  }

  writeAddressOf(entry: number, out: ByteWriter): void {
    const batch = this.#batchOf(entry);
    const change = this.#changeOf(entry);
    const start = batch.keyStartOf(change);
    id.writeUIntBE(batch.dataSetOf(change), 0, ID_BYTES);
    out.part(id, 0, ID_BYTES);
    out.part(batch.frame.bytes, start, start + batch.keyBytesOf(change));
  }

  #isHidden(entry: number, position: number): boolean {
    if (this.cleared.length === 0) return false;
    const [changedAt, key] = [this.positionOf(entry), this.#addressOf(entry)];
    return this.cleared.some(
      (range) => changedAt < range.position && range.position <= position && rangeHolds(range, key),
    );
  }

  #batchOf(entry: number): FramedBatch {
    return this.batches[this.#entries[entry * FIELDS + BATCH] as number] as FramedBatch;
  }

  #changeOf(entry: number): number {
    return this.#entries[entry * FIELDS + CHANGE] as number;
  }

  #addressOf(entry: number): Buffer {
    return this.#batchOf(entry).addressOf(this.#changeOf(entry));
  }

  #link(entry: number): void {
    const bucket = (this.#entries[entry * FIELDS + HASH] as number) & (this.#buckets.length - 1);
    this.#entries[entry * FIELDS + OLDER] = this.#buckets[bucket] as number;
    this.#buckets[bucket] = entry;
  }

  #grow(): void {
    const entries = new Int32Array(this.#entries.length * 4);
    entries.set(this.#entries);
    this.#entries = entries;
    this.#buckets = new Int32Array(this.#buckets.length * 4);
    for (let entry = 1; entry <= this.#count; entry++) this.#link(entry);
  }
}

function mix(hash: number, next: number): number {
  const product = Math.imul(hash ^ next, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function isOf(batch: FramedBatch, change: number, dataSet: number, name: string): boolean {
  if (batch.dataSetOf(change) !== dataSet || ID_BYTES + batch.keyBytesOf(change) !== name.length)
    return false;
  const { bytes } = batch.frame;
  const offset = batch.keyStartOf(change) - ID_BYTES;
  for (let at = ID_BYTES; at < name.length; at++)
    if (bytes[offset + at] !== name.charCodeAt(at)) return false;
  return true;
}
