import { type DataSetStorage, StillOpenError, type StorageBatch } from "@stillopen/core";

type Batch = Omit<StorageBatch, "revision">;

/** Writes storage that nobody else should be writing. Its revisions show it if somebody is. */
export class StorageWriter {
  readonly #storage: DataSetStorage;
  #revision: number;
  #posted: Promise<void> | undefined;

  constructor(storage: DataSetStorage, revision: number) {
    this.#storage = storage;
    this.#revision = revision;
  }

  /** Higher than that of any writer that was here before. */
  get revision(): number {
    return this.#revision;
  }

  async apply(batch: Batch): Promise<void> {
    await this.#posted;
    await this.#apply(batch);
  }

  /** As `apply`, but storage may get one batch ahead. A failure is then thrown by the next call. */
  async post(batch: Batch): Promise<void> {
    if (!this.#storage.queuesBatches) return this.#apply(batch);
    const previous = this.#posted;
    this.#posted = this.#apply(batch);
    this.#posted.catch(() => {});
    await previous;
  }

  async #apply(batch: Batch): Promise<void> {
    if (await this.#storage.apply({ ...batch, revision: this.#revision++ })) return;
    throw new StillOpenError("LOCKED", "Another restore has taken over this target.", {
      hint: "Let that one finish.",
    });
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    await this.#posted;
    const snapshot = await this.#storage.snapshot({ cached: true });
    try {
      if (snapshot.getNow) return keys.map((key) => snapshot.getNow?.(key));
      return await Promise.all(keys.map((key) => snapshot.get(key)));
    } finally {
      snapshot.release();
    }
  }
}
