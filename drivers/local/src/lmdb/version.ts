import { readSync } from "node:fs";
import { damaged } from "@stillopen/core/internal";
import { COMMITTED_AT, META, TABLE } from "./meta.js";
import { HEADER, KIND, NODE_FLAG, TreePage, WORD, wordAt } from "./page.js";
import { PageWindow } from "./page-window.js";

const [MAGIC, FORMAT] = [0xbeefc0de, 2];
/** LMDB's own table of free pages has whole numbers as its keys. Ours have no flag. */
const INTEGER_KEYS = 0x08;

const NO_ROOT = 2 ** (8 * WORD) - 1;
const FIRST_TREE_PAGE = 2;
const MAX_DEPTH = 32;
/** A larger map could not be made, and LMDB does not survive that. */
const MAX_MAP_BYTES = 2 ** 46;
const PAGE_SIZES = [4096, 8192, 16_384, 32_768, 65_536];
const BRANCHES_KEPT = 1024;

export const TABLE_NAMES = ["records", "state"] as const;

/** One of the file's B-trees. Every leaf is at the same depth, which is 0 for an empty one. */
export interface Tree {
  readonly root: number;
  readonly depth: number;
}
const EMPTY: Tree = { root: NO_ROOT, depth: 0 };

/** Memory for a leaf, and the version's table that lists it under `number`, if any does. */
interface Slot {
  page: TreePage | undefined;
  listedIn: Map<number, TreePage> | undefined;
  number: number;
}
const newSlot = (): Slot => ({ page: undefined, listedIn: undefined, number: 0 });

/** Leaves that were read lately, of all the files that this thread has open: 16 MiB at most. The oldest goes first. */
const SLOTS = 2048;
const slots: Slot[] = [];
let nextSlot = 0;
/** For versions that keep no leaves. */
let window: PageWindow | undefined;
const scratch = Buffer.alloc(META.bytes);

/**
 * The data file as one of LMDB's commits left it. Read it only under the write lock, or while a read
 * transaction is open that began no later: that keeps its pages from being written over.
 */
export class Version {
  readonly path: string;
  readonly transaction: number;
  readonly pageBytes: number;
  readonly lastPage: number;
  readonly free: Tree;
  /** It lists the tables. */
  readonly main: Tree;
  /** The start of its meta page. */
  readonly meta: Buffer;
  readonly #fd: number;
  readonly #keepsLeaves: boolean;
  readonly #branches = new Map<number, TreePage>();
  readonly #leaves = new Map<number, TreePage>();
  #tables: Map<string, Tree> | undefined;

  /** The last commit that is on disk, as LMDB's readers see it. `known` is given back if it is that. */
  static committed(
    { fd, lockFd }: { readonly fd: number; readonly lockFd: number },
    path: string,
    keepsLeaves: boolean,
    known?: Version,
  ): Version {
    for (let transaction = committedIn(lockFd); transaction !== known?.transaction; ) {
      const meta = metaAt(fd, transaction % 2);
      // The commit after the next writes the same meta page, so it was whole if no commit has ended since.
      const before = transaction;
      transaction = committedIn(lockFd);
      if (transaction !== before) continue;
      const version = new Version(fd, path, meta, keepsLeaves);
      if (version.transaction !== transaction) throw version.damage();
      return version;
    }
    return known;
  }

  /** Under the write lock: the one that LMDB will open, or build its next commit on. */
  static newest(fd: number, path: string): Version {
    const [even, odd] = [0, 1].map((page) => new Version(fd, path, metaAt(fd, page), false)) as [
      Version,
      Version,
    ];
    const newest = odd.transaction > even.transaction ? odd : even;
    const step = Math.abs(odd.transaction - even.transaction);
    if (odd.pageBytes !== even.pageBytes) throw newest.damage();
    if (newest.transaction % 2 !== Number(newest === odd) || step > 1) throw newest.damage();
    return newest;
  }

  private constructor(fd: number, path: string, meta: Buffer, keepsLeaves: boolean) {
    this.#fd = fd;
    this.path = path;
    this.meta = meta;
    this.#keepsLeaves = keepsLeaves;
    this.transaction = wordAt(meta, META.transaction);
    this.pageBytes = meta.readUInt32LE(META.free + TABLE.pageBytes);
    this.lastPage = wordAt(meta, META.lastPage);
    const mapBytes = wordAt(meta, META.mapBytes);
    const isWhole =
      meta.readUInt16LE(HEADER.flags) === KIND.meta &&
      meta.readUInt32LE(META.magic) === MAGIC &&
      meta.readUInt32LE(META.format) === FORMAT &&
      PAGE_SIZES.includes(this.pageBytes) &&
      this.lastPage > 0 &&
      this.lastPage * this.pageBytes <= mapBytes &&
      mapBytes <= MAX_MAP_BYTES;
    if (!isWhole) throw this.damage();
    this.free = this.#treeAt(meta, META.free, INTEGER_KEYS);
    this.main = this.#treeAt(meta, META.main, 0);
  }

  /** Empty if it has yet to be made. */
  table(name: (typeof TABLE_NAMES)[number]): Tree {
    this.#tables ??= this.#readTables();
    return this.#tables.get(name) ?? EMPTY;
  }

