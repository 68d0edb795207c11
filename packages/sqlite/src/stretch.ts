import type { Page, StoredRecord } from "@stillopen/core";
import { addressOfPage, lockPageOf, type PageRange } from "./pages.js";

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

export function recordsOf({ first, pageSize, bytes, more }: Stretch): Page {
  const records: StoredRecord[] = [];
  for (let at = 0, page = first; at < bytes.length; at += pageSize, page++) {
    if (page !== lockPageOf(pageSize))
      records.push({ key: addressOfPage(page), value: bytes.subarray(at, at + pageSize) });
  }
  return { records, more };
}
