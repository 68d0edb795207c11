import { ByteWriter, ID_BYTES, writeEntry } from "@stillopen/core/internal";
import { lockPageOf, type PageRange, passingAddressOf } from "./pages.js";
import type { PageChanges } from "./state/page-changes.js";

/** How much of a database is read at a time. */
export const STRETCH_BYTES = 2 ** 20;

/** More than an entry adds to its page. */
const ENTRY_BYTES = ID_BYTES + 12;

export interface Extent {
  readonly pageSize: number;
  readonly lastPage: number;
}

/** Fills a buffer with consecutive pages. */
export type ReadPages = (first: number, images: Buffer) => void;

/** Some pages as a block, and the page from which to go on, if there may be more. */
export interface Stretch {
  readonly bytes: Uint8Array;
  readonly next: number | undefined;
}

/** Encodes pages as blocks. Each is good until the next is made. */
export class PageBlocks {
  readonly #images = Buffer.allocUnsafe(STRETCH_BYTES);
  readonly #block = new ByteWriter(STRETCH_BYTES + (STRETCH_BYTES / 512) * ENTRY_BYTES);

  /** The first pages of a range. */
  ofRange({ first, last }: PageRange, { pageSize, lastPage }: Extent, read: ReadPages): Stretch {
    const wanted = Math.max(Math.min(last, lastPage) - first + 1, 0);
    const images = this.#images.subarray(0, wanted * pageSize);
    read(first, images);
    this.#block.length = 0;
    let page = first;
    for (let at = 0; at < images.length; at += pageSize, page++)
      if (page !== lockPageOf(pageSize))
        writeEntry(this.#block, passingAddressOf(page), images.subarray(at, at + pageSize));
    return { bytes: this.#block.finish(), next: page < first + wanted ? page : undefined };
  }

  /** The first pages, from `first` on, that have changed after a position. Those past the end were removed. */
  ofChanges(
    changes: PageChanges,
    { position, first }: { position: number; first: number },
    { pageSize, lastPage }: Extent,
    read: ReadPages,
  ): Stretch {
    const pages = changes.pagesAfter(position, first, STRETCH_BYTES / pageSize);
    const image = this.#images.subarray(0, pageSize);
    this.#block.length = 0;
    for (const page of pages) {
      if (page <= lastPage) read(page, image);
      writeEntry(this.#block, passingAddressOf(page), page <= lastPage ? image : undefined);
    }
    const last = pages.at(-1);
    return { bytes: this.#block.finish(), next: last === undefined ? undefined : last + 1 };
  }
}
