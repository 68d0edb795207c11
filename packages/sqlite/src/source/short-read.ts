import type { Page, StoredRecord } from "@stillopen/core";
import { addressOfPage, lockPageOf, type PageRange } from "../pages.js";

const READ_BYTES = 2 ** 20;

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
  read: (page: number) => Buffer,
): Stretch {
  const last = Math.min(range.last, lastPage);
  const images: Buffer[] = [];
  let page = range.first;
  while (page <= last && images.length * pageSize < READ_BYTES) images.push(read(page++));
  return { first: range.first, pageSize, bytes: Buffer.concat(images), more: page <= last };
}

export function recordsOf({ first, pageSize, bytes, more }: Stretch): Page {
  const records: StoredRecord[] = [];
  for (let at = 0, page = first; at < bytes.length; at += pageSize, page++) {
    if (page !== lockPageOf(pageSize))
      records.push({ key: addressOfPage(page), value: bytes.subarray(at, at + pageSize) });
  }
  return { records, more };
}
