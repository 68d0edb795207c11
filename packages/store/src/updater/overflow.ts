import type { KeyRange, StorageSnapshot, StorageWrite } from "@stillopen/core";
import { type Layer, ScratchMap } from "@stillopen/objects/internal";
import { without } from "./cleared.js";

/** Ranges that were emptied, and the writes from then until the next were. */
interface Stage {
  readonly cleared: readonly KeyRange[];
  readonly map: ScratchMap;
  layer?: Layer;
}

/**
 * Where a buffer goes that is too large for memory and cannot be written back: under a hold, or on
 * opening after one. It is private to the handle, and lies between storage and the buffer.
 */
export class Overflow {
  /** It has the changes after this position. */
  readonly floor: number;
  readonly #stages: Stage[] = [];
  #users = 1;

  constructor(floor: number) {
    this.floor = floor;
  }

  /** The ranges are emptied before the writes. */
  async add(cleared: readonly KeyRange[], writes: readonly StorageWrite[]): Promise<void> {
    if (cleared.length > 0 || this.#stages.length === 0)
      this.#stages.push({ cleared, map: new ScratchMap("last") });
    const stage = this.#stages.at(-1) as Stage;
    await stage.map.put(writes);
    stage.layer = await stage.map.layer();
  }

  over(snapshot: StorageSnapshot): StorageSnapshot {
    this.#users++;
    const { revision, watermark, note } = snapshot;
    const release = (): void => {
      snapshot.release();
      this.release();
    };
    return this.#stages.reduce<StorageSnapshot>(
      (below, { cleared, layer }) => {
        const { get, scan } = layer?.over(without(below, cleared)) ?? below;
        return { revision, watermark, note, get, scan, release };
      },
      {
        revision,
        watermark,
        note,
        get: (key) => snapshot.get(key),
        scan: (request) => snapshot.scan(request),
        release,
      },
    );
  }

  /** The files go when their owner and every view have let go. */
  release(): void {
    if (--this.#users > 0) return;
    for (const { map } of this.#stages) map.close().catch(() => {});
  }
}
