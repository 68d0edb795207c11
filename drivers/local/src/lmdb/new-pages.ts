import { HEADER, KIND, NODE, PAGE_BYTES, writeWord } from "./page.js";

/** What a branch or a leaf has for its nodes, and for the two bytes that list each. */
export const ROOM_BYTES: number = PAGE_BYTES - HEADER.bytes;

/** With the two bytes that list it. */
export function nodeBytes(keyBytes: number, bodyBytes: number): number {
  const bytes = NODE.key + keyBytes + bodyBytes;
  return bytes + (bytes % 2) + 2;
}

/** The pages that one transaction adds to the end of a file, as they lie in memory. A page goes by its offset here. */
export class NewPages {
  /** Another takes its place when it is full. */
  bytes: Buffer = Buffer.alloc(0);
  length = 0;
  first = 0;
  transaction = 0;

  /** Forgets all pages, and keeps their memory. */
  restart(first: number, transaction: number): void {
    [this.length, this.first, this.transaction] = [0, first, transaction];
  }

  numberOf(page: number): number {
    return this.first + page / PAGE_BYTES;
  }

  /** An empty branch or leaf, or so many overflow pages. */
  add(kind: number, count = 1): number {
    const page = this.length;
    this.length += count * PAGE_BYTES;
    if (this.length > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], Math.ceil(1.25 * this.length));
    // What is left of an earlier page in this one's unused room is never read.
    const bytes = this.bytes.fill(0, page, page + HEADER.bytes);
    writeWord(bytes, page, this.numberOf(page));
    writeWord(bytes, page + HEADER.transaction, this.transaction);
    this.#setShort(page + HEADER.flags, kind);
    if (kind === KIND.overflow) bytes.writeUInt32LE(count, page + HEADER.lower);
    else this.#setShort(page + HEADER.upper, ROOM_BYTES);
    return page;
  }

  roomIn(page: number): number {
    return this.#short(page + HEADER.upper) - this.#short(page + HEADER.lower);
  }

  /**
   * Puts a node last in a page that has room for it, and returns where its body goes. `size` and `flags` are
   * the value's in a leaf, and the low and high parts of the child's number in a branch.
   */
  addNode(page: number, key: Uint8Array, bodyBytes: number, size: number, flags: number): number {
    const lower = this.#short(page + HEADER.lower);
    const upper = this.#short(page + HEADER.upper) - nodeBytes(key.length, bodyBytes) + 2;
    this.#setShort(page + HEADER.bytes + lower, upper);
    this.#setShort(page + HEADER.lower, lower + 2);
    this.#setShort(page + HEADER.upper, upper);
    const { bytes } = this;
    const node = page + HEADER.bytes + upper;
    this.#setShort(node, size);
    this.#setShort(node + 2, size >>> 16);
    this.#setShort(node + NODE.flags, flags);
    this.#setShort(node + NODE.keyBytes, key.length);
    for (let at = 0; at < key.length; at++) bytes[node + NODE.key + at] = key[at] as number;
    return node + NODE.key + key.length;
  }

  #short(at: number): number {
    return (this.bytes[at] as number) | ((this.bytes[at + 1] as number) << 8);
  }

  #setShort(at: number, value: number): void {
    this.bytes[at] = value;
    this.bytes[at + 1] = value >> 8;
  }
}
