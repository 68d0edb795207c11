import {
  byteString,
  type KeyRange,
  refusePromise,
  StillOpenError,
  type StorageWrite,
  type StoredRecord,
  throwIfAborted,
} from "@stillopen/core/internal";
import { encodeKey, hasBytes, type Key } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";
import { BYTES_PER_CHANGE, checkTransactionSize, LIMITS } from "../limits.js";
import type { Proposal } from "../updater/proposal.js";
import { type OwnWritesIn, RangeReader, type ScanPlan } from "../updater/range-reader.js";
import type { Ticket } from "../updater/tickets.js";
import type { View } from "../updater/view.js";
import { refuseOptions } from "./no-options.js";
import { OwnWrites } from "./own-writes.js";
import { inDataSet, type Named, resolveIn } from "./resolve.js";
import {
  type Entry,
  entryOf,
  keyOf,
  planScan,
  rangeThrough,
  type ScanOptions,
  walk,
} from "./scan.js";
import { encodeChecked } from "./schema.js";

/** Values that were read are kept as before images, up to this many bytes. */
const KEPT_READ_BYTES = 4 * 2 ** 20;

export interface AttemptContext {
  readonly timeline: string;
  readonly readOnly: boolean;
}

/** One run of a transaction's callback, which sees it as a `Transaction`. */
export class Attempt implements Proposal {
  readonly basis: number;
  readonly ticket: Ticket;
  readonly reads = new Map<string, { value: Uint8Array | undefined } | undefined>();
  readonly ranges: KeyRange[] = [];
  readonly writes = new Map<string, StorageWrite>();
  readonly dataSets: number[] = [];
  /** False once the callback has returned. */
  running = true;
  putsByteKey = false;
  readonly maxBytes: number = LIMITS.transactionBytes;
  /** Set once a schema has taken its time over a put. Every later call waits for it, and so does the commit. */
  checking: Promise<void> | undefined;
  readonly #view: View;
  readonly #context: AttemptContext;
  readonly #signal: AbortSignal | undefined;
  /** Kept from the first scan on. */
  #ordered: OwnWrites | undefined;
  #writtenBytes = 0;
  #keptBytes = 0;

  constructor(view: View, ticket: Ticket, context: AttemptContext, signal?: AbortSignal) {
    this.#view = view;
    this.basis = view.head.position;
    this.ticket = ticket;
    this.#context = context;
    this.#signal = signal;
  }

