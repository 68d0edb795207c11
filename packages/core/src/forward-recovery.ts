import { dataSetOf, type KeyRange, rangeOfDataSet } from "./address.js";
import { byteString } from "./bytes.js";
import { Catalog, type DataSetState, type State } from "./catalog.js";
import type { Batch, Commit, LoadEvent, Point } from "./commit.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import type { TargetWriter } from "./contracts/restore-target.js";
import { Tallies } from "./tallies.js";

const FLUSH_BYTES = 24 * 2 ** 20;
const RECORD_OVERHEAD_BYTES = 320;

export interface RecoveryOptions {
  /** The names of the data sets to recover. The default is all. */
  readonly names?: readonly string[] | undefined;
  /**
   * Puts the records of an unlogged load in the target, with `load`, unless they are there already.
   * False if no copy of them serves: the data set is then recovery-pending.
   */
  readonly supply?: (event: LoadEvent) => Promise<boolean>;
  /** False where the copy is read in place and never counted. */
  readonly checked?: boolean;
}

/**
 * Builds a target from a copy and after images. An after image is the whole record, so applying one
 * that the copy already has does no harm. The tallies follow what is really in the target.
 */
export class ForwardRecovery {
  point: Point;
  readonly #target: Pick<TargetWriter, "read" | "write">;
  readonly #options: RecoveryOptions;
  readonly #catalog: Catalog;
  readonly #tallies = new Tallies();
  readonly #unsupplied = new Set<number>();
  #changes = new Map<string, StorageWrite>();
  #changeBytes = 0;
  #writing: Promise<void> = Promise.resolve();

  constructor(
    target: Pick<TargetWriter, "read" | "write">,
    start: State,
    options: RecoveryOptions = {},
  ) {
    this.#target = target;
    this.#options = options;
    this.point = start.point;
    this.#catalog = new Catalog(start.dataSets);
  }

  /** Takes note of records that are in the target already. */
  count(records: readonly StorageWrite[]): void {
    for (const { key, value } of records) this.#tallies.change(key, undefined, value);
  }

  /** Writes records of a copy, in order of address, where the target has none. */
  async load(records: readonly StorageWrite[]): Promise<void> {
    this.count(records);
    await this.#write(records, []);
  }

  /** Empties a data set that `load` is about to fill. A copy made under a hold can have a part of it. */
  async discard(id: number): Promise<void> {
    if (!this.#tallies.ids().includes(id)) return;
    this.#tallies.trust({ id, count: 0, digest: 0 });
    await this.#write([], [rangeOfDataSet(id)]);
  }

  /** Takes the log in order, and applies it no further than a position. */
  async apply({ commits, time, stamp }: Batch, through: number): Promise<void> {
    for (const commit of commits) {
      if (commit.position > through) break;
      this.#catalog.apply(commit);
      if (commit.events.length > 0) await this.#supplyLoads(commit);
      for (const { key, before, after } of commit.changes) {
        this.#changes.set(byteString(key), { key, value: after });
        // An after image keeps its whole block of the log in memory.
        const beforeBytes = typeof before === "object" ? before.length : 0;
        this.#changeBytes += key.length + beforeBytes + (after?.length ?? 0);
      }
      this.point = { position: commit.position, time, stamp };
    }
    if (this.#changeBytes + RECORD_OVERHEAD_BYTES * this.#changes.size >= FLUSH_BYTES)
      await this.#flush();
  }

  /** Overrides records after the log is applied: for taking a later copy back by before images. */
  async rewind(writes: readonly StorageWrite[]): Promise<void> {
    for (const write of writes) this.#changes.set(byteString(write.key), write);
    await this.#flush();
  }

  /** Removes what was dropped, and checks every data set against what the commits recorded. */
  async finish(): Promise<State> {
    await this.#flush();
    const gone = this.#tallies.ids().filter((id) => !this.#recovers(id));
    if (gone.length > 0) await this.#write([], gone.map(rangeOfDataSet));
    await this.#writing;
    const dataSets = this.#catalog
      .list()
      .filter((dataSet) => this.#wants(dataSet))
      .map(
        (each): DataSetState =>
          this.#unsupplied.has(each.id) ? { ...each, count: 0, digest: 0, pending: true } : each,
      );
    if (this.#options.checked !== false) {
      this.#tallies.check(
        dataSets.filter(({ pending }) => !pending),
        "The recovered copy",
        "The target was left unusable. Try an earlier backup.",
      );
    }
    return { point: this.point, dataSets };
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await this.#writing.catch(() => {});
  }

  #wants({ name }: Pick<DataSetState, "name">): boolean {
    return this.#options.names?.includes(name) ?? true;
  }

  #recovers(id: number): boolean {
    const dataSet = this.#catalog.get(id);
    return dataSet !== undefined && this.#wants(dataSet) && !this.#unsupplied.has(id);
  }

  async #supplyLoads({ events }: Commit): Promise<void> {
    for (const event of events) {
      if (event.type !== "load" || !this.#wants(event)) continue;
      if (!(await this.#options.supply?.(event))) this.#unsupplied.add(event.dataSet);
    }
  }

  async #flush(): Promise<void> {
    const changes = this.#changes;
    const writes = [...changes]
      .sort((a, b) => (a[0] < b[0] ? -1 : 1))
      .map((entry) => entry[1])
      .filter(({ key }) => this.#recovers(dataSetOf(key)));
    this.#changes = new Map();
    this.#changeBytes = 0;
    if (writes.length === 0) return;

    await this.#writing;
    const replaced =
      this.#options.checked === false ? [] : await this.#target.read(writes.map(({ key }) => key));
    for (const [index, { key, value }] of writes.entries())
      this.#tallies.change(key, replaced[index], value);
    await this.#write(writes, []);
  }

  /** The target writes one batch while the next is being made. */
  async #write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    await this.#writing;
    this.#writing = this.#target.write(writes, clear);
    this.#writing.catch(() => {});
  }
}
