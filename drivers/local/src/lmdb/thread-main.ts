// The thread that applies batches and reads for copies, so that the disk never stalls the app.
import { parentPort, workerData } from "node:worker_threads";
import {
  compareKeys,
  type KeyRange,
  messageOf,
  type ScanRequest,
  type StorageBatch,
} from "@stillopen/core";
import type { Transaction } from "lmdb";
import { CheckedReader } from "./checked-reader.js";
import {
  badRecord,
  beginRead,
  closeTables,
  DOWNWARDS,
  encodeHead,
  HEAD_KEY,
  NOTE_KEY,
  openTables,
  readHead,
  storedOf,
} from "./database.js";
import { forEachStored, type Packed, Packer } from "./packed.js";
import { PageCheck } from "./page-check.js";
import { noteSize } from "./prepare-files.js";

export type PackedBatch = Omit<StorageBatch, "writes"> & { readonly packed: Packed };
export type Scanned = { readonly more: boolean; readonly watermark: number };
export type Job = { batch: PackedBatch } | { scan: ScanRequest; spare: ArrayBuffer | undefined };
export type Reply =
  { result: boolean | Scanned; packed: Packed } | { message: string; code: unknown };

const path: string = workerData;
const tables = openTables(path);
const { root, records, state } = tables;
const FIRST_PAGE_BYTES = 256 * 1024;
const APPEND = { append: true };

function clear(range: KeyRange): void {
  for (;;) {
    const keys = [...records.getKeys({ ...range, limit: 10_000 })];
    if (keys.length === 0) return;
    for (const key of keys) records.removeSync(key);
  }
}

function apply(batch: PackedBatch): boolean {
  if (readHead(state.get(HEAD_KEY), path).revision !== batch.revision) return false;
  batch.clear.forEach(clear);
  let [last] = records.getKeys({ ...DOWNWARDS, limit: 1 });
  const { memory } = batch.packed;
  forEachStored(batch.packed, (key, at, length) => {
    const stored = length > 0 && Buffer.from(memory, at, length);
    // Past the last key, appending fills pages instead of splitting them.
    if (last && compareKeys(key, last) > 0) last = undefined;
    if (!stored) records.removeSync(key);
    else if (last) records.putSync(key, stored);
    else if ((records.putSync(key, stored, APPEND) as unknown) === false) {
      throw new Error("the batch's keys are not in ascending order");
    }
  });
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

function write(batch: PackedBatch): Reply {
  // A write is too long for the map's guard. After this read, it finds the map grown already.
  withLatest(() => {});
  // A killed reader would keep every old page alive.
  root.readerCheck();
  // The asynchronous form commits what came before a throw, and ends the process on a failure.
  const result = root.transactionSync(() => apply(batch));
  if (result) noteSize(path);
  // This thread seldom collects garbage, so the batch's memory goes back.
  return { result, packed: batch.packed };
}

function read(request: ScanRequest, spare: ArrayBuffer | undefined): Reply {
  return withLatest((transaction) => {
    const { watermark } = readHead(state.get(HEAD_KEY, { transaction }), path);
    const packer = new Packer(spare?.byteLength ?? FIRST_PAGE_BYTES, spare);
    // A copy is held against its tallies, and may still save what a damaged branch page leads to.
    const pages = request.thorough ? new PageCheck(tables.fd, path) : undefined;
    const more = new CheckedReader(records, transaction, path, pages).visit(
      request,
      (key, stored) => {
        if (!packer.addStored(key, stored)) throw badRecord(path);
      },
    );
    return { result: { more, watermark }, packed: packer.packed };
  });
}

parentPort?.on("message", (job: Job | "close") => {
  if (job === "close") return void closeTables(tables).then(() => parentPort?.close());
  let reply: Reply;
  try {
    reply = "batch" in job ? write(job.batch) : read(job.scan, job.spare);
  } catch (error) {
    reply = { message: messageOf(error), code: Reflect.get(Object(error), "code") };
  }
  parentPort?.postMessage(reply, "packed" in reply ? [reply.packed.memory] : []);
});
