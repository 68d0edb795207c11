import {
  addressOf,
  asBuffer,
  dataSetOf,
  ID_BYTES,
  type KeyRange,
  termOf,
} from "@stillopen/core/internal";

export const KIND = "sqlite";
/** A database is one data set, whose records are its pages. */
export const PAGES = { id: 1, name: "pages" } as const;

const NUMBER_BYTES = 4;
const LOCK_BYTE = 2 ** 30;

/** The file of a source of this kind. */
export function pathOf({ location }: { readonly location: string }): string {
  return location.slice(`${KIND}:`.length);
}

/** From `first` through `last`. Page numbers start at 1. */
export interface PageRange {
  readonly first: number;
  readonly last: number;
}

export function addressOfPage(page: number): Buffer {
  const address = addressOf(PAGES.id, NUMBER_BYTES);
  address.writeUInt32BE(page, ID_BYTES);
  return address;
}

const passingAddress = addressOfPage(0);

/** As `addressOfPage`, for loops over a whole database. It is good until the next call. */
export function passingAddressOf(page: number): Buffer {
  passingAddress.writeUInt32BE(page, ID_BYTES);
  return passingAddress;
}

export function termOfPage(page: number, image: Uint8Array): number {
  return termOf(passingAddressOf(page), image);
}

export function pageAt(address: Uint8Array): number {
  return asBuffer(address).readUInt32BE(ID_BYTES);
}

export function pagesIn({ start, end }: KeyRange): PageRange {
  return { first: firstPageFrom(start), last: firstPageFrom(end) - 1 };
}

function firstPageFrom(address: Uint8Array): number {
  if (dataSetOf(address) !== PAGES.id) return dataSetOf(address) < PAGES.id ? 1 : 2 ** 32;
  const whole = ID_BYTES + NUMBER_BYTES;
  return Math.max(pageAt(Buffer.concat([address], whole)) + Number(address.length > whole), 1);
}

/** SQLite never writes the page that holds its lock bytes, so that one is not a record. */
export function lockPageOf(pageSize: number): number {
  return LOCK_BYTE / pageSize + 1;
}

/** The last page that is a record, in a file of so many pages. */
export function lastPageOf(pageCount: number, pageSize: number): number {
  return pageCount === lockPageOf(pageSize) ? pageCount - 1 : pageCount;
}
