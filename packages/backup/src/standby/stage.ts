import {
  type DataSetState,
  dataSetOf,
  entriesIn,
  type KeyRange,
  type RecordEditor,
  type RecoveryTarget,
  type Refresher,
  rangeOfDataSet,
  type State,
  type StorageWrite,
  Tallies,
} from "@stillopen/core/internal";
import { type EntryStream, ScratchMap } from "@stillopen/objects/internal";

/**
 * The changes of one step, laid over a target that stays as it is until they have all been checked.
 * They spill to a temporary file, so a step can have any size.
 */
export class Stage implements RecoveryTarget, RecordEditor, AsyncDisposable {
  readonly editor: RecordEditor = this;
  readonly #target: Pick<Refresher, "read" | "records">;
  #map = new ScratchMap("last");
  /** No later address has been staged. */
  #highest: Uint8Array | undefined;
  /** Data sets that count as empty. Most were dropped, so their deletions are staged only if they are used again. */
  readonly #emptied = new Set<number>();

  constructor(target: Pick<Refresher, "read" | "records">) {
    this.#target = target;
  }

  load(block: Uint8Array): Promise<void> {
    return this.write(entriesIn(block), []);
  }

  /** Each range to clear is a whole data set. */
  async write(writes: readonly StorageWrite[], clear: readonly KeyRange[] = []): Promise<void> {
    for (const { start } of clear) this.#emptied.add(dataSetOf(start));
    if (this.#emptied.size > 0) await this.#stageDeletions(writes.map(({ key }) => dataSetOf(key)));
    await this.#put(writes);
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    if (this.#emptied.size > 0) await this.#stageDeletions(keys.map(dataSetOf));
    const values = await this.#target.read(keys);
    // The pieces of a large commit come in order, and reading the temporary file for each would be slow.
    const [first] = keys;
    if (!first || !this.#highest || Buffer.compare(first, this.#highest) > 0) return values;
    const below = keys.map((key, index) => ({ key, value: values[index] }));
    return (await (await this.#map.layer()).overrule(below)).map(({ value }) => value);
  }

  /** The tallies of these data sets with what is staged, given those that they have in the target. */
  async talliesOver(
    dataSets: readonly Pick<DataSetState, "id" | "count" | "digest">[],
  ): Promise<Tallies> {
    const tallies = new Tallies(dataSets);
    for await (const { key, value, old } of this.#withOldValues()) tallies.change(key, old, value);
    return tallies;
  }

  /** Forgets the writes that leave a record as the target has it, of which a replay of old log has many. */
  async dropUnchanged(): Promise<void> {
    const kept = new ScratchMap("last");
    try {
      for await (const write of this.#withOldValues()) {
        const { value, old } = write;
        if (value && old ? Buffer.compare(value, old) !== 0 : value !== old)
          await kept.put([write]);
      }
    } catch (error) {
      await kept.close();
      throw error;
    }
    await this.#map.close();
    this.#map = kept;
  }

  /** What takes the target to a state, as `RefreshStep.changes` gives it. */
  async *changesTo({ dataSets }: State): EntryStream {
    const ids = new Set(dataSets.map(({ id }) => id));
    await this.#stageDeletions(ids);
    for await (const writes of this.#map.entries()) {
      const wanted = writes.filter(({ key }) => ids.has(dataSetOf(key)));
      if (wanted.length > 0) yield wanted;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#map.close();
  }

  #put(writes: readonly StorageWrite[]): Promise<void> {
    const last = writes.at(-1)?.key;
    if (last && (!this.#highest || Buffer.compare(last, this.#highest) > 0))
      this.#highest = Buffer.from(last);
    return this.#map.put(writes);
  }

  async *#withOldValues(): AsyncGenerator<StorageWrite & { readonly old: Uint8Array | undefined }> {
    for await (const writes of this.#map.entries()) {
      const old = await this.#target.read(writes.map(({ key }) => key));
      for (const [index, write] of writes.entries()) yield { ...write, old: old[index] };
    }
  }

  async #stageDeletions(ids: Iterable<number>): Promise<void> {
    for (const id of ids) {
      if (!this.#emptied.delete(id)) continue;
      const earlier = this.#map;
      this.#map = new ScratchMap("last");
      try {
        for await (const writes of earlier.entries())
          await this.#put(writes.filter(({ key }) => dataSetOf(key) !== id));
      } finally {
        await earlier.close();
      }
      for await (const records of this.#target.records(rangeOfDataSet(id)))
        await this.#put(records.map(({ key }) => ({ key, value: undefined })));
    }
  }
}
