import {
  type DrillTarget,
  type RecordEditor,
  type State,
  type StorageWrite,
  Tallies,
} from "@stillopen/core/internal";
import { type Readable, ScratchMap } from "./scratch-map.js";

const NOTHING: Readable = {
  get: async () => undefined,
  scan: async () => ({ records: [], more: false }),
};

/** Somewhere temporary to recover to. It clears nothing: a dropped data set's id is never read again. */
export class ScratchTarget implements DrillTarget, RecordEditor {
  readonly map = new ScratchMap("last");
  readonly editor: RecordEditor = this;

  load(block: Uint8Array): Promise<void> {
    return this.map.putBlock(block);
  }

  write(writes: readonly StorageWrite[]): Promise<void> {
    return this.map.put(writes);
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const records = (await this.map.layer()).over(NOTHING);
    const values: (Uint8Array | undefined)[] = [];
    // One at a time and in order, so that each block is fetched once.
    for (const key of keys) values.push(await records.get(key));
    return values;
  }

  /** Reads every record back. */
  async check({ dataSets }: State): Promise<void> {
    const tallies = new Tallies();
    for await (const entries of this.map.entries()) tallies.count(entries);
    tallies.check(dataSets, "The drill's copy", "Take a new full backup.");
  }

  close(): Promise<void> {
    return this.map.close();
  }
}
