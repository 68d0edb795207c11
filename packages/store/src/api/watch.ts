import { addAbortListener } from "node:events";
import {
  type Batch,
  type Change,
  type Commit,
  changesIn,
  type DataSetState,
  dataSetOf,
  type FramedBatch,
  type Point,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core/internal";
import { decodeKey, type Key } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";
import { DURABLE } from "../log/commit-log.js";
import { earliestPoint } from "../log/earliest-point.js";
import { openCommitLog } from "../log/open-log.js";
import type { Engine } from "../updater/engine.js";
import { Presence } from "../updater/presence.js";
import { batchesFrom } from "./past-commits.js";

export interface WatchOptions {
  /** Starts with the commit after this position. The default is the last one before the call. */
  readonly after?: number | undefined;
  /** Names, or handles. The default is all. */
  readonly dataSets?: readonly (string | { readonly name: string })[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface WatchedChange<K extends Key = Key, V = unknown> {
  readonly dataSet: string;
  readonly key: K;
  /** Undefined for a record that is new. */
  readonly before: V | undefined;
  /** Undefined for a deletion. */
  readonly after: V | undefined;
}

export interface WatchedCommit<K extends Key = Key, V = unknown> {
  readonly position: number;
  readonly time: number;
  readonly changes: readonly WatchedChange<K, V>[];
  /** The data sets that it dropped or loaded without logging. Their records are not among the changes. */
  readonly replaced?: readonly string[];
  /** Set on each part but the last of a commit that is too large to give at once. */
  readonly more?: true;
}

/** On disk the system wakes a watch, so looking is only for when that fails. */
const LOOK_EVERY_MS = { appending: 100, numbered: 250 };
/** In a bucket, most looks ask only for the next batch. This one also finds out if it has been retired. */
const THOROUGH_LOOK_EVERY_MS = 2000;
const ANNOUNCE_EVERY_MS = { appending: 200, numbered: 5000 };
/** More than a transaction can have, so that only a clear or its undoing ever comes in parts. */
const PART = { bytes: 128 * 2 ** 20, changes: 2_000_000 };

/** One watch: it reads the log by itself, so that a slow consumer holds up nothing in its handle. */
export class Watch {
  readonly #engine: Engine;
  readonly #wanted: ReadonlySet<string> | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #closing: AbortSignal;
  readonly #names = new Map<number, string>();
  /** All through this position has been given. */
  #position = 0;
  #presence: Presence | undefined;
  #announced = { position: -1, at: Number.NEGATIVE_INFINITY };
  #isLeft = false;
  #isWoken = false;
  #wake = (): void => {};

  /** `closing` fires when the store is closed, which ends the watch without an error. */
  constructor(engine: Engine, { dataSets, signal }: WatchOptions, closing: AbortSignal) {
    this.#engine = engine;
    this.#signal = signal;
    this.#closing = closing;
    this.#wanted =
      dataSets && new Set(dataSets.map((each) => (typeof each === "string" ? each : each.name)));
  }

  /** The store's head is taken now, and not when the caller first asks for a commit. */
  start(after: number | undefined, mayWrite: boolean): AsyncGenerator<WatchedCommit> {
    const starting = this.#engine.state();
    starting.catch(() => {});
    const commits = this.#commits(starting, after, mayWrite);
    // A generator's own `return` would wait for the commit that an earlier `next` is waiting for.
    const end = commits.return.bind(commits);
    commits.return = (value) => {
      this.#isLeft = true;
      this.#wake();
      return end(value);
    };
    return commits;
  }

  async *#commits(
    starting: ReturnType<Engine["state"]>,
    after: number | undefined,
    mayWrite: boolean,
  ): AsyncGenerator<WatchedCommit> {
    const engine = this.#engine;
    const { coordinator } = engine.parts;
    const wake = (): void => {
      this.#isWoken = true;
      this.#wake();
    };
    const listeners = [this.#closing, this.#signal].map(
      (each) => each && addAbortListener(each, wake),
    );
    const unwatch = this.#closing.aborted ? undefined : coordinator.watch(DURABLE, wake);
    engine.commitListeners.add(wake);
    try {
      const { point, dataSets } = await starting;
      this.#position = after ?? point.position;
      if (this.#position > point.position) throw aheadError(this.#position, point.position);
      this.#learnNames(dataSets);
      if (!this.#goesOn()) return;
      // It has the log kept for it. Across hosts, a reader may lack the right to write.
      if (mayWrite || coordinator.exclusiveTurns)
        this.#presence = await Presence.enter(coordinator, "watcher", engine.name);
      await this.#announce();
      for await (const batch of this.#batches(point)) {
        for (const commit of batch.commits) {
          if (commit.position <= this.#position) continue;
          for await (const part of this.#partsOf(commit, batch.time)) {
            if (!this.#goesOn()) return;
            yield part;
          }
          this.#position = commit.position;
        }
        await this.#announce();
      }
    } catch (error) {
      // Closing can take the files from under a read.
      if (!this.#closing.aborted) throw error;
    } finally {
      engine.commitListeners.delete(wake);
      unwatch?.();
      for (const listener of listeners) listener?.[Symbol.dispose]();
      await this.#presence?.leave().catch(() => {});
    }
  }

  /** Every durable batch from the one that holds the next position. `head` is durable. */
  async *#batches(head: Point): AsyncGenerator<Batch> {
    const { parts } = this.#engine;
    const start = this.#position === head.position ? head : await this.#pointBefore();
    const log = openCommitLog(parts, start);
    let durable = head.position;
    while (this.#goesOn()) {
      this.#isWoken = false;
      for await (const batches of this.#whileOpen(log.read(true))) {
        for (const batch of batches) {
          const { position } = batch.end;
          // The handle's own log does the syncing, since a failed sync is reported only once.
          if (position > durable) durable = await this.#engine.head();
          if (position > this.#position) yield parts.pieces.opened(batch.decode());
        }
      }
      if (durable === head.position) await this.#checkNotRefreshed(head);
      await this.#waitForMore();
    }
  }

  /** A refresh moves a restored store that has no commit of its own, and leaves nothing in the log. */
  async #checkNotRefreshed(head: Point): Promise<void> {
    const { timeline, ancestry, places } = this.#engine;
    if (head.stamp !== timeline || ancestry.ancestors.length === 0 || !this.#goesOn()) return;
    const { point } = await this.#engine.state();
    if (point.stamp !== timeline || (point.position === head.position && point.time === head.time))
      return;
    throw new StillOpenError(
      "RETIRED",
      `The store at ${places.data.location} was refreshed to position ${point.position}, and has no log of that to watch.`,
      { hint: "Read the records afresh in a transaction, and watch after its position." },
    );
  }

  /** A read that went on after the store has closed would open its files again. */
  async *#whileOpen(reads: AsyncIterable<readonly FramedBatch[]>) {
    for await (const batches of reads) {
      yield batches;
      if (!this.#goesOn()) return;
    }
  }

  async #pointBefore(): Promise<Point> {
    const { sink, location, floor } = this.#engine.parts;
    const next = this.#position + 1;
    const start = await earliestPoint(sink, Math.max(await floor(), next));
    if (start && start.position < next) return start;
    throw new StillOpenError(
      "RETIRED",
      `The log at ${location} no longer has position ${next}, so a watch cannot go on from there.`,
      { hint: "Read the records afresh in a transaction, and watch after its position." },
    );
  }

  async #waitForMore(): Promise<void> {
    const { sink } = this.#engine.parts;
    const until = performance.now() + THOROUGH_LOOK_EVERY_MS;
    while (!this.#isWoken && this.#goesOn()) {
      await this.#announce();
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.#isWoken ? 0 : LOOK_EVERY_MS[sink.kind]);
        this.#wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
      if (this.#isWoken || sink.kind === "appending" || performance.now() > until) return;
      if (await sink.read(this.#position + 1)) return;
    }
  }

  async *#partsOf(commit: Commit, time: number): AsyncGenerator<WatchedCommit> {
    const { position } = commit;
    const replaced = await this.#replacedBy(commit);
    let [changes, bytes]: [WatchedChange[], number] = [[], 0];
    for await (const parts of changesIn((await this.#isOfInterest(commit)) ? [commit] : [])) {
      for (const change of parts.flatMap((part) => part.changes)) {
        const dataSet = this.#names.get(dataSetOf(change.key)) as string;
        if (!this.#wants(dataSet)) continue;
        if (bytes >= PART.bytes || changes.length >= PART.changes) {
          yield { position, time, changes, more: true };
          [changes, bytes] = [[], 0];
        }
        const [before, after] = imagesOf(change);
        bytes += change.key.length + (before?.length ?? 0) + (after?.length ?? 0);
        changes.push({
          dataSet,
          key: decodeKey(change.key),
          before: before && decodeValue(before),
          after: after && decodeValue(after),
        });
      }
    }
    if (replaced.length > 0) yield { position, time, changes, replaced };
    else if (changes.length > 0) yield { position, time, changes };
  }

  /** Also learns the name of each data set that the commit changes. */
  async #isOfInterest({ tallies }: Commit): Promise<boolean> {
    let isOfInterest = false;
    for (const { dataSet } of tallies)
      if (this.#wants(await this.#nameOf(dataSet))) isOfInterest = true;
    return isOfInterest;
  }

  async #replacedBy(commit: Commit): Promise<string[]> {
    this.#learnFrom(commit);
    const names = new Set<string>();
    for (const event of commit.events) {
      // A drop with no name frees the id of a load that was given up.
      const isReplaced = event.type === "load" || event.type === "drop";
      const name = isReplaced ? this.#names.get(event.dataSet) : undefined;
      if (name !== undefined && this.#wants(name)) names.add(name);
    }
    return [...names];
  }

  /** A data set that was dropped before the watch began is named only by its drop, further on. */
  async #nameOf(id: number): Promise<string> {
    const engine = this.#engine;
    if (!this.#names.has(id)) {
      for await (const { commits } of batchesFrom(engine, 1, await engine.head()))
        for (const commit of commits) this.#learnFrom(commit);
    }
    const name = this.#names.get(id);
    if (name !== undefined) return name;
    throw new StillOpenError(
      "RETIRED",
      `The commit after position ${this.#position} changed a data set whose name is no longer in the log.`,
      { hint: "Read the records afresh in a transaction, and watch after its position." },
    );
  }

  #learnFrom({ events }: Commit): void {
    for (const event of events)
      if ("dataSet" in event && "name" in event && event.name)
        this.#names.set(event.dataSet, event.name);
  }

  #learnNames(dataSets: readonly DataSetState[]): void {
    for (const { id, name } of dataSets) this.#names.set(id, name);
  }

  #wants(name: string): boolean {
    return this.#wanted?.has(name) ?? true;
  }

  async #announce(): Promise<void> {
    const { position, at } = this.#announced;
    const everyMs = ANNOUNCE_EVERY_MS[this.#engine.parts.sink.kind];
    if (position === this.#position || performance.now() - at < everyMs) return;
    this.#announced = { position: this.#position, at: performance.now() };
    // A position that is out of date only keeps more log.
    await this.#presence?.announce({ answered: this.#position }).catch(() => {});
  }

  #goesOn(): boolean {
    throwIfAborted(this.#signal);
    return !this.#closing.aborted && !this.#isLeft;
  }
}

/** A store's log has whole images. */
function imagesOf({ before, after }: Change): (Uint8Array | undefined)[] {
  return [before as Uint8Array | undefined, after as Uint8Array | undefined];
}

function aheadError(after: number, head: number): StillOpenError {
  return new StillOpenError(
    "OUT_OF_RANGE",
    `A watch cannot start after position ${after}: the store's last is ${head}.`,
    { hint: "If the store was restored, its timeline is a new one. Read the records afresh." },
  );
}
