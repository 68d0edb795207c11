import type { Page, StorageWrite, StoredRecord } from "@stillopen/core";
import { addressOfPage, lockPageOf, type PageRange } from "./pages.js";
import type { PageChanges } from "./state/page-changes.js";

/** How much of a database is read at a time. */
export const STRETCH_BYTES = 2 ** 20;

/** Consecutive pages in one buffer, which is cheap to pass between processes. */
export interface Stretch {
  readonly first: number;
  readonly pageSize: number;
  readonly bytes: Uint8Array;
  readonly more: boolean;
}

export interface Extent {
  readonly pageSize: number;
  readonly lastPage: number;
}

/** The first pages of a range. */
export function stretchOf(
  range: PageRange,
  { pageSize, lastPage }: Extent,
  fill: (images: Buffer) => void,
): Stretch {
  const last = Math.min(range.last, lastPage);
  const wanted = Math.max(last - range.first + 1, 0) * pageSize;
  const bytes = Buffer.allocUnsafe(Math.min(wanted, STRETCH_BYTES));
  fill(bytes);
  return { first: range.first, pageSize, bytes, more: wanted > STRETCH_BYTES };
}

/** Scattered pages, in order. `bytes` has their images, but for those past the end, which were removed. */
export interface Selection {
  readonly pages: readonly number[];
  readonly pageSize: number;
  readonly bytes: Uint8Array;
}

/** The first pages, from `first` on, that have changed after a position. */
export function selectionOf(
  changes: PageChanges,
  { position, first }: { position: number; first: number },
  { pageSize, lastPage }: Extent,
  fill: (page: number, image: Buffer) => void,
): Selection {
  const pages = changes.pagesAfter(position, first, STRETCH_BYTES / pageSize);
  const present = pages.filter((page) => page <= lastPage);
  const bytes = Buffer.allocUnsafe(present.length * pageSize);
  for (const [index, page] of present.entries())
    fill(page, bytes.subarray(index * pageSize, (index + 1) * pageSize));
  return { pages, pageSize, bytes };
}

export function writesOf({ pages, pageSize, bytes }: Selection): StorageWrite[] {
  return pages.map((page, index) => {
    const image = bytes.subarray(index * pageSize, (index + 1) * pageSize);
    return { key: addressOfPage(page), value: image.length > 0 ? image : undefined };
  });
}

export function recordsOf({ first, pageSize, bytes, more }: Stretch): Page {
  const records: StoredRecord[] = [];
  for (let at = 0, page = first; at < bytes.length; at += pageSize, page++) {
    if (page !== lockPageOf(pageSize))
      records.push({ key: addressOfPage(page), value: bytes.subarray(at, at + pageSize) });
  }
  return { records, more };
}
