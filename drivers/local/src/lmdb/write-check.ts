// LMDB follows a damaged page wherever it points. So before it writes, every page that the write could
// make it look at is read from the file and checked.
import { type BlockBatch, BlockCursor, compareKeys } from "@stillopen/core/internal";
import { HEADER, KIND, NODE_FLAG, type TreePage, WORD, wordAt } from "./page.js";
import { TABLE_NAMES, type Tree, type Version } from "./version.js";

/** A deletion that leaves a page too empty takes nodes from the one beside it, and then from the next. */
const NEIGHBOURS = 2;

/** Undefined is the tree's end on that side. */
type Bound = Uint8Array | undefined;
interface Span {
  readonly low: Bound;
  readonly high: Bound;
}
const EVERYTHING: Span = { low: undefined, high: undefined };
const PAST_EVERY_KEY = Buffer.alloc(2048, 0xff);

/** Throws `DAMAGED` unless LMDB can open the file's tables. */
export function checkTables(version: Version): void {
  const isWhole = TABLE_NAMES.every((name) => version.table(name).depth > 0);
  // Opening writes whichever table is missing, and such a file is new.
  if (!isWhole) new WriteCheck(version).checkFreePages();
}

/** Throws `DAMAGED` unless LMDB can apply the batch. Call it under the write lock. */
export function checkBeforeWriting(version: Version, { clear, block }: BlockBatch): void {
  const check = new WriteCheck(version);
  const records = version.table("records");
  check.walk(version.table("state"), EVERYTHING, 0);
  // The writer looks for the last key.
  check.walk(records, { low: PAST_EVERY_KEY, high: undefined }, NEIGHBOURS);
  for (const { start, end } of clear) check.walk(records, { low: start, high: end }, NEIGHBOURS);
  let checked: { until: Bound; neighbours: number } | undefined;
  for (const cursor = new BlockCursor(block, "The batch"); cursor.next(); ) {
    const { key } = cursor;
    const neighbours = cursor.isDeletion ? NEIGHBOURS : 0;
    if (checked?.until && compareKeys(key, checked.until) >= 0) checked = undefined;
    if (checked && checked.neighbours >= neighbours) continue;
    checked = { until: check.leafOf(records, key, neighbours), neighbours };
    if (!checked.until) break;
  }
  check.checkFreePages();
}

class WriteCheck {
  readonly #version: Version;
  readonly #checked = new Set<number>();
  readonly #header = Buffer.alloc(HEADER.bytes);

  constructor(version: Version) {
    this.#version = version;
  }

  /** Checks the pages that hold a span of keys, and so many beside them at each level. */
  walk({ root, depth }: Tree, wanted: Span, neighbours: number): void {
    if (depth > 0) this.#visit(root, depth, wanted, EVERYTHING, neighbours);
  }

  /** Returns the key at which the next leaf starts. */
  leafOf(tree: Tree, key: Uint8Array, neighbours: number): Bound {
    this.walk(tree, { low: key, high: key }, neighbours);
    let until: Bound;
    for (let [number, height] = [tree.root, tree.depth]; height > 1; height--) {
      const branch = this.#version.branch(number);
      const index = branch.indexFor(key);
      if (index + 1 < branch.count) until = branch.keyAt(index + 1);
      number = branch.childAt(index);
    }
    return until;
  }

  /** Call it last. A page that is in use must not be listed as free, or LMDB would write over it. */
  checkFreePages(): void {
    const { free, main } = this.#version;
    const ranges: [first: number, count: number][] = [];
    if (free.depth > 0) this.#visitFree(free.root, free.depth, ranges);
    if (main.depth > 0) this.#checked.add(main.root);
    for (const [first, count] of ranges) {
      this.#require(this.#version.has(first, count));
      for (let page = first; page < first + count; page++) this.#require(!this.#checked.has(page));
    }
  }

