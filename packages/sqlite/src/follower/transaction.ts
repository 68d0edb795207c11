import { setImmediate } from "node:timers/promises";
import { checksumAfter, SIZES } from "@stillopen/core/internal";
import { lastPageOf } from "../pages.js";
import { lost } from "../state/spool-reader.js";
import type { Cursor, Wal, WalIndex } from "./wal.js";

/** How many frames of a large transaction are read before other work gets a turn. */
const FRAMES_AT_A_TIME = 1024;

/** A committed transaction in the WAL, whose frames have all passed their checksums. */
export interface Transaction {
  readonly start: Cursor;
  readonly end: Cursor;
  readonly lastPage: number;
  /** Whether its images are left in the WAL until they are asked for. */
  readonly isLarge: boolean;
  /** How many different pages it wrote. */
  readonly written: number;
  /** The pages that it wrote, up to this one, in order. */
  writtenThrough(page: number): Iterable<number>;
  /** Undefined for a page that it did not write. */
  imageOf(page: number): Buffer | undefined;
}

/** Where transactions are read. */
export interface PublishedWal {
  readonly wal: Wal;
  readonly index: WalIndex;
  readonly pageSize: number;
  /** The database's. */
  readonly path: string;
}

/** Whole transactions, until one ends at the frame `enough` or later. */
export async function readTransactions(
  source: PublishedWal,
  start: Cursor,
  enough: number,
): Promise<Transaction[]> {
  const transactions: Transaction[] = [];
  for (let cursor = start; cursor.frame < enough; ) {
    const stop = readSmall(source, cursor, enough, transactions);
    cursor = transactions.at(-1)?.end ?? start;
    const large = stop === "large" && (await readLarge(source, cursor));
    if (!large) break;
    transactions.push(large);
    cursor = large.end;
  }
  return transactions;
}

/** Adds transactions that hold their images in memory, and stops before one that is too large for that. */
function readSmall(
  { wal, index, pageSize }: PublishedWal,
  from: Cursor,
  enough: number,
  transactions: Transaction[],
): "large" | "done" {
  let [start, images] = [from, new Map<number, Buffer>()];
  for (const { page, image, pageCount, cursor: end } of wal.framesAfter(from, index)) {
    if ((end.frame - start.frame - 1) * pageSize >= SIZES.pieceBytes) return "large";
    images.set(page, image);
    if (pageCount === 0) continue;
    transactions.push(smallOf(start, end, lastPageOf(pageCount, pageSize), images));
    if (end.frame >= enough) break;
    [start, images] = [end, new Map()];
  }
  return "done";
}

function smallOf(
  start: Cursor,
  end: Cursor,
  lastPage: number,
  images: ReadonlyMap<number, Buffer>,
): Transaction {
  return {
    start,
    end,
    lastPage,
    isLarge: false,
    written: images.size,
    writtenThrough: (last) =>
      [...images.keys()].filter((each) => each <= last).sort((a, b) => a - b),
    imageOf: (each) => images.get(each),
  };
}

/** Holds eight bytes a page: its last frame, and a checksum for when that frame is read again. */
async function readLarge(
  { wal, index, pageSize, path }: PublishedWal,
  start: Cursor,
): Promise<Transaction | undefined> {
  let [rows, written] = [new Uint32Array(0), 0];
  for (const { page, image, pageCount, cursor: end } of wal.framesAfter(start, index, true)) {
    if (2 * page >= rows.length) {
      const longer = new Uint32Array(4 * page + 2);
      longer.set(rows);
      rows = longer;
    }
    if (rows[2 * page] === 0) written++;
    rows[2 * page] = end.frame;
    rows[2 * page + 1] = checksumAfter(0, image);
    if (end.frame % FRAMES_AT_A_TIME === 0) await setImmediate();
    if (pageCount === 0) continue;
    return {
      start,
      end,
      lastPage: lastPageOf(pageCount, pageSize),
      isLarge: true,
      written,
      *writtenThrough(last) {
        for (let each = 1; each <= last; each++) if (rows[2 * each]) yield each;
      },
      imageOf(each) {
        const frame = rows[2 * each];
        if (!frame) return undefined;
        const again = wal.imageOf(frame);
        if (checksumAfter(0, again) === rows[2 * each + 1]) return again;
        throw lost(`The WAL of ${path} changed while a transaction was being copied.`);
      },
    };
  }
  return undefined;
}
