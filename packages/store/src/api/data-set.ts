import {
  byteString,
  checkOptions,
  type LongCallOptions,
  longCallEntries,
  type StoredRecord,
} from "@stillopen/core/internal";
import { encodeKey, type Key } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";
import type { Committed } from "../updater/proposal.js";
import { RangeReader, type ScanPlan } from "../updater/range-reader.js";
import { againIfRetired, type View } from "../updater/view.js";
import { type Attempt, readOnlyError } from "./attempt.js";
import { type ClearResult, clearRange, refuseAccidentalWhole } from "./clear.js";
import { refuseOptions } from "./no-options.js";
import { inDataSet, planIn, resolveIn } from "./resolve.js";
import type { Runner } from "./runner.js";
import { type Entry, entryOf, keyOf, planScan, type ScanOptions, walk } from "./scan.js";
import { encodeChecked, type Schema } from "./schema.js";

/** Up to this many records, a scan reads all of them at once, and holds nothing while its caller is slow. */
const SHORT_SCAN = 128;
/** A scan that its caller drops half way would otherwise keep storage's old pages until the store is closed. */
const abandonedScans = new FinalizationRegistry<View>((view) => view.release());

/**
 * Each call is a transaction of its own. Inside a transaction's callback, reads join that one.
 * `In` is what `put` takes, where a schema makes a `V` of something else.
 */
export class DataSet<K extends Key = Key, V = unknown, In = V> {
  readonly name: string;
  /** With `timeline`, tells this data set from any other that has had or will have its name. */
  readonly id: number;
  readonly timeline: string;
  /** It checks each put through this handle. */
  readonly schema: Schema | undefined;
  readonly #runner: Runner;

  constructor(runner: Runner, id: number, name: string, schema: Schema | undefined) {
    this.#runner = runner;
    this.id = id;
    this.name = name;
    this.schema = schema;
    this.timeline = runner.context.timeline;
  }

