// LMDB trusts its pages. One changed byte in a page's header can hide records, and leave their
// neighbours sound and in order. This reads the pages from the file, and checks what LMDB does not.
import { readSync } from "node:fs";
import { compareKeys, damaged } from "@stillopen/core/internal";
import { PAGE_BYTES, RECORDS_TABLE } from "./database.js";

// Version 2 of LMDB's file format, on a little-endian machine with 64 bits.
const PAGE = { flags: 18, lower: 20, upper: 22, body: 24 };
const NODE = { flags: 4, keyBytes: 6, key: 8 };
const META = { magic: 24, version: 28, mainRoot: 136, transaction: 152, bytes: 160 };
const [MAGIC, VERSION] = [0xbeefc0de, 2];
const [BRANCH, LEAF, KINDS] = [0x01, 0x02, 0x6f];
const [ON_OVERFLOW_PAGES, OVERFLOW_LINK_BYTES] = [0x01, 24];
const ROOT_IN_TABLE = 40;
const NO_PAGE = 2 ** 48 - 1;
const MAX_DEPTH = 32;
const BRANCHES_KEPT = 256;

/** Undefined is the table's end on that side. */
type Bound = Uint8Array | undefined;
type Span = { readonly low: Bound; readonly high: Bound };

const scratch = Buffer.allocUnsafeSlow(PAGE_BYTES);

/**
 * Checks the latest tree. Use one only while a read transaction is open: that keeps its own tree's
 * pages, and those of every later tree, from being written over.
 */
export class PageCheck {
  readonly #fd: number;
  readonly #path: string;
  #root: number | undefined;
  readonly #branches = new Map<number, TreePage>();
  /** Keys are often looked for in order, and so in one leaf after another. */
  #lastSoundLeaf: { readonly number: number; readonly from: Bound } | undefined;

  constructor(fd: number, path: string) {
    this.#fd = fd;
    this.#path = path;
  }

