import { join } from "node:path";
import {
  type BlockBatch,
  BlockCursor,
  type BlockRequest,
  ByteWriter,
  compareKeys,
  damaged,
  type KeyRange,
  newMemory,
  writeEntry,
} from "@stillopen/core/internal";
import { ABORT, TransactionFlags } from "lmdb";
import { withFile } from "../files.js";
import { Appender } from "./append.js";
import { CheckedReader } from "./checked-reader.js";
import { beginRead, closeTables, DOWNWARDS, openTables, type Tables } from "./database.js";
import { noteSize } from "./prepare-files.js";
import {
  CHECKSUM_BYTES,
  decodeHead,
  encodeHead,
  HEAD_KEY,
  NOTE_KEY,
  storedOf,
  writeStored,
} from "./stored-value.js";
import { Unsynced } from "./unsynced.js";
import { Version } from "./version.js";
import { checkBeforeWriting, checkTables } from "./write-check.js";

export type Scanned = { readonly more: boolean; readonly watermark: number };

const FIRST_PAGE_BYTES = 256 * 1024;
const APPEND = { append: true };
const { ABORTABLE, SYNCHRONOUS_COMMIT, NO_SYNC_FLUSH } = TransactionFlags;

/** One folder's LMDB, as the thread that does its slow work has it open. */
export class ThreadFolder {
  readonly #path: string;
  readonly #tables: Tables & { readonly lockFd: number };
  readonly #unsynced: Unsynced;
  /** Only while batches are provisional, since it keeps their memory. */
  #appender: Appender | undefined;

  /** Call it under the write lock. */
  constructor(path: string, lockFd: number) {
    withFile(join(path, "data.mdb"), "r", (fd) => checkTables(Version.newest(fd, path)));
    this.#path = path;
    this.#tables = { ...openTables(path), lockFd };
    this.#unsynced = new Unsynced(path, this.#tables.fd);
  }

  /** Call it under the write lock. False if another batch came first. */
  write(batch: BlockBatch): boolean {
    const { root, fd } = this.#tables;
    const version = Version.newest(fd, this.#path);
    // A write is too long for the map's guard. After this read, it finds the map grown already.
    this.#whileReading(() => {});
    const isNext = headOf(version).revision === batch.revision;
    if (isNext) checkBeforeWriting(version, batch);
    // A killed reader would keep every old page alive.
    root.readerCheck();
    // The asynchronous form commits what came before a throw, and ends the process on a failure.
    // Even an empty write shows readers the commit of a writer that was killed as it ended.
    root.transactionSync(
      () => isNext && this.#apply(version, batch),
      ABORTABLE | SYNCHRONOUS_COMMIT | (batch.provisional ? NO_SYNC_FLUSH : 0),
    );
    if (isNext && !batch.provisional) noteSize(this.#path);
    return isNext;
  }

  read(
    request: BlockRequest,
    spare: ArrayBuffer | undefined,
  ): { result: Scanned; block: Uint8Array } {
    return this.#whileReading(() => {
      const version = Version.committed(this.#tables, this.#path, false);
      const { watermark } = headOf(version);
      const block = new ByteWriter(spare ?? newMemory(FIRST_PAGE_BYTES));
      const options = { checksBounds: request.thorough === true, lendsValues: true };
      const more = new CheckedReader(version, version.table("records"), options).visit(
        request,
        (key, value) => writeEntry(block, key, value),
      );
      return { result: { more, watermark }, block: block.finish() };
    });
  }

  async close(): Promise<void> {
    await this.#unsynced.settle();
    await closeTables(this.#tables);
  }

  /** `ABORT` if the batch is committed already, and LMDB has nothing to write. */
  #apply(version: Version, batch: BlockBatch): unknown {
    const { records, state, fd, lockFd } = this.#tables;
    if (batch.provisional) this.#unsynced.begin();
    else this.#unsynced.end();
    for (const range of batch.clear) this.#clear(range);
    let [last] = records.getKeys({ ...DOWNWARDS, limit: 1 });
    this.#appender = batch.provisional ? (this.#appender ?? new Appender(fd, lockFd)) : undefined;
    if (this.#appender?.append(version, last, batch)) return ABORT;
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
    return undefined;
  }

  #clear(range: KeyRange): void {
    const { records } = this.#tables;
    for (;;) {
      const keys = [...records.getKeys({ ...range, limit: 10_000 })];
      if (keys.length === 0) return;
      // A damaged key can be listed and yet not be found, and would be listed again for ever.
      for (const key of keys)
        if (!records.removeSync(key)) throw damaged(`The keys in ${this.#path} are out of order.`);
    }
  }

  #whileReading<T>(work: () => T): T {
    const { root } = this.#tables;
    const transaction = beginRead(root);
    try {
      return work();
    } finally {
      transaction.done();
      root.resetReadTxn();
    }
  }
}

function headOf(version: Version): ReturnType<typeof decodeHead> {
  return decodeHead(new CheckedReader(version, version.table("state")).get(HEAD_KEY));
}
