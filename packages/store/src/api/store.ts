import { setMaxListeners } from "node:events";
import {
  type Batch,
  checkOptions,
  dataSetNotFound,
  type Fork,
  flagSchema,
  type LongCallOptions,
  longCallEntries,
  refusePromise,
  type SessionPurpose,
  type Source,
  type SourceSession,
  type State,
  StillOpenError,
  signalSchema,
  throwIfAborted,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { type Answerer, answerRequests } from "../backup/answering.js";
import { sourceAt } from "../backup/source.js";
import { checkDataSetName, checkName } from "../encoding/checks.js";
import type { Key } from "../encoding/keys.js";
import { type HoldInfo, type HoldOptions, holdAt } from "../hold/hold.js";
import type { Engine } from "../updater/engine.js";
import type { Committed } from "../updater/proposal.js";
import { readOnlyError } from "./attempt.js";
import { createDataSet, dropDataSet, findDataSet } from "./catalog-calls.js";
import { DataSet } from "./data-set.js";
import { loadUnlogged, type Records } from "./load.js";
import { refuseOptions } from "./no-options.js";
import { batchesFrom, type OlderLog } from "./past-commits.js";
import { changesTo, type RecordChange } from "./record-history.js";
import { Runner, type TransactionResult } from "./runner.js";
import { type Schema, schemaOption } from "./schema.js";
import type { Transaction } from "./transaction.js";
import { type UndoOptions, type UndoResult, undo } from "./undo.js";
import { Watch, type WatchedCommit, type WatchOptions } from "./watch.js";

export interface DataSetInfo {
  readonly name: string;
  readonly count: number;
  /** Set while it is recovery-pending. A store's recovery is complete when none is. */
  readonly pending?: true;
}

export interface DataSetOptions<V = unknown, In = V> {
  /** False makes a missing data set an error. */
  readonly create?: boolean | undefined;
  /** Types the handle, and checks each put through it. What the schema gives back is what is stored. */
  readonly schema?: Schema<In, V> | undefined;
}

const watchEntries = {
  after: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0))),
  dataSets: v.optional(v.array(v.union([v.string(), v.looseObject({ name: v.string() })]))),
  signal: signalSchema,
};

/** One commit, or the first and last of a range. */
export type Commits = number | { readonly from: number; readonly to: number };

const commitsSchema = v.object({
  from: v.pipe(v.number(), v.safeInteger()),
  to: v.pipe(v.number(), v.safeInteger()),
});