  /** Undefined if there is no such record. */
  async get(key: K, ...surplus: []): Promise<V | undefined> {
    refuseOptions("get", surplus);
    const runner = this.#runner;
    const { enclosing } = runner;
    if (enclosing) return enclosing.get(this, key);
    const encoded = encodeKey(this.id, key);
    const view = runner.viewNow();
    try {
      if (view?.snapshot.getNow) {
        const address = inDataSet(encoded, resolveIn(view, this));
        const value = view.buffer.isEmpty
          ? view.getStored(address)
          : view.get(byteString(address), address);
        return value && (decodeValue(value as Uint8Array) as V);
      }
    } finally {
      view?.release();
    }
    return runner.call(() => againIfRetired(() => this.#read(encoded)));
  }

  put(key: K, value: In, ...surplus: []): Promise<Committed> {
    return this.#write("put", key, surplus, () => encodeChecked(this, value));
  }

  delete(key: K, ...surplus: []): Promise<Committed> {
    return this.#write("delete", key, surplus, () => undefined);
  }

  /** The records in key order, all as of one position, however long it takes to read them. */
  scan(range: ScanOptions<K> = {}): AsyncGenerator<Entry<K, V>> {
    return (
      this.#runner.enclosing?.scan(this, range) ??
      this.#scan(planScan(this.id, range), entryOf<K, V>)
    );
  }

  /** As `scan`, without the values. */
  keys(range: ScanOptions<K> = {}): AsyncGenerator<K> {
    return (
      this.#runner.enclosing?.keys(this, range) ??
      this.#scan(planScan(this.id, range, "keys"), keyOf<K>)
    );
  }

  /** How many records `scan` would give. The whole data set's count is known without reading any. */
  async count(range: ScanOptions<K> = {}): Promise<number> {
    const { enclosing, engine } = this.#runner;
    if (enclosing) return enclosing.count(this, range);
    const plan = planScan(this.id, range, "count");
    const isWhole = [range.start, range.end, range.prefix].every((bound) => bound === undefined);
    const count = async (): Promise<number> => {
      const view = await engine.view({ withState: isWhole });
      try {
        await engine.harden(view.head.position);
        const id = resolveIn(view, this);
        if (!isWhole) return (await walk(view, planIn(plan, id))).count;
        return Math.min(
          view.state?.dataSets.find((each) => each.id === id)?.count ?? 0,
          plan.limit,
        );
      } finally {
        view.release();
      }
    };
    return this.#runner.call(() => againIfRetired(count));
  }

  /** Deletes the records that `scan` would give, as one commit of any size. */
  clear(range: ScanOptions<K> = {}, options: LongCallOptions = {}): Promise<ClearResult> {
    const runner = this.#runner;
    runner.refuseInsideCallback(
      "clear()",
      "Call it before or after the transaction, or use tx.keys and tx.delete.",
    );
    return (async () => {
      const plan = planScan(this.id, range, "clear");
      refuseAccidentalWhole(range);
      checkOptions("clear", longCallEntries, options);
      if (runner.context.readOnly) throw readOnlyError();
      return runner.call(() => clearRange(runner.engine, this, plan, options));
    })();
  }

  async #read(encoded: Buffer): Promise<V | undefined> {
    const { engine } = this.#runner;
    const view = await engine.view();
    try {
      const { position } = view.head;
      const id = view.dataSets.get(this.id)?.id;
      const address = inDataSet(encoded, id ?? this.id);
      const name = byteString(address);
      // The result depends on this record's last change alone, if that is sure to be in the buffer.
      const plain =
        id === this.id &&
        view.bufferFloor === view.snapshot.watermark &&
        view.buffer.unlisted.length === 0;
      await engine.harden(
        plain ? view.buffer.positionOf(view.buffer.find(name, position)) : position,
      );
      resolveIn(view, this);
      const value = await view.get(name, address);
      return value && (decodeValue(value) as V);
    } finally {
      view.release();
    }
  }

  /** The misuse throws at once, so that it fails the callback even if nobody awaits the write. */
  #write(
    verb: string,
    key: K,
    surplus: readonly unknown[],
    encode: () => Uint8Array | Promise<Uint8Array> | undefined,
  ): Promise<Committed> {
    this.#runner.refuseInsideCallback(
      `A data set's own ${verb}()`,
      `Use tx.${verb}(dataSet, ...).`,
    );
    return (async () => {
      refuseOptions(verb, surplus);
      // Encoded now, in case the caller changes them before the transaction runs.
      const [address, value] = [encodeKey(this.id, key), encode()];
      const write = (tx: Attempt): void | Promise<void> =>
        value instanceof Promise
          ? value.then((checked) => tx.write(this, address, checked))
          : tx.write(this, address, value);
      if (value instanceof Promise) value.catch(() => {});
      const { position, time } = await this.#runner.transact(write, "blind");
      return { position, time };
    })();
  }

  async *#scan<T>(plan: ScanPlan, decode: (record: StoredRecord) => T): AsyncGenerator<T> {
    const { engine } = this.#runner;
    const view = this.#runner.viewNow() ?? (await this.#runner.call(() => engine.view()));
    /** Only this scan refers to it. Undefined once the view is released. */
    let hold: object | undefined = {};
    const release = (): void => {
      if (!hold) return;
      if (isWatched) abandonedScans.unregister(hold);
      hold = undefined;
      view.release();
    };
    let isWatched = false;
    try {
      if (!engine.log.isDurable(view.head.position)) await engine.harden(view.head.position);
      const reader = new RangeReader(view, planIn(plan, resolveIn(view, this)));
      for (let left = plan.limit; left > 0 && !reader.done; ) {
        const next = reader.next();
        let page = next instanceof Promise ? await next : next;
        let isLast: boolean = reader.done;
        if (left <= SHORT_SCAN) {
          const first = firstOf(page, left);
          isLast ||= first.length === left;
          page = first;
        }
        if (isLast) release();
        else if (!isWatched) abandonedScans.register(hold as object, view, hold);
        isWatched = true;
        for (const record of page) {
          yield decode(record);
          if (--left === 0) return;
        }
      }
    } finally {
      release();
    }
  }
}

function firstOf<T>(items: Iterable<T>, count: number): T[] {
  const first: T[] = [];
  for (const item of items) if (first.push(item) === count) break;
  return first;
}
