import { dataSetOf, type KeyRange, rangeOfDataSet } from "./address.js";
import { Catalog, type DataSetState, type State } from "./catalog.js";
import type { Batch, Change, Commit, LoadEvent, Point } from "./commit.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import type { RecordEditor, RecoveryTarget } from "./contracts/restore-target.js";
import { StillOpenError } from "./errors.js";
import { type NetChange, NetChanges, patched } from "./net-changes.js";
import { SIZES } from "./sizes.js";
import { type CountedBlock, Tallies } from "./tallies.js";

/** How many records are read from the target at once. Their sizes are not known beforehand. */
const READ_RECORDS = 512;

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
 * Builds a target from a copy and after images. A patch passes over a record that is ahead of
 * it, so applying them again to a fuzzy copy does no harm.
 * The tallies follow what is really in the target.
 */
export class ForwardRecovery {
  point: Point;
  readonly #target: RecoveryTarget;
  readonly #options: RecoveryOptions;
  readonly #catalog: Catalog;
  readonly #tallies = new Tallies();
  readonly #unsupplied = new Set<number>();
  #changes = new NetChanges();
  #writing: Promise<void> = Promise.resolve();

  constructor(target: RecoveryTarget, start: State, options: RecoveryOptions = {}) {
    this.#target = target;
    this.#options = options;
    this.point = start.point;
    this.#catalog = new Catalog(start.dataSets);
    for (const { id, pending } of start.dataSets) if (pending) this.#unsupplied.add(id);
  }

  /** Takes note of data sets that are in the target already, by their tallies. */
  trust(dataSets: readonly Pick<DataSetState, "id" | "count" | "digest">[]): void {
    for (const dataSet of dataSets) this.#tallies.trust(dataSet);
  }

  /** Takes note of records that are in the target already. */
  count(records: readonly StorageWrite[]): void {
    this.#tallies.count(records);
  }

  /** Writes records of a copy, where the target has none. Blocks come in order of address. */
  async load({ bytes, tallies }: CountedBlock): Promise<void> {
    this.#tallies.add(tallies);
    await this.#writing;
    await this.#target.load(bytes);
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
      if (commit.pieces) {
        for await (const changes of commit.pieces.read()) {
          this.#put(changes);
          // No other piece has these records, so there is nothing to net out.
          await this.#flush();
        }
      }
      this.#put(commit.changes);
      this.point = { position: commit.position, time, stamp };
    }
    if (this.#changes.bytes >= SIZES.recoveryFlushBytes) await this.#flush();
  }

  /** Overrides records after the log is applied: for taking a later copy back by before images. */
  async rewind(writes: readonly StorageWrite[]): Promise<void> {
    for (const { key, value } of writes) this.#changes.put(key, value);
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

  get #editor(): RecordEditor {
    if (this.#target.editor) return this.#target.editor;
    throw new StillOpenError(
      "UNSUPPORTED",
      "This point needs commits from the log, and the target can only load a copy.",
      {
        hint: "Give the target's writer an editor, or restore the position of a snapshot.",
      },
    );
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

  #put(changes: readonly Change[]): void {
    for (const { key, after } of changes) this.#changes.put(key, after);
  }

  async #flush(): Promise<void> {
    const changes = this.#changes;
    this.#changes = new NetChanges();
    for (const slice of changes.slices()) {
      const wanted = slice.filter(({ key }) => this.#recovers(dataSetOf(key)));
      if (wanted.length === 0) continue;
      await this.#writing;
      const writes: StorageWrite[] = [];
      for (let start = 0; start < wanted.length; start += READ_RECORDS)
        writes.push(...(await this.#writesOf(wanted.slice(start, start + READ_RECORDS))));
      await this.#write(writes, []);
    }
  }

  /** Lays changes over what the target has, and moves the tallies by the records that result. */
  async #writesOf(changes: readonly NetChange[]): Promise<StorageWrite[]> {
    const isInPlace = this.#options.checked === false;
    if (isInPlace && changes.some(({ patches }) => patches))
      throw new StillOpenError("UNSUPPORTED", "This source's past cannot be read in place.", {
        hint: "Restore the point, and read the result.",
      });
    const replaced = isInPlace ? [] : await this.#editor.read(changes.map(({ key }) => key));
    return changes.map(({ key, value: whole, patches }, index) => {
      const value = patches ? patched(replaced[index], patches) : whole;
      this.#tallies.change(key, replaced[index], value);
      return { key, value };
    });
  }

  /** The target writes one batch while the next is being made. */
  async #write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    await this.#writing;
    this.#writing = this.#editor.write(writes, clear);
    this.#writing.catch(() => {});
  }
}
