// Version 2 of LMDB's file format, on a little-endian machine. LMDB trusts its pages, and a damaged one
// can end the process that follows it through the memory map. So we read the pages from the file
// ourselves, where a wrong offset leads nowhere. LMDB writes them, but for those of a restore (append.ts).

/** For a new file. At half of this, records of a kilobyte leave a quarter of each page empty. */
export const PAGE_BYTES = 8192;
/** The size of LMDB's page numbers, transaction ids and counts. */
export const WORD: number = ["arm", "ia32"].includes(process.arch) ? 4 : 8;
export const HEADER = {
  transaction: WORD,
  flags: 2 * WORD + 2,
  lower: 2 * WORD + 4,
  upper: 2 * WORD + 6,
  bytes: 2 * WORD + 8,
} as const;
export const KIND = { branch: 1, leaf: 2, overflow: 4, meta: 8 } as const;
export const NODE_FLAG = { none: 0, overflow: 1, table: 2 } as const;

const BODY = HEADER.bytes;
export const NODE = { flags: 4, keyBytes: 6, key: 8 } as const;
/** A value on overflow pages leaves its first page, a transaction id and its count of pages in the leaf. */
export const LINK_BYTES: number = 3 * WORD;

/** Past 2^53 it is not exact, and still far above any number that a whole file has. */
export function wordAt(bytes: Buffer, at: number): number {
  const low = bytes.readUInt32LE(at);
  return WORD === 4 ? low : low + bytes.readUInt32LE(at + 4) * 2 ** 32;
}

export function writeWord(bytes: Buffer, at: number, word: number): void {
  bytes.writeUInt32LE(word % 2 ** 32, at);
  if (WORD === 8) bytes.writeUInt32LE(Math.floor(word / 2 ** 32), at + 4);
}

/**
 * One search, on its way down a tree. The nodes that are left lie between the two nearest keys that it has
 * met, so they start with as much of its key as both of those do, and that need not be compared again.
 */
export class Search {
  readonly key: Uint8Array;
  sharedBelow = 0;
  sharedAbove = 0;

  constructor(key: Uint8Array) {
    this.key = key;
  }
}

/** A branch or a leaf. Unless it `isWhole`, what it gives may be nonsense, but comes from its own bytes. */
export class TreePage {
  readonly bytes: Buffer;
  // Asking a view for these is slow, and every record needs them.
  readonly #memory: ArrayBufferLike;
  readonly #offset: number;
  #isWhole: boolean | undefined;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.#memory = bytes.buffer;
    this.#offset = bytes.byteOffset;
  }

  get kind(): number {
    return this.#short(HEADER.flags);
  }

  get count(): number {
    return this.#short(HEADER.lower) >> 1;
  }

  get isWhole(): boolean {
    this.#isWhole ??= this.#checkNodes();
    return this.#isWhole;
  }

  /** Call it when other bytes have been read into its memory. */
  forget(): void {
    this.#isWhole = undefined;
  }

  /** It shares the page's memory. */
  view(start: number, length: number): Uint8Array {
    return new Uint8Array(this.#memory, this.#offset + start, length);
  }

  /** A copy. */
  keyAt(index: number): Buffer {
    const { bytes } = this;
    const node = this.#nodeAt(index);
    const key = Buffer.allocUnsafe(this.#short(node + NODE.keyBytes));
    for (let at = 0; at < key.length; at++) key[at] = bytes[node + NODE.key + at] as number;
    return key;
  }

  /** Below zero if the node's key comes before this one. */
  compareAt(index: number, key: Uint8Array): number {
    const { bytes } = this;
    const node = this.#nodeAt(index);
    const length = this.#short(node + NODE.keyBytes);
    const shared = Math.min(length, key.length);
    for (let at = 0; at < shared; at++) {
      const order = ((bytes[node + NODE.key + at] as number) | 0) - (key[at] as number);
      if (order !== 0) return order;
    }
    return length - key.length;
  }

  /** In a leaf: the first node whose key is not below the search's, or `count`. */
  firstFrom(search: Search): number {
    return this.#narrow(search, 0, false);
  }

  /** In a branch: the node whose child the search goes to. The first node has no key. */
  childFor(search: Search): number {
    return this.#narrow(search, 1, true) - 1;
  }

  /** As `childFor`. It compares whole keys as LMDB does, and so goes the same way in a damaged page. */
  indexFor(key: Uint8Array): number {
    let low = 0;
    for (let high = this.count - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.compareAt(middle, key) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  childAt(index: number): number {
    return this.sizeAt(index) + (WORD === 4 ? 0 : this.flagsAt(index) * 2 ** 32);
  }

  flagsAt(index: number): number {
    return this.#short(this.#nodeAt(index) + NODE.flags);
  }

  /** In a leaf: the length of the node's value, wherever that lies. */
  sizeAt(index: number): number {
    const node = this.#nodeAt(index);
    return this.#short(node) + this.#short(node + 2) * 2 ** 16;
  }

  /** Where the value, or the link to it, starts. Undefined if it would run past the page. */
  valueAt(index: number): number | undefined {
    const node = this.#nodeAt(index);
    const start = node + NODE.key + this.#short(node + NODE.keyBytes);
    return start + this.#bytesInLeaf(index) <= this.bytes.length ? start : undefined;
  }

  /** The first node from `from` on whose key is above the search's, or is that very key unless `passesEqual`. */
  #narrow(search: Search, from: number, passesEqual: boolean): number {
    const { bytes } = this;
    const { key } = search;
    let low = from;
    for (let high = this.count; low < high; ) {
      const middle = (low + high) >> 1;
      const node = this.#nodeAt(middle);
      const length = this.#short(node + NODE.keyBytes);
      const end = Math.min(length, key.length);
      let at = Math.min(search.sharedBelow, search.sharedAbove);
      while (at < end && bytes[node + NODE.key + at] === key[at]) at++;
      const order =
        at < end
          ? ((bytes[node + NODE.key + at] as number) | 0) - (key[at] as number)
          : length - key.length;
      if (order < 0 || (order === 0 && passesEqual)) {
        low = middle + 1;
        search.sharedBelow = at;
      } else {
        high = middle;
        search.sharedAbove = at;
      }
    }
    return low;
  }

  /** LMDB leaves no space between nodes, so the listed ones must fill the end of the page exactly. */
  #checkNodes(): boolean {
    const { count, kind } = this;
    const end = this.bytes.length;
    const start = BODY + this.#short(HEADER.upper);
    if (count === 0 || this.#short(HEADER.lower) !== 2 * count || BODY + 2 * count > start)
      return false;
    // Every node's end is another's start or the page's end, so these cancel out.
    let edges = start ^ end;
    let filled = 0;
    for (let index = 0; index < count; index++) {
      const node = this.#nodeAt(index);
      let size = NODE.key + this.#short(node + NODE.keyBytes);
      if (kind === KIND.leaf) size += this.#bytesInLeaf(index);
      size += size % 2;
      if (node < start || node + size > end) return false;
      filled += size;
      edges ^= node ^ (node + size);
    }
    return filled === end - start && edges === 0;
  }

  #bytesInLeaf(index: number): number {
    return this.flagsAt(index) & NODE_FLAG.overflow ? LINK_BYTES : this.sizeAt(index);
  }

  #nodeAt(index: number): number {
    return BODY + this.#short(BODY + 2 * index);
  }

  /** Zero past the end of the page. */
  #short(at: number): number {
    return (this.bytes[at] as number) | ((this.bytes[at + 1] as number) << 8);
  }
}