  /** By its parent, the page's keys lie within `bounds`. */
  #visit(number: number, height: number, wanted: Span, bounds: Span, neighbours: number): void {
    if (height === 1) {
      if (this.#checked.has(number)) return;
      const leaf = this.#leaf(number);
      this.#require(!bounds.low || leaf.compareAt(0, bounds.low) >= 0);
      this.#require(!bounds.high || leaf.compareAt(leaf.count - 1, bounds.high) < 0);
      return;
    }
    const branch = this.#branch(number);
    const last = branch.count - 1;
    this.#require(last > 0);
    const visitChild = (index: number): void => {
      const child = branch.childAt(index);
      if (height === 2 && this.#checked.has(child)) return;
      const low = index > 0 ? branch.keyAt(index) : bounds.low;
      const high = index < last ? branch.keyAt(index + 1) : bounds.high;
      this.#visit(child, height - 1, wanted, { low, high }, neighbours);
    };
    const from = Math.max((wanted.low ? branch.indexFor(wanted.low) : 0) - neighbours, 0);
    const to = Math.min((wanted.high ? branch.indexFor(wanted.high) : last) + neighbours, last);
    // To move a node between branches, LMDB looks up the lowest key under each.
    if (neighbours > 0 && from > 0) visitChild(0);
    for (let index = from; index <= to; index++) visitChild(index);
  }

  #visitFree(number: number, height: number, ranges: [number, number][]): void {
    this.#require(!this.#checked.has(number));
    const page = height > 1 ? this.#branch(number) : this.#leaf(number);
    for (let index = 0; index < page.count; index++) {
      if (height === 1 || index > 0) this.#require(page.keyAt(index).length === WORD);
      if (height > 1) this.#visitFree(page.childAt(index), height - 1, ranges);
      else this.#readFreeList(this.#valueOf(page, index), ranges);
    }
  }

  /** A count of words, and then those: a page, a negative length and the first of so many pages, or 0. */
  #readFreeList(list: Buffer, ranges: [number, number][]): void {
    this.#require(list.length >= WORD && (wordAt(list, 0) + 1) * WORD <= list.length);
    const end = (wordAt(list, 0) + 1) * WORD;
    for (let at = WORD; at < end; at += WORD) {
      const entry = WORD === 4 ? list.readInt32LE(at) : Number(list.readBigInt64LE(at));
      if (entry > 0) ranges.push([entry, 1]);
      if (entry >= 0) continue;
      at += WORD;
      this.#require(at + WORD <= list.length);
      ranges.push([wordAt(list, at), -entry]);
    }
  }

  #valueOf(leaf: TreePage, index: number): Buffer {
    const [start = 0, size] = [leaf.valueAt(index), leaf.sizeAt(index)];
    if (leaf.flagsAt(index) === NODE_FLAG.none) return leaf.bytes.subarray(start, start + size);
    const { first } = this.#version.overflowOf(leaf, index);
    return this.#version.read(Buffer.allocUnsafe(size), first, HEADER.bytes);
  }

  #branch(number: number): TreePage {
    const branch = this.#version.branch(number);
    this.#require(branch.isWhole);
    this.#checked.add(number);
    return branch;
  }

  #leaf(number: number): TreePage {
    const version = this.#version;
    const leaf = version.leaf(number);
    this.#require(leaf.isWhole);
    this.#checked.add(number);
    for (let index = 0; index < leaf.count; index++) {
      const flags = leaf.flagsAt(index);
      if (flags === NODE_FLAG.none) continue;
      this.#require(flags === NODE_FLAG.overflow);
      // To replace such a value, LMDB frees as many pages as the first of them says.
      const { first, count } = version.overflowOf(leaf, index);
      version.checkHeader(version.read(this.#header, first, 0), first, KIND.overflow);
      this.#require(this.#header.readUInt32LE(HEADER.lower) === count);
      this.#require(
        wordAt(leaf.bytes, (leaf.valueAt(index) as number) + WORD) <= version.transaction,
      );
    }
    return leaf;
  }

  #require(holds: boolean): void {
    if (!holds) throw this.#version.damage();
  }
}
