import { isStillOpenError, throwIfAborted } from "@stillopen/core";
import type { DataSet, Store } from "@stillopen/store";
import { type Failure, failureOf } from "../failure.js";
import { countOf } from "../output/format.js";
import type { NumberedRecord } from "./records.js";

const TRANSACTION_BYTES = 2 * 2 ** 20;

/** Commits records in the order of their lines, and knows how far that has come. */
export class Loader {
  records = 0;
  /** Of the last commit. */
  position: number | undefined;
  readonly #openStore: () => Promise<Store>;
  readonly #name: string;
  readonly #signal: AbortSignal;
  #store: Store | undefined;
  #dataSet: DataSet | undefined;
  #waiting: NumberedRecord[] = [];
  #waitingBytes = 0;
  #importedThrough = 0;
  #uncertainThrough: number | undefined;
  #hasAll = false;

  /** The store is opened for the first commit, so that input that starts badly creates none. */
  constructor(openStore: () => Promise<Store>, dataSet: string, signal: AbortSignal) {
    this.#openStore = openStore;
    this.#name = dataSet;
    this.#signal = signal;
  }

  async load(groups: AsyncIterable<readonly NumberedRecord[]>): Promise<void> {
    try {
      await this.#commitAll(groups);
    } catch (error) {
      // What was committed is safe even if closing fails, and the first error says more.
      await this.#store?.close().catch(() => {});
      throw error;
    }
    this.#hasAll = true;
    await this.#store?.close();
  }

  /** The error, with exactly which lines are in the store. */
  explain(error: unknown): Failure {
    const [imported, uncertain] = [this.#importedThrough, this.#uncertainThrough];
    const details = {
      records: this.records,
      importedThroughLine: imported,
      uncertainThroughLine: uncertain,
    };
    return failureOf(error).leaving(this.#state(), details);
  }

  #state(): string {
    if (this.#hasAll) return "Every line was imported.";
    const [imported, uncertain] = [this.#importedThrough, this.#uncertainThrough];
    if (imported === 0 && uncertain === undefined) return "Nothing was imported.";
    return [
      imported > 0 && `Imported: lines 1 to ${imported} (${countOf(this.records, "record")}).`,
      uncertain && `Imported whole or not at all: lines ${imported + 1} to ${uncertain}.`,
      `Not imported: line ${(uncertain ?? imported) + 1} onwards.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  async #commitAll(groups: AsyncIterable<readonly NumberedRecord[]>): Promise<void> {
    try {
      for await (const group of groups) {
        for (const record of group) {
          this.#waiting.push(record);
          this.#waitingBytes += record.bytes;
          if (this.#waitingBytes >= TRANSACTION_BYTES) await this.#commitWaiting();
        }
      }
    } catch (error) {
      const { code, details } = failureOf(error);
      if (code !== "BAD_INPUT") throw error;
      if (this.#waiting.length > 0) await this.#commitWaiting();
      // Any lines between the last record and the bad one are blank.
      if (this.records > 0) this.#importedThrough = (details.line as number) - 1;
      throw error;
    }
    await this.#commitWaiting();
  }

  async #commitWaiting(): Promise<void> {
    const records = this.#waiting;
    this.#waiting = [];
    this.#waitingBytes = 0;
    throwIfAborted(this.#signal);
    this.#store ??= await this.#openStore();
    this.#dataSet ??= await this.#store.dataSet(this.#name);
    await this.#commit(this.#store, this.#dataSet, records);
  }

  async #commit(store: Store, dataSet: DataSet, records: readonly NumberedRecord[]): Promise<void> {
    const last = records.at(-1);
    if (!last) return;
    try {
      const { position } = await store.transaction(
        (tx) => {
          for (const { key, value } of records) tx.put(dataSet, key, value);
        },
        { signal: this.#signal },
      );
      this.position = position;
      this.records += records.length;
      this.#importedThrough = last.line;
    } catch (error) {
      if (isStillOpenError(error, "COMMIT_UNKNOWN")) this.#uncertainThrough = last.line;
      if (!isStillOpenError(error, "LIMIT_EXCEEDED") || records.length === 1) throw error;
      // The values that are replaced count towards the limit too, and may be far larger.
      const half = records.length >> 1;
      await this.#commit(store, dataSet, records.slice(0, half));
      await this.#commit(store, dataSet, records.slice(half));
    }
  }
}
