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
import { beginRead } from "./database.js";
import { Environment, type OpenFiles } from "./environment.js";
import { CACHED_MS, type Head, LmdbSnapshot, Reading } from "./snapshot.js";
import { storageError } from "./storage-error.js";
import { decodeHead, HEAD_KEY, NOTE_KEY } from "./stored-value.js";
import { Version } from "./version.js";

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
  readonly #tables: OpenFiles;
  readonly #readings = new Set<Reading>();
  /** Lent to those who are content with a cached snapshot. */
  #latest: Reading | undefined;
  #expiry: NodeJS.Timeout | undefined;
  /** The last version that was read. Its pages stay cached for as long as it is the latest. */
  #known: { version: Version; head: Head; reader: CheckedReader } | undefined;
  #closed = false;

  constructor(environment: Environment, tables: OpenFiles) {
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
    const { path } = this.#environment;
    let transaction: Transaction | undefined;
    try {
      transaction = beginRead(this.#tables.root);
      const version = Version.committed(this.#tables, path, true, this.#known?.version);
      if (version !== this.#known?.version) {
        const state = new CheckedReader(version, version.table("state"));
        const head = { ...decodeHead(state.get(HEAD_KEY)), note: state.get(NOTE_KEY) ?? NO_BYTES };
        const reader = new CheckedReader(version, version.table("records"));
        this.#known = { version, head, reader };
      }
      return new Reading(this.#known.head, this.#known.reader, transaction, this.#readings);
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