  get<K extends Key, V>(dataSet: Named, key: K, ...surplus: []): Promise<V | undefined> {
    try {
      refuseOptions("get", surplus);
      const encoded = encodeKey(this.#use(dataSet), key);
      const found =
        this.checking?.then(() => this.read(dataSet, encoded)) ?? this.read(dataSet, encoded);
      return found instanceof Promise
        ? found.then(decodeIfPresent<V>)
        : Promise.resolve(decodeIfPresent<V>(found));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** A promise only if storage has to wait. */
  read(dataSet: Named, encoded: Buffer): Uint8Array | undefined | Promise<Uint8Array | undefined> {
    const address = inDataSet(encoded, this.#use(dataSet));
    const name = byteString(address);
    const known = this.writes.get(name) ?? this.reads.get(name);
    if (known) return known.value;
    this.reads.set(name, undefined);
    const found = this.#view.get(name, address);
    return found instanceof Promise
      ? found.then((value) => this.#keep(name, value))
      : this.#keep(name, found);
  }

  scan<K extends Key, V>(
    dataSet: Named,
    options: ScanOptions<K> = {},
  ): AsyncGenerator<Entry<K, V>> {
    return this.#scan(
      planScan(this.#use(dataSet), options),
      this.#ownWrites(options),
      entryOf<K, V>,
    );
  }

  keys<K extends Key>(dataSet: Named, options: ScanOptions<K> = {}): AsyncGenerator<K> {
    return this.#scan(
      planScan(this.#use(dataSet), options, "keys"),
      this.#ownWrites(options),
      keyOf<K>,
    );
  }

  async count<K extends Key>(dataSet: Named, options: ScanOptions<K> = {}): Promise<number> {
    const plan = planScan(this.#use(dataSet), options, "count");
    const index = this.ranges.push(plan.range) - 1;
    const { count, range } = await walk(
      this.#view,
      plan,
      await this.#ownWrites(options),
      () => void this.#checkRunning(),
    );
    this.ranges[index] = range;
    return count;
  }

  put<K extends Key, V>(dataSet: Named, key: K, value: V, ...surplus: []): void {
    refuseOptions("put", surplus);
    this.#writeInOrder(dataSet, encodeKey(this.#use(dataSet), key), encodeChecked(dataSet, value));
  }

  delete(dataSet: Named, key: Key, ...surplus: []): void {
    refuseOptions("delete", surplus);
    this.#writeInOrder(dataSet, encodeKey(this.#use(dataSet), key), undefined);
  }

  #writeInOrder(
    dataSet: Named,
    encoded: Buffer,
    value: Buffer | Promise<Buffer> | undefined,
  ): void {
    if (!this.checking && !(value instanceof Promise)) {
      this.write(dataSet, encoded, value);
      return;
    }
    this.checking = Promise.all([value, this.checking]).then(([checked]) =>
      this.write(dataSet, encoded, checked),
    );
    // Its failure is thrown by the next read, or when the callback has returned.
    this.checking.catch(() => {});
  }

  /** The writes that were made before this call. */
  #ownWrites({ reverse = false }: ScanOptions): OwnWritesIn | Promise<OwnWritesIn> {
    const freeze = (): OwnWritesIn => {
      this.#ordered ??= new OwnWrites(this.writes);
      return this.#ordered.freeze(reverse);
    };
    const own = this.checking?.then(freeze);
    own?.catch(() => {});
    return own ?? freeze();
  }

  async *#scan<T>(
    plan: ScanPlan,
    own: OwnWritesIn | Promise<OwnWritesIn>,
    decode: (record: StoredRecord) => T,
  ): AsyncGenerator<T> {
    const { range, limit } = plan;
    if (limit === 0) return;
    this.#checkRunning();
    // Only the part that the callback has seen can conflict.
    const index = this.ranges.push({ start: range.start, end: range.start }) - 1;
    let count = 0;
    for (const reader = new RangeReader(this.#view, plan, await own); !reader.done; ) {
      for (const record of await reader.next()) {
        this.ranges[index] = rangeThrough(plan, record.key);
        yield decode(record);
        if (++count >= limit) return;
        this.#checkRunning();
      }
    }
    this.ranges[index] = range;
  }

  write(dataSet: Named, encoded: Buffer, value: Uint8Array | undefined): void {
    const key = inDataSet(encoded, this.#use(dataSet));
    if (this.#context.readOnly) throw readOnlyError();
    const name = byteString(key);
    const replaced = this.writes.get(name);
    const freed = replaced ? (replaced.value?.length ?? 0) : -(BYTES_PER_CHANGE + key.length);
    const bytes = this.#writtenBytes + (value?.length ?? 0) - freed;
    checkTransactionSize(bytes, this.maxBytes);
    this.#writtenBytes = bytes;
    if (value && hasBytes(key)) this.putsByteKey = true;
    const write = { key, value };
    this.writes.set(name, write);
    this.#ordered?.add(name, write);
  }

  #use(dataSet: Named): number {
    this.#checkRunning();
    if (dataSet?.timeline !== this.#context.timeline) {
      refusePromise("The data set", dataSet);
      throw new StillOpenError("INVALID_ARGUMENT", "That is not a data set of this store.", {
        hint: "Pass what this store's dataSet() returned.",
      });
    }
    const id = resolveIn(this.#view, dataSet);
    if (this.dataSets.at(-1) !== id && !this.dataSets.includes(id)) this.dataSets.push(id);
    return id;
  }

  #keep(name: string, value: Uint8Array | undefined): Uint8Array | undefined {
    this.#keptBytes += value?.length ?? 0;
    if (this.#keptBytes <= KEPT_READ_BYTES) this.reads.set(name, { value });
    return value;
  }

  #checkRunning(): void {
    throwIfAborted(this.#signal);
    if (this.running) return;
    throw new StillOpenError(
      "CLOSED",
      "The transaction's callback has already returned: an await is missing.",
      {
        hint: "Await everything that uses tx before the callback returns.",
      },
    );
  }
}

function decodeIfPresent<V>(bytes: Uint8Array | undefined): V | undefined {
  return bytes && (decodeValue(bytes) as V);
}

export function readOnlyError(): StillOpenError {
  return new StillOpenError("READ_ONLY", "The store was opened with readOnly.", {
    hint: "Open it without readOnly to write.",
  });
}