/** One handle on a store. Any number of others, in any process, may be open at the same time. */
export class Store implements Source, AsyncDisposable {
  /** Safe to print. */
  readonly location: string;
  /** Whether it was opened with a passphrase. */
  readonly encrypted: boolean;
  readonly timeline: string;
  /** The timelines that it was restored from, its parent first. */
  readonly ancestors: readonly Fork[];
  readonly #engine: Engine;
  readonly #runner: Runner;
  readonly #answerer: Answerer | undefined;
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(engine: Engine, readOnly: boolean) {
    this.location = engine.places.data.location;
    this.encrypted = engine.places.hasPassphrase;
    this.timeline = engine.timeline;
    this.ancestors = engine.ancestry.ancestors;
    this.#engine = engine;
    // Each open watch listens to it.
    setMaxListeners(0, this.#closing.signal);
    this.#runner = new Runner(engine, readOnly);
    this.#answerer = readOnly ? undefined : answerRequests(engine);
  }

  /** The data set with this name. It is created if absent, unless `create` is false. */
  async dataSet<K extends Key = Key, V = unknown, In = V>(
    name: string,
    options: DataSetOptions<V, In> = {},
  ): Promise<DataSet<K, V, In>> {
    checkDataSetName(name);
    checkOptions("dataSet", { create: flagSchema, schema: schemaOption }, options);
    return this.#runner.call(async () => {
      const id = await findDataSet(this.#engine, name);
      if (id === undefined && (options.create === false || this.#runner.context.readOnly))
        throw dataSetNotFound(name);
      if (id === undefined)
        this.#runner.refuseInsideCallback(
          "Creating a data set",
          "Call dataSet() before the transaction.",
        );
      return new DataSet(
        this.#runner,
        id ?? (await createDataSet(this.#engine, name)),
        name,
        options.schema,
      );
    });
  }

  /** In order of name. */
  async listDataSets(...surplus: []): Promise<DataSetInfo[]> {
    refuseOptions("listDataSets", surplus);
    return this.#runner.call(async () =>
      (await this.#engine.state()).dataSets
        .map(({ name, count, pending }) => ({ name, count, ...(pending && { pending }) }))
        .sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
  }

  /** Removes a data set and its records in one commit. Its name can be used again at once. */
  async dropDataSet(name: string, ...surplus: []): Promise<Committed> {
    refuseOptions("dropDataSet", surplus);
    checkDataSetName(name);
    return this.#update("dropDataSet()", () => dropDataSet(this.#engine, name));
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
    return this.#runner.transact(callback, "user", options?.signal);
  }

  /**
   * Replaces a data set, or creates it, in one step, and logs only that this happened. The records
   * are in no backup until the next one.
   */
  async loadUnlogged(
    name: string,
    records: Records,
    options: LongCallOptions = {},
  ): Promise<Committed & { count: number }> {
    checkDataSetName(name);
    checkOptions("loadUnlogged", longCallEntries, options);
    throwIfAborted(options.signal);
    return this.#update("loadUnlogged()", () => loadUnlogged(this.#engine, name, records, options));
  }

  /** Names this point, for `restore`. It takes a position of its own. */
  async mark(name: string, ...surplus: []): Promise<Committed> {
    refuseOptions("mark", surplus);
    checkName("A mark's name", name);
    const { point } = await this.#update("mark()", () =>
      this.#engine.change(() => [{ type: "mark", name }]),
    );
    return { position: point.position, time: point.time };
  }

  /**
   * Backs out commits as one new commit, unless a later one has changed any of their records.
   * `undo` in @stillopen/backup also reads a repository's archive.
   */
  async undo(commits: Commits, options: UndoOptions = {}, older?: OlderLog): Promise<UndoResult> {
    refusePromise("The position to undo", commits);
    checkOptions("undo", { dryRun: flagSchema, signal: signalSchema }, options);
    const range = typeof commits === "number" ? { from: commits, to: commits } : commits;
    if (!v.is(commitsSchema, range))
      throw new StillOpenError("INVALID_ARGUMENT", "undo() takes a position, or { from, to }.");
    this.#runner.refuseInsideCallback("undo()", "Call it before or after the transaction.");
    throwIfAborted(options.signal);
    return undo(this.#runner, [range.from, range.to], options, older);
  }

  /** A record's changes, oldest first, as far back as the store's own log goes. */
  async *history(dataSet: string, key: Key, older?: OlderLog): AsyncGenerator<RecordChange> {
    refuseOptions("history", [older]);
    const { point, dataSets } = await this.#runner.call(() => this.#engine.state());
    if (!dataSets.some(({ name }) => name === dataSet)) throw dataSetNotFound(dataSet);
    yield* changesTo(dataSet, key, dataSets, batchesFrom(this.#engine, 1, point.position, older));
  }

  /** @internal For `log` and `diff`: the head, and the catalog there. */
  state(): Promise<State> {
    return this.#runner.call(() => this.#engine.state());
  }

  /** @internal For `log` and `diff`: the batches that hold these positions, as far as there are any. */
  batches(from: number, through: number, older?: OlderLog): AsyncIterable<Batch> {
    return batchesFrom(this.#engine, from, through, older);
  }

  /**
   * The commits of every process that change records, in order, each once it is durable. It goes on until
   * the loop is left, the signal fires or the store is closed.
   */
  watch<K extends Key = Key, V = unknown>(
    options: WatchOptions = {},
  ): AsyncGenerator<WatchedCommit<K, V>> {
    checkOptions("watch", watchEntries, options);
    this.#runner.refuseInsideCallback("watch()", "Call it before or after the transaction.");
    if (this.#closed) throw new StillOpenError("CLOSED", "The store is closed.");
    const watch = new Watch(this.#engine, options, this.#closing.signal);
    return watch.start(options.after, !this.#runner.context.readOnly) as AsyncGenerator<
      WatchedCommit<K, V>
    >;
  }

  /** Holds the backup system lock while `copy` has another process copy the files. */
  async hold<T>(
    copy: (info: HoldInfo) => T | Promise<T>,
    options: HoldOptions = {},
  ): Promise<HoldInfo & { value: T }> {
    checkOptions(
      "hold",
      { copyAt: v.optional(v.pipe(v.string(), v.nonEmpty())), signal: signalSchema },
      options,
    );
    if (typeof copy !== "function")
      throw new StillOpenError("INVALID_ARGUMENT", "hold() takes a function.");
    this.#runner.refuseInsideCallback("hold()", "Call it before or after the transaction.");
    throwIfAborted(options.signal);
    return holdAt(this.#engine.places, copy, options);
  }

  /** For `backup` and `protect`. The session has its own handle, and outlives this one. */
  async openSession(purpose: SessionPurpose): Promise<SourceSession> {
    if (purpose !== "watch")
      this.#runner.refuseInsideCallback("A backup", "Take it before or after the transaction.");
    return sourceAt(this.#engine.places, false, this.#answerer).openSession(purpose);
  }

  /** For `protect`. */
  onCommit(listener: () => void): () => void {
    this.#engine.commitListeners.add(listener);
    return () => this.#engine.commitListeners.delete(listener);
  }

  /** Lets calls under way finish, and writes this handle's commits back. They are safe either way. */
  async close(...surplus: []): Promise<void> {
    refuseOptions("close", surplus);
    this.#runner.refuseInsideCallback("close()", "Call it after the transaction.");
    this.#closed ??= (async () => {
      this.#closing.abort();
      await this.#runner.drain();
      await this.#answerer?.stop();
      await this.#engine.close(true);
    })();
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #update<T>(what: string, work: () => Promise<T>): Promise<T> {
    this.#runner.refuseInsideCallback(what, "Call it before or after the transaction.");
    if (this.#runner.context.readOnly) throw readOnlyError();
    return this.#runner.call(work);
  }
}