  /** Throws `DAMAGED` unless every page that could hold a key from `low` through `high` is whole. */
  check(low: Bound, high: Bound): void {
    // The first try may have read a meta page while another process was writing it.
    for (let tries = 0; tries < 2; tries++) {
      this.#root ??= this.#findRoot();
      if (this.#root === NO_PAGE) return;
      if (
        this.#root !== undefined &&
        this.#isSound(this.#root, { low, high }, undefined, undefined, 0)
      )
        return;
      this.#root = undefined;
      this.#branches.clear();
    }
    throw damaged(`A page in ${this.#path} is damaged, and may hide records.`);
  }

  /** NO_PAGE for an empty table, and for a layout that this code does not know. */
  #findRoot(): number | undefined {
    let latest = { transaction: -1, root: NO_PAGE };
    for (const position of [0, PAGE_BYTES]) {
      readSync(this.#fd, scratch, 0, META.bytes, position);
      const version = scratch.readUInt16LE(META.version);
      if (scratch.readUInt32LE(META.magic) !== MAGIC || version !== VERSION) return NO_PAGE;
      const transaction = scratch.readUIntLE(META.transaction, 6);
      if (transaction > latest.transaction)
        latest = { transaction, root: scratch.readUIntLE(META.mainRoot, 6) };
    }
    const tables = this.#read(latest.root);
    for (let index = 0; tables && index < tables.count; index++) {
      if (tables.keyAt(index).toString("latin1").startsWith(RECORDS_TABLE))
        return tables.rootAt(index);
    }
    return undefined;
  }

  /** By its parent, the page's keys are from `from`, and below `until`. */
  #isSound(number: number, wanted: Span, from: Bound, until: Bound, depth: number): boolean {
    const known = this.#lastSoundLeaf;
    if (known?.number === number && isSameBound(known.from, from)) return true;
    let page = this.#branches.get(number) ?? this.#read(number);
    if (!page || depth > MAX_DEPTH) return false;
    const last = page.count - 1;
    if (page.kind === LEAF) {
      if (from && compareKeys(page.keyAt(0), from) < 0) return false;
      if (until && compareKeys(page.keyAt(last), until) >= 0) return false;
      this.#lastSoundLeaf = { number, from };
      return true;
    }
    if (!this.#branches.has(number)) {
      if (this.#branches.size >= BRANCHES_KEPT) this.#branches.clear();
      page = page.copy();
      this.#branches.set(number, page);
    }
    const end = wanted.high ? page.indexFor(wanted.high) : last;
    for (let index = wanted.low ? page.indexFor(wanted.low) : 0; index <= end; index++) {
      const childFrom = index > 0 ? page.keyAt(index) : from;
      const childUntil = index < last ? page.keyAt(index + 1) : until;
      if (!this.#isSound(page.childAt(index), wanted, childFrom, childUntil, depth + 1))
        return false;
    }
    return true;
  }

  /** Good until the next read. Undefined if it is not whole. */
  #read(number: number): TreePage | undefined {
    const position = number * PAGE_BYTES;
    if (!Number.isSafeInteger(position)) return undefined;
    if (readSync(this.#fd, scratch, 0, PAGE_BYTES, position) < PAGE_BYTES) return undefined;
    const page = new TreePage(scratch);
    return scratch.readUIntLE(0, 6) === number && page.isWhole() ? page : undefined;
  }
}

function isSameBound(a: Bound, b: Bound): boolean {
  return a && b ? compareKeys(a, b) === 0 : a === b;
}

class TreePage {
  readonly count: number;
  readonly kind: number;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.count = bytes.readUInt16LE(PAGE.lower) / 2;
    this.kind = bytes.readUInt16LE(PAGE.flags) & KINDS;
  }

  copy(): TreePage {
    return new TreePage(Buffer.from(this.#bytes));
  }

  /** LMDB leaves no space between nodes, so the listed ones must fill the end of the page exactly. */
  isWhole(): boolean {
    const bytes = this.#bytes;
    const { count, kind } = this;
    const start = PAGE.body + bytes.readUInt16LE(PAGE.upper);
    if (kind !== BRANCH && kind !== LEAF) return false;
    if (!Number.isInteger(count) || count === 0 || PAGE.body + 2 * count > start) return false;
    if (start > PAGE_BYTES) return false;
    // Every node's end is another's start or the page's end, so these cancel out.
    let [filled, edges] = [0, start ^ PAGE_BYTES];
    for (let index = 0; index < count; index++) {
      const at = this.#nodeAt(index);
      if (at < start || at + NODE.key > PAGE_BYTES) return false;
      let size = NODE.key + bytes.readUInt16LE(at + NODE.keyBytes);
      if (kind === LEAF) {
        const isLarge = bytes.readUInt16LE(at + NODE.flags) & ON_OVERFLOW_PAGES;
        size += isLarge ? OVERFLOW_LINK_BYTES : bytes.readUInt32LE(at);
      }
      size += size % 2;
      filled += size;
      edges ^= at ^ (at + size);
    }
    return filled === PAGE_BYTES - start && edges === 0;
  }

  keyAt(index: number): Buffer {
    const at = this.#nodeAt(index);
    return this.#bytes.subarray(
      at + NODE.key,
      at + NODE.key + this.#bytes.readUInt16LE(at + NODE.keyBytes),
    );
  }

  childAt(index: number): number {
    return this.#bytes.readUIntLE(this.#nodeAt(index), 6);
  }

  /** In the leaf that lists the tables. */
  rootAt(index: number): number {
    const value = this.#nodeAt(index) + NODE.key + this.keyAt(index).length;
    return this.#bytes.readUIntLE(value + ROOT_IN_TABLE, 6);
  }

  /** In a branch: the child that a search for the key goes to. The first node has no key. */
  indexFor(key: Uint8Array): number {
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (compareKeys(this.keyAt(middle), key) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  #nodeAt(index: number): number {
    return PAGE.body + this.#bytes.readUInt16LE(PAGE.body + 2 * index);
  }
}
