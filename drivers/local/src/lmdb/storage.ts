import {
  type BlockBatch,
  type BlockRequest,
  type DataSetStorage,
  NO_BYTES,
  StillOpenError,
  type StorageBatch,
  type StorageSnapshot,
  type StoredBlock,
} from "@stillopen/core/internal";
import type { Transaction } from "lmdb";
import { CheckedReader } from "./checked-reader.js";
import { beginRead, checkedValue, HEAD_KEY, NOTE_KEY, readHead, type Tables } from "./database.js";
import { Environment } from "./environment.js";
import { PageCheck } from "./page-check.js";
import { CACHED_MS, LmdbSnapshot, Reading } from "./snapshot.js";
import { storageError } from "./storage-error.js";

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
  readonly #readings = new Set<Reading>();
  /** Lent to those who are content with a cached snapshot. */
  #latest: Reading | undefined;
  #expiry: NodeJS.Timeout | undefined;
  #note = { revision: 0, bytes: NO_BYTES };
  #closed = false;

  constructor(environment: Environment, tables: Tables) {
    this.#environment = environment;
    this.#tables = tables;
  }

  async snapshot(options?: { cached?: boolean }): Promise<StorageSnapshot> {
    const { path } = this.#environment;
    if (this.#closed) throw new StillOpenError("CLOSED", `${path} is closed.`);
    if (options?.cached && this.#latest && performance.now() <= this.#latest.staleAt)
      return new LmdbSnapshot(this.#latest, path);
    this.#forgetLatest();
    const reading = this.#beginReading();
    const snapshot = new LmdbSnapshot(reading, path);
    if (options?.cached) {
      this.#latest = reading;
      this.#expiry = setTimeout(() => this.#forgetLatest(), CACHED_MS).unref();
    } else {
      // A process that is stopped while it keeps a reading makes the file grow with every batch.
      reading.release();
      this.#tables.root.resetReadTxn();
    }
    return snapshot;
  }

  async readBlock(request: BlockRequest): Promise<StoredBlock> {
    const { path } = this.#environment;
    if (this.#closed) throw new StillOpenError("CLOSED", `${path} is closed.`);
    try {
      return await this.#environment.scan(request);
    } catch (error) {
      throw storageError(error, path);
    }
  }

  apply(batch: StorageBatch): Promise<boolean> {
    return this.#outcomeOf(this.#environment.apply(batch));
  }

  applyBlock(batch: BlockBatch): Promise<boolean> {
    return this.#outcomeOf(this.#environment.apply(batch));
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#forgetLatest();
    // Reading a closed environment would crash the process.
    for (const reading of this.#readings) reading.end();
    await this.#environment.leave();
  }

  async #outcomeOf(applying: Promise<boolean>): Promise<boolean> {
    try {
      return await applying;
    } catch (error) {
      throw storageError(error, this.#environment.path);
    } finally {
      this.#forgetLatest();
    }
  }

  #beginReading(): Reading {
    const { root, records, state, fd } = this.#tables;
    const { path } = this.#environment;
    let transaction: Transaction | undefined;
    try {
      transaction = beginRead(root);
      const { revision, watermark } = readHead(state.get(HEAD_KEY, { transaction }), path);
      if (revision !== this.#note.revision) {
        const stored = state.get(NOTE_KEY, { transaction }) ?? NO_BYTES;
        this.#note = { revision, bytes: checkedValue(NOTE_KEY, stored, path) };
      }
      const head = { revision, watermark, note: this.#note.bytes };
      const reader = new CheckedReader(records, transaction, path, new PageCheck(fd, path));
      return new Reading(head, reader, transaction, this.#readings);
    } catch (error) {
      transaction?.done();
      throw storageError(error, path);
    }
  }

  #forgetLatest(): void {
    clearTimeout(this.#expiry);
    this.#latest?.release();
    this.#latest = undefined;
  }
}
