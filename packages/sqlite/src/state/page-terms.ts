import { hash } from "node:crypto";
import {
  asBuffer,
  type Change,
  type DataSetTally,
  damaged,
  isPatch,
  NO_BYTES,
  type Patch,
  xxh64,
} from "@stillopen/core/internal";
import { lastPageOf, lockPageOf, PAGES, pageAt, termOfPage } from "../pages.js";
import { decodeFirstPage, encodeFirstPage, type FirstPage, firstPageOf } from "./first-page.js";

const ENTRY = { hash: 4, bytes: 12 };
export const TERM_BYTES: number = ENTRY.bytes;
const HASH_BYTES = ENTRY.bytes - ENTRY.hash;

/** A Buffer's own methods take far longer over a bigint. */
const hashBytes = new Uint8Array(HASH_BYTES);
const hashView = new DataView(hashBytes.buffer);

/** The seed of XXH64, as 16 hex digits. A state that format 1 began has none, and goes on with SHA-256. */
export type HashSeed = string | undefined;

/**
 * Two hashes of every page. The term stands in for a before image. It is a CRC, which a row that
 * ends in its own CRC never moves, so a second hash of 64 bits is what shows a page changed unseen.
 */
export class PageTerms {
  readonly pageSize: number;
  readonly seed: HashSeed;
  /** A part of the seed, by which the same page of different databases can be kept apart. */
  readonly seedNumber: number;
  lastPage: number;
  /** Undefined in a state of format 1, and for an empty file. */
  firstPage: FirstPage | undefined;
  readonly #lockPage: number;
  readonly #hashOf: (image: Uint8Array) => bigint;
  #count = 0;
  #digest = 0;
  #entries: Buffer;
  #view: DataView;

  constructor(pageSize: number, seed: HashSeed, entries: Buffer = Buffer.alloc(0)) {
    this.pageSize = pageSize;
    this.seed = seed;
    this.seedNumber = Number.parseInt(seed?.slice(0, 6) ?? "0", 16);
    this.#hashOf = hashWith(seed);
    this.#lockPage = lockPageOf(pageSize);
    this.#entries = entries;
    this.#view = viewOf(entries);
    this.lastPage = entries.length / ENTRY.bytes;
    for (let page = 1; page <= this.lastPage; page++) this.#tallyTerm(this.get(page), 1);
  }

  get tally(): DataSetTally {
    return { dataSet: PAGES.id, count: this.#count, digest: this.#digest };
  }

  get bytes(): Buffer {
    return this.#entries.subarray(0, this.lastPage * ENTRY.bytes);
  }

  /** Undefined for a page that is not a record. */
  get(page: number): number | undefined {
    if (page > this.lastPage || page === this.#lockPage) return undefined;
    return this.#view.getUint32((page - 1) * ENTRY.bytes);
  }

  matches(page: number, image: Uint8Array): boolean {
    return this.#hashAt(page) === this.#hashOf(image);
  }

  /** The first of these consecutive pages that does not have its term. */
  firstOther(first: number, images: Uint8Array): number | undefined {
    for (let at = 0, page = first; at < images.length; at += this.pageSize, page++) {
      const term = termOfPage(page, images.subarray(at, at + this.pageSize));
      if (page !== this.#lockPage && term !== this.get(page)) return page;
    }
    return undefined;
  }

  agreesWith(other: PageTerms, page: number): boolean {
    return this.#hashAt(page) === other.#hashAt(page);
  }

  /** Its note has what `apply` would otherwise take from the image: the hash, and more for page 1. */
  patchOf(page: number, image: Uint8Array, runs: Uint8Array): Patch {
    const hashed = Buffer.allocUnsafe(HASH_BYTES);
    hashView.setBigUint64(0, this.#hashOf(image));
    hashed.set(hashBytes);
    const note = page === 1 ? Buffer.concat([hashed, encodeFirstPage(firstPageOf(image))]) : hashed;
    return { length: image.length, term: termOfPage(page, image), runs, note };
  }

  /** Takes changes that leave no hole: pages come and go only at the end. */
  apply(changes: readonly Change[]): void {
    let { lastPage } = this;
    for (const { key, after } of changes) {
      const page = pageAt(key);
      this.#tallyTerm(this.get(page), -1);
      if (isPatch(after)) {
        this.#putPatched(page, after);
      } else if (after) {
        this.#put(page, after);
        lastPage = Math.max(lastPage, page);
      } else {
        lastPage = Math.min(lastPage, lastPageOf(page - 1, this.pageSize));
      }
    }
    this.lastPage = lastPage;
  }

  /** Adds the next pages of a database that is being read from its start. */
  add(first: number, images: Uint8Array): void {
    const { pageSize } = this;
    for (let at = 0, page = first; at + pageSize <= images.length; at += pageSize, page++) {
      if (page === this.#lockPage) continue;
      this.#put(page, images.subarray(at, at + pageSize));
      this.lastPage = page;
    }
  }

  #hashAt(page: number): bigint | undefined {
    if (page > this.lastPage || page === this.#lockPage) return undefined;
    return this.#view.getBigUint64(page * ENTRY.bytes - HASH_BYTES);
  }

  #put(page: number, image: Uint8Array): void {
    this.#set(page, termOfPage(page, image), this.#hashOf(image));
    if (page === 1) this.firstPage = firstPageOf(image);
  }

  #putPatched(page: number, patch: Patch): void {
    const note = asBuffer(patch.note ?? NO_BYTES);
    if (page === 1) this.firstPage = decodeFirstPage(note.subarray(HASH_BYTES));
    const isWhole = page === 1 ? this.firstPage !== undefined : note.length === HASH_BYTES;
    if (!isWhole || this.get(page) === undefined)
      throw damaged(`The spool's patch of page ${page} is malformed.`);
    for (let at = 0; at < HASH_BYTES; at++) hashBytes[at] = note[at] as number;
    this.#set(page, patch.term, hashView.getBigUint64(0));
  }

  #set(page: number, term: number, hashed: bigint): void {
    const end = page * ENTRY.bytes;
    if (end > this.#entries.length) {
      this.#entries = Buffer.concat([this.#entries], 2 * end);
      this.#view = viewOf(this.#entries);
    }
    this.#view.setUint32(end - ENTRY.bytes, term);
    this.#view.setBigUint64(end - HASH_BYTES, hashed);
    this.#tallyTerm(term, 1);
  }

  #tallyTerm(term: number | undefined, sign: 1 | -1): void {
    if (term === undefined) return;
    this.#count += sign;
    this.#digest = (this.#digest + sign * term) >>> 0;
  }
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

function hashWith(seed: HashSeed): (image: Uint8Array) => bigint {
  if (seed === undefined)
    return (image) => BigInt(`0x${hash("sha256", image).slice(0, 2 * HASH_BYTES)}`);
  const number = BigInt(`0x${seed}`);
  return (image) => xxh64(image, number);
}