  /** Each table's key in the main tree and its record, in the order of their names. They are copies. */
  tableRecords(): { key: Buffer; record: Buffer }[] {
    const list = this.leaf(this.main.root);
    return TABLE_NAMES.map((_, index) => ({
      key: list.keyAt(index),
      record: Buffer.from(list.view(list.valueAt(index) as number, TABLE.bytes)),
    }));
  }

  branch(number: number): TreePage {
    let page = this.#branches.get(number);
    if (page) return page;
    page = this.#fill(this.#newPage(), number, KIND.branch);
    if (this.#branches.size >= BRANCHES_KEPT) this.#branches.clear();
    this.#branches.set(number, page);
    return page;
  }

  /** It is good until this thread asks any version for another leaf. */
  leaf(number: number): TreePage {
    return this.#leaves.get(number) ?? this.#readLeaf(number);
  }

  #readLeaf(number: number): TreePage {
    if (!this.#keepsLeaves) return this.#passingLeaf(number);
    const slot = slots[nextSlot] ?? newSlot();
    slots[nextSlot] = slot;
    nextSlot = (nextSlot + 1) % SLOTS;
    slot.listedIn?.delete(slot.number);
    slot.listedIn = undefined;
    if (slot.page?.bytes.length !== this.pageBytes) slot.page = this.#newPage();
    this.#leaves.set(number, this.#fill(slot.page, number, KIND.leaf));
    slot.listedIn = this.#leaves;
    slot.number = number;
    return slot.page;
  }

  /** For a value that lies on overflow pages: the first of them, and how many they are. */
  overflowOf(leaf: TreePage, index: number): { first: number; count: number } {
    const link = leaf.valueAt(index);
    if (link === undefined) throw this.damage();
    const [first, count] = [wordAt(leaf.bytes, link), wordAt(leaf.bytes, link + 2 * WORD)];
    const fits = HEADER.bytes + leaf.sizeAt(index) <= count * this.pageBytes;
    if (!fits || !this.has(first, count)) throw this.damage();
    return { first, count };
  }

  /** Whether these are pages that a tree can use. */
  has(first: number, count: number): boolean {
    return first >= FIRST_TREE_PAGE && first + count - 1 <= this.lastPage;
  }

  read(into: Buffer, page: number, offset: number): Buffer {
    const position = page * this.pageBytes + offset;
    if (readSync(this.#fd, into, 0, into.length, position) < into.length) throw this.damage();
    return into;
  }

  damage(): Error {
    return damaged(`A page in ${this.path} is damaged, and may hide records.`);
  }

  #passingLeaf(number: number): TreePage {
    if (window?.pageBytes !== this.pageBytes) window = new PageWindow(this.pageBytes);
    const page = this.has(number, 1) && window.pageOf(this, this.#fd, number);
    if (!page) throw this.damage();
    this.checkHeader(page.bytes, number, KIND.leaf);
    return page;
  }

  #newPage(): TreePage {
    return new TreePage(Buffer.allocUnsafeSlow(this.pageBytes));
  }

  #fill(page: TreePage, number: number, kind: number): TreePage {
    if (!this.has(number, 1)) throw this.damage();
    page.forget();
    this.checkHeader(this.read(page.bytes, number, 0), number, kind);
    return page;
  }

  /** LMDB would take a page of a later transaction for one that it may write to in place. */
  checkHeader(header: Buffer, number: number, kind: number): void {
    const isRight =
      wordAt(header, 0) === number &&
      wordAt(header, HEADER.transaction) <= this.transaction &&
      header.readUInt16LE(HEADER.flags) === kind;
    if (!isRight) throw this.damage();
  }

  #treeAt(bytes: Buffer, at: number, flags: number): Tree {
    const [root, depth] = [wordAt(bytes, at + TABLE.root), bytes.readUInt16LE(at + TABLE.depth)];
    const isWhole = depth === 0 ? root >= NO_ROOT : depth <= MAX_DEPTH && this.has(root, 1);
    if (!isWhole || bytes.readUInt16LE(at + TABLE.flags) !== flags) throw this.damage();
    return { root, depth };
  }

  /** They are made in the order of their names. LMDB would make one again, empty, whose name is damaged. */
  #readTables(): Map<string, Tree> {
    if (this.main.depth === 0) {
      if (this.transaction > 0) throw this.damage();
      return new Map();
    }
    const list = this.leaf(this.main.root);
    if (this.main.depth > 1 || !list.isWhole) throw this.damage();
    const tables = Array.from({ length: list.count }, (_, index) => {
      const name = list.keyAt(index).toString("latin1").replace(/\0$/, "");
      const isTable = list.flagsAt(index) === NODE_FLAG.table && list.sizeAt(index) === TABLE.bytes;
      if (!isTable || name !== TABLE_NAMES[index]) throw this.damage();
      return [name, this.#treeAt(list.bytes, list.valueAt(index) as number, 0)] as const;
    });
    return new Map(tables);
  }
}

function committedIn(lockFd: number): number {
  readSync(lockFd, scratch, 0, WORD, COMMITTED_AT);
  return wordAt(scratch, 0);
}

function metaAt(fd: number, page: number): Buffer {
  const meta = Buffer.alloc(META.bytes);
  readSync(fd, meta, 0, META.bytes, 0);
  // The first says where the second is. That field never changes.
  if (page > 0) readSync(fd, meta, 0, META.bytes, meta.readUInt32LE(META.free + TABLE.pageBytes));
  return meta;
}
