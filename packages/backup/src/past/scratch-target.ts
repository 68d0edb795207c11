import type { StorageWrite, TargetWriter } from "@stillopen/core";
import { type Readable, ScratchMap } from "@stillopen/objects";

const NOTHING: Readable = {
  get: async () => undefined,
  scan: async () => ({ records: [], more: false }),
};

/** Somewhere temporary to recover to. It clears nothing: a dropped data set's id is never read again. */
export class ScratchTarget implements Pick<TargetWriter, "read" | "write"> {
  readonly map = new ScratchMap("last");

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
}
