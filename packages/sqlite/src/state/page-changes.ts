export const POSITION_BYTES = 6;

/**
 * For each page, the position at which it was last written or removed. So an increment needs no log.
 * A page that was removed keeps its entry, since an increment has to delete it.
 */
export class PageChanges {
  /** Every change after this position is known. */
  readonly since: number;
  #entries: Buffer;
  #lastPage: number;

  constructor(since: number, entries: Uint8Array = Buffer.alloc(0)) {
    this.since = since;
    this.#entries = Buffer.from(entries.buffer, entries.byteOffset, entries.length);
    this.#lastPage = Math.floor(entries.length / POSITION_BYTES);
  }

  get bytes(): Buffer {
    return this.#entries.subarray(0, this.#lastPage * POSITION_BYTES);
  }

  note(page: number, position: number): void {
    const end = page * POSITION_BYTES;
    if (end > this.#entries.length) this.#entries = Buffer.concat([this.#entries], 2 * end);
    this.#entries.writeUIntBE(position, end - POSITION_BYTES, POSITION_BYTES);
    this.#lastPage = Math.max(this.#lastPage, page);
  }

  /** Up to `most` pages, in order from `first` on, that have changed after a position. */
  pagesAfter(position: number, first: number, most: number): number[] {
    const pages: number[] = [];
    for (let page = first; page <= this.#lastPage && pages.length < most; page++) {
      if (this.#entries.readUIntBE((page - 1) * POSITION_BYTES, POSITION_BYTES) > position)
        pages.push(page);
    }
    return pages;
  }
}
