import type { Change } from "@stillopen/core";
import { addressOfPage, lastPageOf, lockPageOf } from "../pages.js";
import type { Chronicle, Entry } from "../state/chronicle.js";
import { Brake } from "./brake.js";
import type { Connections } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import type { Housekeeper } from "./housekeeper.js";
import { type Cursor, textOf, type Wal, type WalIndex } from "./wal.js";

const BATCH_BYTES = 2 ** 20;
/** A commit is held in memory whole, here and by whoever ships or restores it. */
const COMMIT_BYTES = 128 * 2 ** 20;
const CHANGE_OVERHEAD_BYTES = 256;

/** A database, and how far its WAL went once a read transaction was open on it. */
export interface Sighting {
  readonly file: DatabaseFile;
  readonly connections: Connections | undefined;
  /** Undefined outside WAL mode. */
  readonly index: WalIndex | undefined;
  /** Whether a snapshot is running, which needs whole before images. */
  readonly beforeImages: boolean;
}

interface Transaction {
  readonly images: Map<number, Buffer>;
  readonly lastPage: number;
  readonly start: Cursor;
  readonly end: Cursor;
}

/**
 * Copies the published transactions after a cursor to the spool, each as one commit. From the first
 * that there is no room for, they become a gap. False if it stopped at one that is too large, or that
 * is no longer whole.
 */
export async function copyCommits(
  chronicle: Chronicle,
  sighting: Sighting,
  from: Cursor,
  housekeeper: Housekeeper,
): Promise<boolean> {
  const { file, index, connections } = sighting;
  const { wal, pageSize } = file;
  if (!wal || !index || !connections) return false;
  const brake = new Brake(file, connections, index);
  let cursor = from;
  let isInGap = false;
  try {
    for (let isWhole = true; isWhole && cursor.frame < index.frames; ) {
      if (cursor !== from) brake.apply(cursor.frame - from.frame);
      const enough = Math.min(cursor.frame + BATCH_BYTES / pageSize, index.frames);
      const transactions = readTransactions(wal, index, cursor, enough, pageSize);
      const bytes = spooledBytes(transactions, chronicle, sighting);
      if (!isInGap && !(await housekeeper.admits(chronicle, bytes))) {
        isInGap = true;
        chronicle.skip();
      }
      const entries: Entry[] = [];
      for (const transaction of transactions) {
        const changes = changesOf(transaction, chronicle, sighting);
        if (!changes) break;
        if (isInGap) chronicle.passOver(changes);
        else entries.push(chronicle.entryOf(changes));
        cursor = transaction.end;
      }
      if (entries.length > 0) chronicle.append(entries, textOf(cursor));
      isWhole = cursor.frame >= enough;
    }
  } finally {
    brake.release();
  }
  if (isInGap) {
    chronicle.cursor = textOf(cursor);
    chronicle.save();
  }
  return cursor.frame >= index.frames;
}

/** Whole transactions, until one ends at the frame `enough` or later. */
function readTransactions(
  wal: Wal,
  index: WalIndex,
  start: Cursor,
  enough: number,
  pageSize: number,
): Transaction[] {
  const transactions: Transaction[] = [];
  for (let cursor = start; cursor.frame < enough; ) {
    const transaction = readTransaction(wal, index, cursor, pageSize);
    if (!transaction) break;
    transactions.push(transaction);
    cursor = transaction.end;
  }
  return transactions;
}

/** About what they would add to the spool. */
function spooledBytes(
  transactions: readonly Transaction[],
  { terms }: Chronicle,
  { file: { pageSize }, beforeImages }: Sighting,
): number {
  let [pages, previous] = [0, terms.lastPage];
  for (const { images, lastPage } of transactions) {
    pages += images.size;
    if (beforeImages) pages += images.size + Math.max(previous - lastPage, 0);
    previous = lastPage;
  }
  return pages * pageSize;
}

function readTransaction(
  wal: Wal,
  index: WalIndex,
  start: Cursor,
  pageSize: number,
): Transaction | undefined {
  const images = new Map<number, Buffer>();
  for (const { page, image, pageCount, cursor: end } of wal.framesAfter(start, index)) {
    images.set(page, image);
    if (pageCount > 0) return { images, lastPage: lastPageOf(pageCount, pageSize), start, end };
    if (images.size * pageSize > COMMIT_BYTES) break;
  }
  return undefined;
}

function changesOf(
  { images, lastPage, start }: Transaction,
  { terms }: Chronicle,
  { file, index, beforeImages }: Sighting,
): Change[] | undefined {
  const [low, high] = [Math.min(lastPage, terms.lastPage), Math.max(lastPage, terms.lastPage)];
  const removed = terms.lastPage - low;
  const removedBytes = removed * (beforeImages ? file.pageSize : CHANGE_OVERHEAD_BYTES);
  if (removedBytes > COMMIT_BYTES) return undefined;

  const pages = [...images.keys()].filter((page) => page <= low).sort((a, b) => a - b);
  for (let page = low + 1; page <= high; page++) pages.push(page);
  const earlier = (page: number): Buffer => file.page(page, index, start.frame);
  return pages
    .filter((page) => page !== lockPageOf(file.pageSize))
    .map((page) => {
      const term = terms.get(page);
      const image = beforeImages && term !== undefined ? earlier(page) : undefined;
      return {
        key: addressOfPage(page),
        before: image && terms.matches(page, image) ? image : term,
        // A file can grow by a page that nothing is written to.
        after: page > lastPage ? undefined : (images.get(page) ?? earlier(page)),
      };
    });
}
