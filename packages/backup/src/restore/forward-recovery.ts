import {
  type Batch,
  byteString,
  Catalog,
  dataSetOf,
  type KeyRange,
  type Point,
  rangeOfDataSet,
  type State,
  type StorageWrite,
  type TargetWriter,
} from "@stillopen/core";
import { Tallies } from "../tallies.js";

const FLUSH_BYTES = 16 * 2 ** 20;
const CHANGE_OVERHEAD_BYTES = 256;

/**
 * Builds the target from a copy and after images. An after image is the whole record, so applying
 * one that the copy already has does no harm. The tallies follow what is really in the target.
 */
export class ForwardRecovery {
  point: Point;
  readonly #target: TargetWriter;
  readonly #catalog: Catalog;
  readonly #tallies = new Tallies();
  #pending = new Map<string, StorageWrite>();
  #dropped: KeyRange[] = [];
  #pendingBytes = 0;
  #writing: Promise<void> = Promise.resolve();

  constructor(target: TargetWriter, atRecoveryTime: State) {
    this.#target = target;
    this.point = atRecoveryTime.point;
    this.#catalog = new Catalog(atRecoveryTime.dataSets);
  }

  /** Takes the copy, in order of address. */
  async load(records: readonly StorageWrite[]): Promise<void> {
    for (const { key, value } of records) this.#tallies.change(key, undefined, value);
    await this.#write(records, []);
  }

  /** Takes the log from the Recovery Time, and applies it no further than a position. */
  async apply({ commits, time, stamp }: Batch, through: number): Promise<void> {
    for (const commit of commits) {
      if (commit.position > through) break;
      this.#catalog.apply(commit);
      for (const event of commit.events) {
        if (event.type === "drop") this.#dropped.push(rangeOfDataSet(event.dataSet));
      }
      for (const { key, before, after } of commit.changes) {
        this.#pending.set(byteString(key), { key, value: after });
        // An after image keeps its whole block of the log in memory.
        const beforeBytes = typeof before === "object" ? before.length : 0;
        this.#pendingBytes +=
          CHANGE_OVERHEAD_BYTES + key.length + beforeBytes + (after?.length ?? 0);
      }
      this.point = { position: commit.position, time, stamp };
    }
    if (this.#pendingBytes >= FLUSH_BYTES) await this.#flush();
  }

  /** Checks every data set against what the commits recorded. */
  async finish(): Promise<State> {
    await this.#flush();
    await this.#writing;
    const dataSets = this.#catalog.list();
    this.#tallies.check(
      dataSets,
      "The restored copy",
      "The target was left unusable. Try an earlier backup.",
    );
    return { point: this.point, dataSets };
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await this.#writing.catch(() => {});
  }

  async #flush(): Promise<void> {
    const writes = [...this.#pending.keys()]
      .sort()
      .map((name) => this.#pending.get(name) as StorageWrite)
      .filter(({ key }) => this.#catalog.get(dataSetOf(key)));
    const dropped = this.#dropped.splice(0);
    this.#pending = new Map();
    this.#pendingBytes = 0;
    if (writes.length + dropped.length === 0) return;

    await this.#writing;
    const replaced = await this.#target.read(writes.map(({ key }) => key));
    for (const [index, { key, value }] of writes.entries())
      this.#tallies.change(key, replaced[index], value);
    await this.#write(writes, dropped);
  }

  /** The target writes one batch while the next is being made. */
  async #write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    await this.#writing;
    this.#writing = this.#target.write(writes, clear);
    this.#writing.catch(() => {});
  }
}
