import { type Change, type DataSetTally, type Tally, tallyChange, termOf } from "@stillopen/core";
import { addressOfPage, lastPageOf, lockPageOf, PAGES, pageAt } from "../pages.js";

const TERM_BYTES = 4;

/** A hash of every page. They stand in for before images, and show what changed unseen. */
export class PageTerms {
  readonly pageSize: number;
  lastPage: number;
  readonly #lockPage: number;
  readonly #tally: Tally = { count: 0, digest: 0 };
  #terms: Buffer;

  constructor(pageSize: number, terms: Buffer = Buffer.alloc(0)) {
    this.pageSize = pageSize;
    this.#lockPage = lockPageOf(pageSize);
    this.#terms = terms;
    this.lastPage = terms.length / TERM_BYTES;
    for (let page = 1; page <= this.lastPage; page++)
      tallyChange(this.#tally, terms, undefined, this.get(page));
  }

  get tally(): DataSetTally {
    return { dataSet: PAGES.id, ...this.#tally };
  }

  get bytes(): Buffer {
    return this.#terms.subarray(0, this.lastPage * TERM_BYTES);
  }

  /** Undefined for a page that is not a record. */
  get(page: number): number | undefined {
    if (page > this.lastPage || page === this.#lockPage) return undefined;
    return this.#terms.readUInt32BE((page - 1) * TERM_BYTES);
  }

  matches(page: number, image: Uint8Array): boolean {
    return this.get(page) === termOf(addressOfPage(page), image);
  }

  /** Takes changes that leave no hole: pages come and go only at the end. */
  apply(changes: readonly Change[]): void {
    for (const { key, before, after } of changes) {
      const page = pageAt(key);
      const term = after && termOf(key, after);
      tallyChange(this.#tally, key, before, term);
      if (term === undefined) {
        this.lastPage = Math.min(this.lastPage, lastPageOf(page - 1, this.pageSize));
        continue;
      }
      if (page * TERM_BYTES > this.#terms.length)
        this.#terms = Buffer.concat([this.#terms], 2 * page * TERM_BYTES);
      this.#terms.writeUInt32BE(term, (page - 1) * TERM_BYTES);
      this.lastPage = Math.max(this.lastPage, page);
    }
  }

  /** Adds the next page of a database that is being read from its start. */
  add(page: number, image: Uint8Array): void {
    this.apply([{ key: addressOfPage(page), before: undefined, after: image }]);
  }
}
