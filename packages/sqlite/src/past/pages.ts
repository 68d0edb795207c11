import type { BtreePage } from "../rows/btree-page.js";

/** One version of a page. Its image never changes. */
export interface Page {
  readonly image: Buffer;
  /** Kept here by whoever parses it first. */
  parsed?: BtreePage;
}

/** A database's pages in one state. */
export interface Pages {
  /** How many are records, which is all but the lock-byte page. */
  readonly count: number;
  /** Undefined unless the page can be had with no wait. */
  peek(number: number): Page | undefined;
  load(number: number): Promise<Page>;
}
