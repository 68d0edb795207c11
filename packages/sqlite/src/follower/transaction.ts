import { setImmediate } from "node:timers/promises";
import { checksumAfter, SIZES } from "@stillopen/core/internal";
import { countWhile } from "@stillopen/objects/internal";
import { lastPageOf } from "../pages.js";
import { lost } from "../state/spool-reader.js";
import type { Cursor, Wal, WalFrame, WalIndex } from "./wal.js";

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

/**
 * Whole transactions, until one ends at the frame `enough` or later, or is large. The images of small ones
 * lie in `room`, which has to hold the frames up to `enough` and a piece more.
 */
export async function readTransactions(
  source: PublishedWal,
  from: Cursor,
  enough: number,
  room: Buffer,
): Promise<Transaction[]> {
  const transactions: Transaction[] = [];
  if (readSmall(source, from, enough, room, transactions) === "done") return transactions;
  const large = await readLarge(source, transactions.at(-1)?.end ?? from);
  return large ? [...transactions, large] : transactions;
}

/** Adds transactions that hold their images in memory, and stops before one that is too large for that. */
function readSmall(
  { wal, index, pageSize }: PublishedWal,
  from: Cursor,
  enough: number,
  room: Buffer,
  transactions: Transaction[],
): "large" | "done" {
  let start = from;
  let frames: WalFrame[] = [];
  for (const frame of wal.framesAfter(from, index, room)) {
    if (frames.length * pageSize >= SIZES.pieceBytes) return "large";
    frames.push(frame);
    if (frame.pageCount === 0) continue;
    transactions.push(new SmallTransaction(start, frames, pageSize));
    if (frame.frame >= enough) break;
    start = frame;
    frames = [];
  }
  return "done";
}

class SmallTransaction implements Transaction {
  readonly start: Cursor;
  readonly end: WalFrame;
  readonly lastPage: number;
  readonly isLarge = false;
  /** The last frame of each page, in order of page. */
  readonly #frames: readonly WalFrame[];

  constructor(start: Cursor, frames: WalFrame[], pageSize: number) {
    this.start = start;
    this.end = frames[frames.length - 1] as WalFrame;
    this.lastPage = lastPageOf(this.end.pageCount, pageSize);
    // SQLite writes them in order, unless the transaction outgrew its cache.
    this.#frames = frames.every(isInOrder)
      ? frames
      : [...new Map(frames.map((each) => [each.page, each])).values()].sort(byPage);
  }

  get written(): number {
    return this.#frames.length;
  }

  writtenThrough(last: number): number[] {
    const pages: number[] = [];
    for (const { page } of this.#frames) if (page <= last) pages.push(page);
    return pages;
  }

  imageOf(page: number): Buffer | undefined {
    const frame = this.#frames[countWhile(this.#frames, (each) => each.page < page)];
    return frame?.page === page ? frame.image : undefined;
  }
}

function isInOrder({ page }: WalFrame, at: number, frames: readonly WalFrame[]): boolean {
  return at === 0 || (frames[at - 1] as WalFrame).page < page;
}

function byPage(one: WalFrame, other: WalFrame): number {
  return one.page - other.page;
}

/** Holds eight bytes a page: its last frame, and a checksum for when that frame is read again. */
async function readLarge(
  { wal, index, pageSize, path }: PublishedWal,
  start: Cursor,
): Promise<Transaction | undefined> {
  let [rows, written] = [new Uint32Array(0), 0];
  for (const end of wal.framesAfter(start, index)) {
    const { page, image, pageCount } = end;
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
