import {
  type DataSetStorage,
  damaged,
  messageOf,
  NO_BYTES,
  type Page,
  type ScanRequest,
  StillOpenError,
  type StorageBatch,
  type StorageSnapshot,
} from "@stillopen/core";
import type { Transaction } from "lmdb";
import { diskError } from "../disk-error.js";
import { CheckedReader } from "./checked-reader.js";
import { checkedValue, HEAD_KEY, NOTE_KEY, readHead, type Table, type Tables } from "./database.js";
import { Environment } from "./environment.js";

/** MDB_PAGE_NOTFOUND, MDB_CORRUPTED and MDB_INVALID, then our own code from the writer thread. */
const DAMAGE_CODES: unknown[] = [-30797, -30796, -30793, "DAMAGED"];

function storageError(error: unknown, path: string): Error {
  if (error instanceof StillOpenError) return error;
  if (!DAMAGE_CODES.includes(Reflect.get(Object(error), "code"))) return diskError(error, path);
  return damaged(`The data in ${path} is damaged: ${messageOf(error)}`, { cause: error });
}

export async function openLmdbStorage(path: string): Promise<DataSetStorage> {
  try {
    const { environment, tables } = await Environment.join(path);
    return new LmdbStorage(environment, tables);
  } catch (error) {
    throw storageError(error, path);
  }
}

class LmdbStorage implements DataSetStorage {
  readonly #environment: Environment;
  readonly #tables: Tables;
  readonly #snapshots = new Set<StorageSnapshot>();
  #note = { revision: 0, bytes: NO_BYTES };
  #closed = false;

  constructor(environment: Environment, tables: Tables) {
    this.#environment = environment;
    this.#tables = tables;
  }

  async snapshot(): Promise<StorageSnapshot> {
    const { root, records, state } = this.#tables;
    const { path } = this.#environment;
    if (this.#closed) throw new StillOpenError("CLOSED", `${path} is closed.`);
    let transaction: Transaction | undefined;
    try {
      // Other processes' commits are invisible until this.
      root.resetReadTxn();
      transaction = root.useReadTransaction();
      const { revision, watermark } = readHead(state.get(HEAD_KEY, { transaction }), path);
      if (revision !== this.#note.revision) {
        const stored = state.get(NOTE_KEY, { transaction }) ?? NO_BYTES;
        this.#note = { revision, bytes: checkedValue(NOTE_KEY, stored, path) };
      }
      const head = { revision, watermark, note: this.#note.bytes };
      return new LmdbSnapshot(head, records, transaction, path, this.#snapshots);
    } catch (error) {
      transaction?.done();
      throw storageError(error, path);
    }
  }

  apply(batch: StorageBatch): Promise<boolean> {
    return this.#environment.apply(batch).catch((error) => {
      throw storageError(error, this.#environment.path);
    });
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    // Reading a closed environment would crash the process.
    for (const snapshot of this.#snapshots) snapshot.release();
    await this.#environment.leave();
  }
}

class LmdbSnapshot implements StorageSnapshot {
  readonly revision: number;
  readonly watermark: number;
  readonly note: Uint8Array;
  readonly #reader: CheckedReader;
  readonly #transaction: Transaction;
  readonly #path: string;
  readonly #live: Set<StorageSnapshot>;

  constructor(
    head: Pick<StorageSnapshot, "revision" | "watermark" | "note">,
    records: Table,
    transaction: Transaction,
    path: string,
    live: Set<StorageSnapshot>,
  ) {
    this.revision = head.revision;
    this.watermark = head.watermark;
    this.note = head.note;
    this.#reader = new CheckedReader(records, transaction, path);
    this.#transaction = transaction;
    this.#path = path;
    this.#live = live.add(this);
  }

  async get(key: Uint8Array): Promise<Uint8Array | undefined> {
    return this.getNow(key);
  }

  getNow(key: Uint8Array): Uint8Array | undefined {
    return this.#read(() => this.#reader.get(key));
  }

  async scan(request: ScanRequest): Promise<Page> {
    return this.#read(() => this.#reader.scan(request));
  }

  release(): void {
    if (this.#live.delete(this)) this.#transaction.done();
  }

  #read<T>(read: () => T): T {
    if (!this.#live.has(this)) throw new StillOpenError("CLOSED", `${this.#path} is closed.`);
    try {
      return read();
    } catch (error) {
      throw storageError(error, this.#path);
    }
  }
}
