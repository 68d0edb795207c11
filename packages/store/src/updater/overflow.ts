import type { StorageSnapshot, StorageWrite } from "@stillopen/core";
import { type Layer, ScratchMap } from "@stillopen/objects/internal";

/**
 * Where a buffer goes that is too large for memory and cannot be written back: under a hold, or on
 * opening after one. It is private to the handle, and lies between storage and the buffer.
 */
export class Overflow {
  readonly #map = new ScratchMap("last");
  #layer: Layer | undefined;
  #users = 1;

  async add(writes: readonly StorageWrite[]): Promise<void> {
    await this.#map.put(writes);
    this.#layer = await this.#map.layer();
  }

  over(snapshot: StorageSnapshot): StorageSnapshot {
    if (!this.#layer) return snapshot;
    this.#users++;
    const { revision, watermark, note } = snapshot;
    const release = (): void => {
      snapshot.release();
      this.release();
    };
    return { revision, watermark, note, ...this.#layer.over(snapshot), release };
  }

  /** The file goes when its owner and every view have let go. */
  release(): void {
    if (--this.#users === 0) this.#map.close().catch(() => {});
  }
}
