import {
  byteString,
  type Catalog,
  type Change,
  dataSetOf,
  fromByteString,
  isStillOpenError,
  type KeyRange,
  type LongCallOptions,
  StillOpenError,
  type Tally,
  tallyChange,
  termOf,
  throwIfAborted,
} from "@stillopen/core/internal";
import { LIMITS } from "../limits.js";
import type { Engine } from "../updater/engine.js";
import type { Committed, Decided } from "../updater/proposal.js";
import type { ScanPlan } from "../updater/range-reader.js";
import type { View } from "../updater/view.js";
import { PieceWriter } from "./piece-writer.js";
import { type Named, planIn, resolveIn } from "./resolve.js";
import { type ScanOptions, walk } from "./scan.js";

export interface ClearResult extends Committed {
  /** How many records it removed. If the range was empty, nothing was committed, and the position is the one that it read. */
  readonly count: number;
}

const BOUNDS = ["start", "end", "prefix"];
const MAX_ATTEMPTS = 25;
const PARALLEL_READS = 32;

/**
 * A scan takes these for the whole data set. Given to a clear they are a mistake, which would delete everything:
 * an object with no options of its own, such as a Date, or a single bound that is undefined.
 */
export function refuseAccidentalWhole(range: ScanOptions): void {
  const [only, ...others] = Object.entries(range);
  const kind = Object.prototype.toString.call(range).slice("[object ".length, -1);
  const isUnset = only && others.length === 0 && only[1] === undefined && BOUNDS.includes(only[0]);
  if (kind === "Object" && !isUnset) return;
  const given = isUnset ? `a range whose ${only[0]} is undefined` : `a ${kind} for its range`;
  throw new StillOpenError("INVALID_ARGUMENT", `clear was given ${given}.`, {
    hint: "Nothing was deleted. To delete every record, call clear() with no range.",
  });
}

/** Removes a range as one commit, in bounded memory. Other commits go on meanwhile, within the range too. */
export async function clearRange(
  engine: Engine,
  dataSet: Named,
  plan: ScanPlan,
  options: LongCallOptions,
): Promise<ClearResult> {
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    throwIfAborted(options.signal);
    await engine.writeBack.waitForRoom();
    const view = await engine.view();
    const clearing = new Clearing(engine, view, options);
    engine.replica.attempts.add(clearing);
    try {
      await engine.harden(view.head.position);
      const result = await clearing.run(planIn(plan, resolveIn(view, dataSet)));
      if (result) return result;
    } catch (error) {
      // Storage let go of what it was reading.
      if (!isStillOpenError(error, "RETIRED")) throw error;
    } finally {
      engine.replica.attempts.delete(clearing);
      view.release();
    }
  }
  throw new StillOpenError("CONFLICT", `clear() lost to others ${MAX_ATTEMPTS} times.`, {
    hint: "Nothing of it was committed. Clear a smaller range, or one without a limit.",
  });
}

/**
 * One attempt. It gathers the range's records as of one position, outside any turn. Within the turn it
 * has only to look at those that others have changed since.
 */
class Clearing {
  readonly basis: number;
  readonly #engine: Engine;
  readonly #view: View;
  readonly #options: LongCallOptions;
  readonly #pieces: PieceWriter;
  /** What removing the gathered records does to the data set's tally. */
  readonly #gathered: Tally = { count: 0, digest: 0 };
  /** The terms, as of the basis, of records that have changed since. A race that is lost need not read them again. */
  readonly #outdated = new Map<string, number | undefined>();
  /** Set by the last turn, unless that found that the attempt has lost. */
  #removed: number | undefined;

  constructor(engine: Engine, view: View, options: LongCallOptions) {
    this.basis = view.head.position;
    this.#engine = engine;
    this.#view = view;
    this.#pieces = new PieceWriter(engine);
    this.#options = options;
  }

  /** Undefined if it has to start again. */
  async run(plan: ScanPlan): Promise<ClearResult | undefined> {
    const pieces = this.#pieces;
    try {
      const { count, range } = await walk(this.#view, plan, undefined, ({ key, value }) =>
        this.#gather({ key, before: value, after: undefined }),
      );
      if (count === 0) return { position: this.basis, time: this.#view.head.time, count };
      if (pieces.hasPieces && pieces.waiting.length > 0) await this.#storePiece();
      const { position, time } = await pieces.commit((view, catalog) =>
        this.#decide(view, catalog, range, plan.limit),
      );
      return this.#removed === undefined ? undefined : { position, time, count: this.#removed };
    } finally {
      await pieces.close();
    }
  }

  #gather(change: Change): Promise<void> | undefined {
    tallyChange(this.#gathered, change.key, change.before, undefined);
    return this.#pieces.add(change) ? this.#storePiece() : undefined;
  }

  async #storePiece(): Promise<void> {
    const { signal, onProgress } = this.#options;
    throwIfAborted(signal);
    await this.#pieces.store();
    await onProgress?.({ step: "clear", done: -this.#gathered.count, unit: "records" });
    // So that the turn has little log to read, and none that has been retired.
    (await this.#engine.view()).release();
  }

  async #decide(
    now: View,
    catalog: Catalog,
    range: KeyRange,
    limit: number,
  ): Promise<Decided | undefined> {
    throwIfAborted(this.#options.signal);
    this.#removed = undefined;
    const dataSet = catalog.get(dataSetOf(range.start));
    const names = this.#engine.replica.buffer.changedSince(range, this.basis);
    if (!dataSet || !names) return undefined;

    const moved = { ...this.#gathered };
    const changes: Change[] = [];
    let bytes = 0;
    for (let at = 0; at < names.length; at += PARALLEL_READS) {
      const some = names.slice(at, at + PARALLEL_READS).map((name) => this.#reread(now, name));
      for (const { key, was, value } of await Promise.all(some)) {
        // With a limit, a record that has come or gone changes which are the first so many.
        if (limit < Number.POSITIVE_INFINITY && (was === undefined) !== !value) return undefined;
        tallyChange(moved, key, value, was);
        changes.push({ key, before: value, after: undefined });
        bytes += value?.length ?? 0;
      }
      if (bytes > LIMITS.transactionBytes) return undefined;
    }
    const large = this.#pieces.hasPieces && (await this.#pieces.describe(range));
    if (large === undefined) return undefined;

    this.#removed = 0 - moved.count;
    // Others have deleted them all meanwhile.
    if (this.#removed === 0) return undefined;
    const { id, count, digest } = dataSet;
    const tallies = [
      { dataSet: id, count: count + moved.count, digest: (digest + moved.digest) >>> 0 },
    ];
    if (large) return { events: [{ type: "clear", ...large }], changes, tallies };
    const outdated = new Set(names);
    const unchanged = this.#pieces.waiting.filter(({ key }) => !outdated.has(byteString(key)));
    const present = changes.filter(({ before }) => before);
    return { events: [], changes: [...unchanged, ...present], tallies };
  }

  async #reread(now: View, name: string) {
    const key = fromByteString(name);
    if (!this.#outdated.has(name)) {
      const old = await this.#view.get(name, key);
      this.#outdated.set(name, old && termOf(key, old));
    }
    return { key, was: this.#outdated.get(name), value: await now.get(name, key) };
  }
}
