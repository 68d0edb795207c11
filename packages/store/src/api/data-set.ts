import { byteString } from "@stillopen/core/internal";
import { encodeKey, type Key } from "../encoding/keys.js";
import { decodeValue, encodeValue } from "../encoding/values.js";
import type { Committed } from "../updater/proposal.js";
import { againIfRetired } from "../updater/view.js";
import type { Attempt } from "./attempt.js";
import { refuseOptions } from "./no-options.js";
import { inDataSet, resolveIn } from "./resolve.js";
import type { Runner } from "./runner.js";
import { type Entry, entryOf, planScan, type ScanOptions } from "./scan.js";

/** Each call is a transaction of its own. Inside a transaction's callback, reads join that one. */
export class DataSet<K extends Key = Key, V = unknown> {
  readonly name: string;
  /** With `timeline`, tells this data set from any other that has had or will have its name. */
  readonly id: number;
  readonly timeline: string;
  readonly #runner: Runner;

  constructor(runner: Runner, id: number, name: string) {
    this.#runner = runner;
    this.id = id;
    this.name = name;
    this.timeline = runner.context.timeline;
  }

  /** Undefined if there is no such record. */
  async get(key: K, ...surplus: []): Promise<V | undefined> {
    refuseOptions("get", surplus);
    const { enclosing } = this.#runner;
    if (enclosing) return enclosing.get(this, key);
    const address = encodeKey(this.id, key);
    return this.#runner.call(() => againIfRetired(() => this.#read(address)));
  }

  put(key: K, value: V, ...surplus: []): Promise<Committed> {
    return this.#write("put", key, surplus, () => encodeValue(value));
  }

  delete(key: K, ...surplus: []): Promise<Committed> {
    return this.#write("delete", key, surplus, () => undefined);
  }

  /** The records in key order, all as of one position, however long it takes to read them. */
  scan(options: ScanOptions<K> = {}): AsyncGenerator<Entry<K, V>> {
    // Planned here too, so that bad options throw at once.
    planScan(this.id, options);
    return this.#runner.enclosing?.scan(this, options) ?? this.#scan({ ...options });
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
      const plain = id === this.id && view.bufferFloor === view.snapshot.watermark;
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
    encode: () => Uint8Array | undefined,
  ): Promise<Committed> {
    this.#runner.refuseInsideCallback(
      `A data set's own ${verb}()`,
      `Use tx.${verb}(dataSet, ...).`,
    );
    return (async () => {
      refuseOptions(verb, surplus);
      // Encoded now, in case the caller changes them before the transaction runs.
      const [address, value] = [encodeKey(this.id, key), encode()];
      const write = (tx: Attempt): void => tx.write(this, address, value);
      const { position, time } = await this.#runner.transact(write, false);
      return { position, time };
    })();
  }

  async *#scan(options: ScanOptions<K>): AsyncGenerator<Entry<K, V>> {
    const { engine } = this.#runner;
    const view = await this.#runner.call(() => engine.view());
    try {
      await engine.harden(view.head.position);
      const { range, reverse, limit } = planScan(resolveIn(view, this), options);
      let count = 0;
      for await (const page of view.pages(range, reverse)) {
        for (const record of page) {
          if (count++ >= limit) return;
          yield entryOf(record);
        }
        if (count >= limit) return;
      }
    } finally {
      view.release();
    }
  }
}
