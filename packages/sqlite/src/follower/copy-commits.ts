import { setImmediate } from "node:timers/promises";
import { SIZES } from "@stillopen/core/internal";
import type { Chronicle, Entry } from "../state/chronicle.js";
import { Brake } from "./brake.js";
import type { Connections } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import type { Housekeeper } from "./housekeeper.js";
import { readTransactions, type Transaction } from "./transaction.js";
import { changesOf } from "./transaction-changes.js";
import { type Cursor, roomForFrames, textOf, type WalIndex } from "./wal.js";

const BATCH_BYTES = 2 ** 20;

/** Where frames are read, between one copy and the next. New memory for each would keep the collector busy. */
let spareRoom: Buffer | undefined;

/** A database, and how far its WAL went once a read transaction was open on it. */
export interface Sighting {
  readonly file: DatabaseFile;
  readonly connections: Connections | undefined;
  /** Undefined outside WAL mode. */
  readonly index: WalIndex | undefined;
  /** Whether a snapshot is running, which needs whole before images. */
  readonly beforeImages: boolean;
}

/**
 * Copies the published transactions after a cursor to the spool, each as one commit. From the first
 * that there is no room for, they become a gap. False if it stopped at one that is no longer whole.
 */
export async function copyCommits(
  chronicle: Chronicle,
  sighting: Sighting,
  from: Cursor,
  housekeeper: Housekeeper,
): Promise<boolean> {
  const { file, index, connections } = sighting;
  const { wal, pageSize, path } = file;
  if (!wal || !index || !connections) return false;
  if (from.frame >= index.frames) return true;
  chronicle.upgrade();
  const room = spareRoom ?? roomForFrames(BATCH_BYTES + SIZES.pieceBytes);
  spareRoom = undefined;
  const brake = new Brake(file, connections, index);
  let cursor = from;
  let isInGap = false;
  try {
    for (let isWhole = true; isWhole && cursor.frame < index.frames; ) {
      if (cursor !== from) {
        brake.apply(cursor.frame - from.frame);
        // Other databases are followed meanwhile.
        await setImmediate();
      }
      const enough = Math.min(cursor.frame + BATCH_BYTES / pageSize, index.frames);
      const source = { wal, index, pageSize, path };
      const transactions = await readTransactions(source, cursor, enough, room);
      const bytes = spooledBytes(transactions, chronicle, sighting);
      if (!isInGap && !(await housekeeper.admits(chronicle, bytes))) {
        isInGap = true;
        chronicle.skip();
      }
      await (isInGap ? passOver : spool)(transactions, chronicle, sighting);
      cursor = transactions.at(-1)?.end ?? cursor;
      isWhole = cursor.frame >= enough || transactions.at(-1)?.isLarge === true;
    }
  } finally {
    spareRoom = room;
    brake.release();
  }
  if (isInGap) {
    chronicle.cursor = textOf(cursor);
    chronicle.save();
  }
  return cursor.frame >= index.frames;
}

/** Takes transactions into a gap. */
async function passOver(
  transactions: readonly Transaction[],
  chronicle: Chronicle,
  sighting: Sighting,
): Promise<void> {
  for (const transaction of transactions) {
    for (const { changes, isLast } of changesOf(transaction, chronicle.terms, sighting)) {
      chronicle.passOver(changes);
      if (!isLast) await setImmediate();
    }
  }
}

/** Small transactions share a batch. A large one is a batch of its own, which follows its pieces. */
async function spool(
  transactions: readonly Transaction[],
  chronicle: Chronicle,
  sighting: Sighting,
): Promise<void> {
  let entries: Entry[] = [];
  const appendThrough = (end: Cursor): void => {
    if (entries.length > 0) chronicle.append(entries, textOf(end));
    entries = [];
  };
  for (const transaction of transactions) {
    let hasPieces = false;
    for (const { changes, isLast } of changesOf(transaction, chronicle.terms, sighting)) {
      if (isLast) {
        entries.push(chronicle.entryOf(changes));
        break;
      }
      hasPieces = true;
      appendThrough(transaction.start);
      chronicle.appendPiece(changes);
      await setImmediate();
    }
    if (hasPieces || transaction === transactions.at(-1)) appendThrough(transaction.end);
  }
}

/** What they would add to the spool if no page could be patched. */
function spooledBytes(
  transactions: readonly Transaction[],
  { terms }: Chronicle,
  { file: { pageSize }, beforeImages }: Sighting,
): number {
  let [pages, previous] = [0, terms.lastPage];
  for (const { written, lastPage } of transactions) {
    pages += Math.max(written, lastPage - previous);
    if (beforeImages) pages += written + Math.max(previous - lastPage, 0);
    previous = lastPage;
  }
  return pages * pageSize;
}
