import {
  checkOptions,
  type DataSetState,
  type Driver,
  dataSetNotFound,
  type KeyRange,
  type LongCallOptions,
  longCallEntries,
  type Source,
  type State,
  StillOpenError,
  type SurvivingLogs,
  successorOf,
  Tallies,
} from "@stillopen/core";
import { BlockCache, lookUp, type Readable, scanRuns } from "@stillopen/objects";
import {
  type DataSetInfo,
  type Entry,
  encodeKey,
  entryOf,
  type Key,
  type LocationOptions,
  locationEntries,
  pendingError,
  planScan,
  type ScanOptions,
} from "@stillopen/store";
import * as v from "valibot";
import { reporterOf } from "../long-call.js";
import { namesSchema } from "../option-schemas.js";
import { ifPruned } from "../repository/overtaken.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { executePlan } from "../restore/execute.js";
import { goalOf, isLatest, type PointOptions, pointEntries } from "../restore/goal.js";
import { planRestore } from "../restore/plan.js";
import { checkHoldsRecords } from "./kinds.js";
import { ScratchTarget } from "./scratch-target.js";
import { comesOfRetiring, openTail } from "./tail.js";

/** `passphrase`, `encryption` and `retry` are for `survivingLogs`. */
export interface PastOptions extends LongCallOptions, PointOptions, Omit<LocationOptions, "logs"> {
  /** Opens only these, which saves keeping the others' changes. */
  readonly dataSets?: readonly string[] | undefined;
  /** For the commits that are not archived yet: the open store, or a lost one's log location. */
  readonly survivingLogs?: Source | Driver | undefined;
}

const { logs: _, ...accessEntries } = locationEntries;
const pastEntries = {
  ...pointEntries,
  dataSets: namesSchema,
  survivingLogs: v.optional(v.unknown()),
  ...accessEntries,
  ...longCallEntries,
};

const FIRST_PAGE_RECORDS = 16;
const PAGE = { maxRecords: 4096, maxBytes: 2 ** 20 };

/**
 * Opens a repository read-only at any restorable point. It reads the log since the backup before
 * that point; records come from the backup by ranged reads.
 */
export async function openPast(repository: Repository, options: PastOptions = {}): Promise<Past> {
  checkOptions("openPast", pastEntries, options);
  checkRepository(repository);
  const access = await repository.require(options.signal);
  if (options.survivingLogs === undefined) return openAt(access, options);
  const tail = await openTail(options.survivingLogs, options);
  return openWithTail(access, options, tail).finally(() => tail.close());
}

async function openWithTail(
  access: Access,
  options: PastOptions,
  tail: SurvivingLogs,
): Promise<Past> {
  const named = [options.timeline, options.source, options.backup].some((id) => id !== undefined);
  for (let triedAt: number | undefined; ; ) {
    const own = (await access.history()).findBySource(tail.timeline);
    const request = named ? options : { ...options, timeline: own?.id };
    try {
      return await openAt(access, request, tail);
    } catch (error) {
      if (!comesOfRetiring(error)) throw error;
      // Shipping lets the store retire its log, so what was missed may be in the archive by now.
      if (own?.head !== triedAt) triedAt = own?.head;
      else if (isLatest(goalOf(options))) throw error;
      else return openAt(access, request);
    }
  }
}

async function openAt(
  access: Access,
  options: PastOptions,
  surviving?: SurvivingLogs,
): Promise<Past> {
  const plan = await planRestore(access, { ...options, surviving });
  checkHoldsRecords(plan.backup.kind);
  const target = new ScratchTarget();
  try {
    const { state, copy } = await executePlan(access, plan, target, reporterOf(options), true);
    const vault = access.vault.withSignal(undefined);
    const [cache, explain] = [new BlockCache(vault), ifPruned({ ...access, vault }, plan.backup)];
    const records = (await target.map.layer()).over({
      get: (key) => lookUp(cache, copy.runs, key).catch(explain),
      scan: (request) => scanRuns(cache, copy.runs, request).catch(explain),
    });
    return new Past(plan.timeline.id, state, records, () => target.map.close());
  } catch (error) {
    await target.map.close();
    throw error;
  }
}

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

  async listDataSets(): Promise<DataSetInfo[]> {
    return this.#state.dataSets
      .map(({ name, count, pending }) => ({ name, count, ...(pending && { pending }) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async dataSet<K extends Key = Key, V = unknown>(name: string): Promise<PastDataSet<K, V>> {
    const found = this.#state.dataSets.find((each) => each.name === name);
    if (!found) throw dataSetNotFound(name);
    if (found.pending) throw pendingError(name);
    return new PastDataSet(found, this.#records);
  }

  close(): Promise<void> {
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

  async get(key: K): Promise<V | undefined> {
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
