import { setImmediate } from "node:timers/promises";
import {
  type Batch,
  Catalog,
  type DataSetStorage,
  damaged,
  endOf,
  isStillOpenError,
  type Point,
  type State,
  type StorageSnapshot,
} from "@stillopen/core";
import type { CommitLog } from "../log/commit-log.js";
import { ChangeBuffer, HISTORY_BYTES } from "./buffer.js";
import { View } from "./view.js";

export interface ViewOptions {
  /** False where a view that is behind does no harm, which can save requests. */
  readonly toEnd?: boolean;
  /** Looks for the latest write-back, and fills in the view's `state`. */
  readonly withState?: boolean;
}

interface Waiter extends ViewOptions {
  resolve(view: View): void;
  reject(error: unknown): void;
}

const BYTES_BETWEEN_YIELDS = 2 ** 20;

/**
 * One handle's picture of the store: storage at its watermark, and the log from there. Opening a
 * store after a crash is nothing more than building this.
 */
export class Replica {
  head: Point;
  catalog: Catalog;
  buffer: ChangeBuffer;
  /** The positions that running transactions read from. */
  readonly bases = new Set<{ readonly basis: number }>();
  /** The position of the last backup request that was read, and whom to tell of the next. */
  lastRequest = 0;
  onRequest: (() => void) | undefined;
  readonly #storage: DataSetStorage;
  readonly #log: CommitLog;
  readonly #stateOf: (snapshot: StorageSnapshot) => State;
  #dataSets: ReadonlySet<number> | undefined;
  #waiting: Waiter[] = [];
  #refreshing: Promise<void> | undefined;

  constructor(
    storage: DataSetStorage,
    log: CommitLog,
    state: State,
    stateOf: (snapshot: StorageSnapshot) => State,
  ) {
    this.#storage = storage;
    this.#log = log;
    this.#stateOf = stateOf;
    this.head = state.point;
    this.catalog = new Catalog(state.dataSets);
    this.buffer = new ChangeBuffer(state.point.position);
  }

  /** The store as of some moment after this call. Callers that come together share one look. */
  view(options: ViewOptions = {}): Promise<View> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...options, resolve, reject });
      this.#refreshing ??= Promise.resolve().then(() => this.#serve());
    });
  }

  async idle(): Promise<void> {
    await this.#refreshing;
  }

  async #serve(): Promise<void> {
    while (this.#waiting.length > 0) {
      const waiters = this.#waiting.splice(0);
      try {
        const toEnd = waiters.some((waiter) => waiter.toEnd !== false);
        const withState = waiters.some((waiter) => waiter.withState);
        const view = await this.#refresh(toEnd, withState);
        if (withState) view.state = { point: this.head, dataSets: this.catalog.list() };
        view.users = waiters.length;
        for (const waiter of waiters) waiter.resolve(view);
      } catch (error) {
        for (const waiter of waiters) waiter.reject(error);
      }
    }
    this.#refreshing = undefined;
  }

  async #refresh(toEnd: boolean, latest: boolean): Promise<View> {
    let snapshot = await this.#storage.snapshot({ cached: !latest });
    try {
      for (;;) {
        if (snapshot.watermark > this.head.position && this.bases.size === 0)
          this.#skipTo(snapshot);
        const trouble = await this.#follow(toEnd, snapshot.watermark);
        if (!trouble) break;
        // If we slept while that part of the log was written back and retired, nothing is wrong.
        const stale = snapshot;
        snapshot = await this.#storage.snapshot();
        stale.release();
        if (snapshot.watermark <= this.head.position) throw asDamage(trouble);
        this.#skipTo(snapshot);
      }
      if (snapshot.watermark < this.buffer.floor)
        throw damaged("The store's data has gone back in time.");
      if (snapshot.watermark > this.buffer.floor)
        this.buffer.trim(snapshot.watermark, this.#oldestBasis());
    } catch (error) {
      snapshot.release();
      throw error;
    }
    this.#dataSets ??= new Set(this.catalog.list().map(({ id }) => id));
    return new View(snapshot, this.buffer.versions, this.head, this.#dataSets);
  }

  /** Reads the log. Returns what stopped it short, if starting from storage might mend that. */
  async #follow(toEnd: boolean, watermark: number): Promise<Error | undefined> {
    const tooFarBehind = (): Error => damaged(`The log ends before position ${watermark}.`);
    let yieldAt = this.buffer.bytes + BYTES_BETWEEN_YIELDS;
    try {
      for await (const batch of this.#log.read(toEnd || watermark > this.head.position)) {
        this.#apply(batch);
        if (this.buffer.bytes < yieldAt) continue;
        if (this.buffer.bytes > HISTORY_BYTES && watermark > this.head.position) break;
        yieldAt = this.buffer.bytes + BYTES_BETWEEN_YIELDS;
        if (toEnd) await setImmediate();
      }
    } catch (error) {
      if (isStillOpenError(error, "RETIRED", "DAMAGED", "FOREIGN_HISTORY")) return error;
      throw error;
    }
    return watermark > this.head.position ? tooFarBehind() : undefined;
  }

  #apply(batch: Batch): void {
    for (const commit of batch.commits) {
      this.catalog.apply(commit);
      for (const { type } of commit.events) {
        if (type === "request") this.#requested(commit.position);
        else this.#dataSets = undefined;
      }
    }
    this.buffer.add(batch);
    this.head = endOf(batch);
  }

  #requested(position: number): void {
    this.#log.renewTieUps();
    this.lastRequest = position;
    this.onRequest?.();
  }

  #skipTo(snapshot: StorageSnapshot): void {
    const { point, dataSets } = this.#stateOf(snapshot);
    this.head = point;
    this.catalog = new Catalog(dataSets);
    this.buffer = new ChangeBuffer(point.position);
    this.#dataSets = undefined;
    this.#log.seek(point);
    // A backup's request may lie in what was skipped.
    this.#log.renewTieUps();
  }

  #oldestBasis(): number {
    let oldest = Number.POSITIVE_INFINITY;
    for (const { basis } of this.bases) oldest = Math.min(oldest, basis);
    return oldest;
  }
}

function asDamage(trouble: Error): Error {
  if (isStillOpenError(trouble, "DAMAGED")) return trouble;
  return damaged(`The store's data and its log do not meet. ${trouble.message}`, {
    cause: trouble,
    hint: "One of them may be an old copy. Put the right one back, or restore from a backup.",
  });
}
