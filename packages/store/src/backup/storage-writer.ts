import { type DataSetStorage, StillOpenError, type StorageBatch } from "@stillopen/core";

/** Writes storage that nobody else should be writing. Its revisions show it if somebody is. */
export class StorageWriter {
  readonly #storage: DataSetStorage;
  #revision: number;

  constructor(storage: DataSetStorage, revision: number) {
    this.#storage = storage;
    this.#revision = revision;
  }

  /** Higher than that of any writer that was here before. */
  get revision(): number {
    return this.#revision;
  }

  async apply(batch: Omit<StorageBatch, "revision">): Promise<void> {
    if (await this.#storage.apply({ ...batch, revision: this.#revision++ })) return;
    throw new StillOpenError("LOCKED", "Another restore has taken over this target.", {
      hint: "Let that one finish.",
    });
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const snapshot = await this.#storage.snapshot({ cached: true });
    try {
      if (snapshot.getNow) return keys.map((key) => snapshot.getNow?.(key));
      return await Promise.all(keys.map((key) => snapshot.get(key)));
    } finally {
      snapshot.release();
    }
  }
}
