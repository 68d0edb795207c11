// The thread that applies batches and reads for copies, so that the disk never stalls the app.

import { parentPort, workerData } from "node:worker_threads";
import {
  type BlockBatch,
  BlockCursor,
  type BlockRequest,
  ByteWriter,
  checksumOf,
  compareKeys,
  type KeyRange,
  messageOf,
  newMemory,
  writeEntry,
} from "@stillopen/core/internal";
import { type Transaction, TransactionFlags } from "lmdb";
import { CheckedReader } from "./checked-reader.js";
import {
  badRecord,
  beginRead,
  CHECKSUM_BYTES,
  closeTables,
  DOWNWARDS,
  encodeHead,
  HEAD_KEY,
  NOTE_KEY,
  openTables,
  RECORD_CHECKSUM_AT,
  readHead,
  storedOf,
  writeStored,
} from "./database.js";

import { PageCheck } from "./page-check.js";
import { noteSize } from "./prepare-files.js";
import { Unsynced } from "./unsynced.js";

export type Scanned = { readonly more: boolean; readonly watermark: number };
export type Job = { batch: BlockBatch } | { scan: BlockRequest; spare: ArrayBuffer | undefined };
/** `block` was read, or is the batch's own. This thread seldom collects garbage, so all memory goes back. */
export type Reply =
  { result: boolean | Scanned; block: Uint8Array } | { message: string; code: unknown };

const path: string = workerData;
const tables = openTables(path);
const { root, records, state } = tables;
const FIRST_PAGE_BYTES = 256 * 1024;
const APPEND = { append: true };
const { ABORTABLE, SYNCHRONOUS_COMMIT, NO_SYNC_FLUSH } = TransactionFlags;
const unsynced = new Unsynced(path, tables.fd);

function clear(range: KeyRange): void {
  for (;;) {
    const keys = [...records.getKeys({ ...range, limit: 10_000 })];
    if (keys.length === 0) return;
    for (const key of keys) records.removeSync(key);
  }
}

function apply(batch: BlockBatch): boolean {
  if (readHead(state.get(HEAD_KEY), path).revision !== batch.revision) return false;
  if (batch.provisional) unsynced.begin();
  else unsynced.end();
  batch.clear.forEach(clear);
  let [last] = records.getKeys({ ...DOWNWARDS, limit: 1 });
  let room = Buffer.alloc(0);
  for (const cursor = new BlockCursor(batch.block, "The batch"); cursor.next(); ) {
    const { key, value } = cursor;
    // Past the last key, appending fills pages instead of splitting them.
    if (last && compareKeys(key, last) > 0) last = undefined;
    if (!value) {
      records.removeSync(key);
      continue;
    }
    const length = CHECKSUM_BYTES + value.length;
    if (room.length < length) room = Buffer.allocUnsafeSlow(length);
    writeStored(key, value, room);
    const stored = room.length === length ? room : room.subarray(0, length);
    if (last) records.putSync(key, stored);
    else if ((records.putSync(key, stored, APPEND) as unknown) === false) {
      throw new Error("the batch's keys are not in ascending order");
    }
  }
  state.putSync(NOTE_KEY, storedOf(NOTE_KEY, batch.note));
  state.putSync(HEAD_KEY, encodeHead(batch.revision + 1, batch.watermark));
  return true;
}

function withLatest<T>(work: (transaction: Transaction) => T): T {
  const transaction = beginRead(root);
  try {
    return work(transaction);
  } finally {
    transaction.done();
    root.resetReadTxn();
  }
}

function write(batch: BlockBatch): Reply {
  // A write is too long for the map's guard. After this read, it finds the map grown already.
  withLatest(() => {});
  // A killed reader would keep every old page alive.
  root.readerCheck();
  // The asynchronous form commits what came before a throw, and ends the process on a failure.
  const result = root.transactionSync(
    () => apply(batch),
    ABORTABLE | SYNCHRONOUS_COMMIT | (batch.provisional ? NO_SYNC_FLUSH : 0),
  );
  if (result && !batch.provisional) noteSize(path);
  return { result, block: batch.block };
}

function read(request: BlockRequest, spare: ArrayBuffer | undefined): Reply {
  return withLatest((transaction) => {
    const { watermark } = readHead(state.get(HEAD_KEY, { transaction }), path);
    const block = new ByteWriter(spare ?? newMemory(FIRST_PAGE_BYTES));
    // A copy is held against its tallies, and may still save what a damaged branch page leads to.
    const pages = request.thorough ? new PageCheck(tables.fd, path) : undefined;
    const more = new CheckedReader(records, transaction, path, pages).visit(
      request,
      (key, stored) => copyChecked(key, stored, block),
    );
    return { result: { more, watermark }, block: block.finish() };
  });
}

function copyChecked(key: Uint8Array, stored: Buffer, block: ByteWriter): void {
  const length = stored.length - CHECKSUM_BYTES;
  if (length < 0) throw badRecord(path);
  // LMDB's buffer is larger than its `length` says. Plain views are quicker to make than Buffers.
  const value = new Uint8Array(stored.buffer, stored.byteOffset + CHECKSUM_BYTES, length);
  if (stored.readUInt32BE(RECORD_CHECKSUM_AT) !== checksumOf(key, value)) throw badRecord(path);
  writeEntry(block, key, value);
}

async function close(): Promise<void> {
  await unsynced.settle();
  await closeTables(tables);
  parentPort?.close();
}

parentPort?.on("message", (job: Job | "close") => {
  if (job === "close") return void close();
  let reply: Reply;
  try {
    reply = "batch" in job ? write(job.batch) : read(job.scan, job.spare);
  } catch (error) {
    reply = { message: messageOf(error), code: Reflect.get(Object(error), "code") };
  }
  parentPort?.postMessage(reply, "block" in reply ? [reply.block.buffer as ArrayBuffer] : []);
});
