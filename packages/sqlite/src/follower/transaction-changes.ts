import {
  ByteWriter,
  type Change,
  encodedBytesOf,
  patchInto,
  SIZES,
} from "@stillopen/core/internal";
import { addressOfPage, lockPageOf } from "../pages.js";
import type { PageTerms } from "../state/page-terms.js";
import type { DatabaseFile } from "./database-file.js";
import { keepImage, recentImageOf } from "./recent-pages.js";
import type { Transaction } from "./transaction.js";
import type { WalIndex } from "./wal.js";

/** Where the pages are as they were before a transaction, and whether changes need them whole. */
interface EarlierPages {
  readonly file: DatabaseFile;
  readonly index: WalIndex | undefined;
  readonly beforeImages: boolean;
}

/** About what a change takes in memory, apart from its images. */
const CHANGE_OVERHEAD_BYTES = 512;

/**
 * A transaction's changes, in parts of about a piece's size. The terms are those before it, and may
 * be moved on by each part, which is good until the next.
 * Pages are removed from the highest down, so that no part leaves a hole.
 */
export function* changesOf(
  transaction: Transaction,
  terms: PageTerms,
  earlier: EarlierPages,
): Generator<{ changes: Change[]; isLast: boolean }> {
  let [changes, bytes]: [Change[], number] = [[], 0];
  // Images that each had memory of their own would live long enough to pile up.
  const room = transaction.isLarge
    ? new ByteWriter(SIZES.pieceBytes + 2 * terms.pageSize)
    : undefined;
  const held = (image: Uint8Array): Buffer => {
    room?.raw(image);
    return room?.finish().subarray(-image.length) ?? Buffer.from(image);
  };
  const { lastPage } = transaction;
  // A generator would be a good part of the cost of a small commit.
  const pages =
    lastPage === terms.lastPage
      ? transaction.writtenThrough(lastPage)
      : pagesOf(transaction, terms.lastPage);
  for (const page of pages) {
    if (page === lockPageOf(terms.pageSize)) continue;
    if (bytes >= SIZES.pieceBytes) {
      yield { changes, isLast: false };
      [changes, bytes] = [[], 0];
      if (room) room.length = 0;
    }
    const change = changeOf(page, transaction, terms, earlier, held);
    changes.push(change);
    bytes += CHANGE_OVERHEAD_BYTES + encodedBytesOf(change);
  }
  yield { changes, isLast: true };
}

function* pagesOf(transaction: Transaction, lastBefore: number): Generator<number> {
  const { lastPage } = transaction;
  yield* transaction.writtenThrough(Math.min(lastPage, lastBefore));
  for (let page = lastBefore; page > lastPage; page--) yield page;
  for (let page = lastBefore + 1; page <= lastPage; page++) yield page;
}

function changeOf(
  page: number,
  transaction: Transaction,
  terms: PageTerms,
  { file, index, beforeImages }: EarlierPages,
  held: (image: Uint8Array) => Buffer,
): Change {
  const key = addressOfPage(page);
  const term = terms.get(page);
  const after = transaction.start.frame;
  // A file can grow by a page that nothing is written to.
  const image =
    page > transaction.lastPage
      ? undefined
      : (transaction.imageOf(page) ?? file.page(page, index, after));
  // The file can be ahead of the commit, so no earlier image counts unless it has the page's hash.
  const kept =
    term !== undefined && (image || beforeImages)
      ? (recentImageOf(page, terms) ??
        keptIfKnown(page, terms, file.page(page, index, after)) ??
        (image && keptIfKnown(page, terms, image)))
      : undefined;
  const before = kept && beforeImages ? held(kept) : term;
  if (!image) return { key, before, after: undefined };
  const runs = kept && patchInto(kept, image);
  if (runs) return { key, before, after: terms.patchOf(page, image, runs) };
  if (kept) image.copy(kept);
  else keepImage(page, terms, image);
  return { key, before, after: transaction.isLarge ? held(image) : image };
}

function keptIfKnown(page: number, terms: PageTerms, image: Buffer): Buffer | undefined {
  return terms.matches(page, image) ? keepImage(page, terms, image) : undefined;
}
