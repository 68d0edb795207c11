import {
  checkOptions,
  flagSchema,
  type Source,
  StillOpenError,
  signalSchema,
} from "@stillopen/core";
import { answerRequests } from "../backup/answering.js";
import { sourceAt } from "../backup/source.js";
import { checkDataSetName } from "../encoding/checks.js";
import type { Key } from "../encoding/keys.js";
import { checkLimit, LIMITS } from "../limits.js";
import type { Engine } from "../updater/engine.js";
import type { Committed } from "../updater/proposal.js";
import { DataSet } from "./data-set.js";
import { Runner, type TransactionResult } from "./runner.js";
import { readOnlyError, type Transaction } from "./transaction.js";

export interface DataSetInfo {
  readonly name: string;
  readonly count: number;
}

/** One handle on a store. Any number of others, in any process, may be open at the same time. */
export class Store implements Source, AsyncDisposable {
  /** Safe to print. */
  readonly location: string;
  readonly timeline: string;
  readonly #engine: Engine;
  readonly #runner: Runner;
  readonly #stopAnswering: (() => Promise<void>) | undefined;
  #closed: Promise<void> | undefined;

  constructor(engine: Engine, readOnly: boolean) {
    this.location = engine.places.data.location;
    this.timeline = engine.timeline;
    this.#engine = engine;
    this.#runner = new Runner(engine, readOnly);
    this.#stopAnswering = readOnly ? undefined : answerRequests(engine);
  }

  /** The data set with this name. It is created if absent, unless `create` is false. */
  async dataSet<K extends Key = Key, V = unknown>(
    name: string,
    options: { readonly create?: boolean | undefined } = {},
  ): Promise<DataSet<K, V>> {
    checkDataSetName(name);
    checkOptions("dataSet", { create: flagSchema }, options);
    return this.#runner.call(async () => {
      let id = await this.#idOf(name);
      if (id === undefined && (options.create === false || this.#runner.context.readOnly)) {
        throw notFound(name);
      }
      if (id === undefined) {
        await this.#engine.change((catalog, position) => {
          id = catalog.idOf(name) ?? position;
          if (id !== position) return undefined;
          checkLimit("The number of data sets", catalog.size + 1, LIMITS.dataSets, "Drop some.");
          return { type: "create", dataSet: id, name };
        });
      }
      return new DataSet<K, V>(this.#runner, id as number, name);
    });
  }

  /** In order of name. */
  listDataSets(): Promise<DataSetInfo[]> {
    return this.#runner.call(async () => {
      const { dataSets } = await this.#engine.state();
      return dataSets
        .map(({ name, count }) => ({ name, count }))
        .sort((a, b) => (a.name < b.name ? -1 : 1));
    });
  }

  /** Removes a data set and its records in one commit. Its name can be used again at once. */
  async dropDataSet(name: string): Promise<Committed> {
    checkDataSetName(name);
    this.#runner.refuseInsideCallback("dropDataSet()", "Call it before or after the transaction.");
    if (this.#runner.context.readOnly) throw readOnlyError();
    return this.#runner.call(async () => {
      if ((await this.#idOf(name)) === undefined) throw notFound(name);
      const { point } = await this.#engine.change((catalog) => {
        const dataSet = catalog.idOf(name);
        if (dataSet === undefined) throw notFound(name);
        return { type: "drop", dataSet };
      });
      return { position: point.position, time: point.time };
    });
  }

  /**
   * Runs the callback against one position, and commits its writes if nothing that it read has
   * changed; otherwise it runs again. Resolves when the commit is durable. One that only reads gives
   * the position that it read.
   */
  async transaction<T>(
    callback: (tx: Transaction) => T | Promise<T>,
    options?: { readonly signal?: AbortSignal | undefined },
  ): Promise<TransactionResult<T>> {
    if (typeof callback !== "function") {
      throw new StillOpenError("INVALID_ARGUMENT", "transaction() takes a function.");
    }
    if (options !== undefined) checkOptions("transaction", { signal: signalSchema }, options);
    this.#runner.refuseInsideCallback(
      "Another transaction()",
      "Use the tx that the callback was given.",
    );
    return this.#runner.transact(callback, true, options?.signal);
  }

  /** For `backup`. The session has its own handle, and outlives this one. */
  openSession(): ReturnType<Source["openSession"]> {
    return sourceAt(this.#engine.places).openSession();
  }

  /** Lets calls under way finish, and writes this handle's commits back. They are safe either way. */
  async close(): Promise<void> {
    this.#runner.refuseInsideCallback("close()", "Call it after the transaction.");
    this.#closed ??= (async () => {
      await this.#runner.drain();
      await this.#stopAnswering?.();
      await this.#engine.close(true);
    })();
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #idOf(name: string): Promise<number | undefined> {
    const { replica } = this.#engine;
    (await this.#engine.view()).release();
    const id = replica.catalog.idOf(name);
    await this.#engine.harden(id ?? replica.head.position);
    return id;
  }
}

function notFound(name: string): StillOpenError {
  return new StillOpenError("DATA_SET_NOT_FOUND", `There is no data set ${JSON.stringify(name)}.`, {
    hint: "Check the name; listDataSets() gives them all.",
  });
}
