import { type Page, type ScanRequest, StillOpenError, type StorageSnapshot } from "@stillopen/core";
import type { Transaction } from "lmdb";
import type { CheckedReader } from "./checked-reader.js";
import { storageError } from "./storage-error.js";

/** How long a reading is lent out again. It keeps old pages alive meanwhile. */
export const CACHED_MS = 50;

export type Head = Pick<StorageSnapshot, "revision" | "watermark" | "note">;

/** One read transaction, which several snapshots share. It ends with its last user. */
export class Reading {
  readonly head: Head;
  readonly staleAt = performance.now() + CACHED_MS;
  /** Undefined once it has ended. */
  reader: CheckedReader | undefined;
  users = 1;
  readonly #transaction: Transaction;
  readonly #live: Set<Reading>;

  constructor(head: Head, reader: CheckedReader, transaction: Transaction, live: Set<Reading>) {
    this.head = head;
    this.reader = reader;
    this.#transaction = transaction;
    this.#live = live.add(this);
  }

  release(): void {
    if (--this.users === 0) this.end();
  }

  end(): void {
    this.reader = undefined;
    if (this.#live.delete(this)) this.#transaction.done();
  }
}

export class LmdbSnapshot implements StorageSnapshot {
  readonly revision: number;
  readonly watermark: number;
  readonly note: Uint8Array;
  #reading: Reading | undefined;
  readonly #path: string;

  constructor(reading: Reading, path: string) {
    this.revision = reading.head.revision;
    this.watermark = reading.head.watermark;
    this.note = reading.head.note;
    this.#reading = reading;
    this.#path = path;
    reading.users++;
  }

  async get(key: Uint8Array): Promise<Uint8Array | undefined> {
    return this.getNow(key);
  }

  getNow(key: Uint8Array): Uint8Array | undefined {
    return this.#read((reader) => reader.get(key));
  }

  async scan(request: ScanRequest): Promise<Page> {
    return this.scanNow(request);
  }

  scanNow(request: ScanRequest): Page {
    return this.#read((reader) => reader.scan(request));
  }

  release(): void {
    this.#reading?.release();
    this.#reading = undefined;
  }

  #read<T>(read: (reader: CheckedReader) => T): T {
    const reader = this.#reading?.reader;
    if (!reader) throw new StillOpenError("CLOSED", `${this.#path} is closed.`);
    try {
      return read(reader);
    } catch (error) {
      throw storageError(error, this.#path);
    }
  }
}
