import {
  checkOptions,
  type DataSetState,
  dataSetNotFound,
  type KeyRange,
  type State,
  StillOpenError,
  successorOf,
  Tallies,
} from "@stillopen/core/internal";
import type { Readable } from "@stillopen/objects/internal";
import * as v from "valibot";
import { encodeKey, type Key } from "../encoding/keys.js";
import { refuseOptions } from "./no-options.js";
import { pendingError } from "./resolve.js";
import { type Entry, entryOf, planScan, type ScanOptions } from "./scan.js";
import type { DataSetInfo } from "./store.js";

const FIRST_PAGE_RECORDS = 16;
const PAGE = { maxRecords: 4096, maxBytes: 2 ** 20 };

/** A store as it was at one position. */
export class Past implements AsyncDisposable {
  readonly timeline: string;
  readonly position: number;
  readonly time: number;
  readonly #state: State;
  readonly #records: () => Readable;
  readonly #close: () => Promise<void>;
  #closed = false;

  constructor(timeline: string, state: State, records: Readable, close: () => Promise<void>) {
    this.timeline = timeline;
    this.position = state.point.position;
    this.time = state.point.time;
    this.#state = state;
    this.#close = close;
    this.#records = () => {
      if (this.#closed) throw new StillOpenError("CLOSED", "This view of the past is closed.");
      return records;
    };
  }

  async listDataSets(...surplus: []): Promise<DataSetInfo[]> {
    refuseOptions("listDataSets", surplus);
    return this.#state.dataSets
      .map(({ name, count, pending }) => ({ name, count, ...(pending && { pending }) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async dataSet<K extends Key = Key, V = unknown>(
    name: string,
    options: { readonly create?: false | undefined } = {},
  ): Promise<PastDataSet<K, V>> {
    // So that code which reads a store can read its past too.
    checkOptions("dataSet", { create: v.optional(v.literal(false)) }, options);
    const found = this.#state.dataSets.find((each) => each.name === name);
    if (!found) throw dataSetNotFound(name);
    if (found.pending) throw pendingError(name);
    return new PastDataSet(found, this.#records);
  }

  async close(...surplus: []): Promise<void> {
    refuseOptions("close", surplus);
    this.#closed = true;
    return this.#close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export class PastDataSet<K extends Key = Key, V = unknown> {
  readonly name: string;
  readonly #state: DataSetState;
  readonly #records: () => Readable;

  constructor(state: DataSetState, records: () => Readable) {
    this.name = state.name;
    this.#state = state;
    this.#records = records;
  }

  async get(key: K, ...surplus: []): Promise<V | undefined> {
    refuseOptions("get", surplus);
    const address = encodeKey(this.#state.id, key);
    const value = await this.#records().get(address);
    return value && entryOf<K, V>({ key: address, value }).value;
  }

  /** A scan of the whole data set ends by checking its count and digest. */
  async *scan(options: ScanOptions<K> = {}): AsyncGenerator<Entry<K, V>> {
    const { range, reverse, limit } = planScan(this.#state.id, options);
    const tallies = new Tallies();
    let count = 0;
    let maxRecords = FIRST_PAGE_RECORDS;
    for (
      let rest: KeyRange | undefined = range;
      rest;
      maxRecords = Math.min(maxRecords * 8, PAGE.maxRecords)
    ) {
      const { records, more } = await this.#records().scan({
        ...rest,
        ...PAGE,
        maxRecords,
        reverse,
      });
      for (const record of records) {
        if (count++ >= limit) return;
        tallies.change(record.key, undefined, record.value);
        yield entryOf(record);
      }
      const last: Uint8Array | undefined = more ? records.at(-1)?.key : undefined;
      rest =
        last &&
        (reverse ? { start: rest.start, end: last } : { start: successorOf(last), end: rest.end });
    }
    if ([options.start, options.end, options.prefix].every((bound) => bound === undefined)) {
      tallies.check([this.#state], "The repository's copy", "Run verify.");
    }
  }
}
