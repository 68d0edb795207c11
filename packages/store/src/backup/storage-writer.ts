import {
  ByteWriter,
  compareKeys,
  type DataSetStorage,
  entriesIn,
  NO_BYTES,
  outlineOf,
  SIZES,
  StillOpenError,
  type StorageBatch,
} from "@stillopen/core/internal";
import { blockHasByteKey, hasBytes } from "../encoding/keys.js";
import type { StoreFormat } from "../location/format.js";

/** Until a restore's last batch, storage has no note, and so is no store. */
export const NO_STORE = { watermark: 0, note: NO_BYTES } as const;

/**
 * Writes storage that nobody else should be writing. Its revisions show it if somebody is. A batch
 * waits for the outcome of the one before: its revision could otherwise come true by another's work.
 * One call at a time.
 */
export class StorageWriter {
  readonly #storage: DataSetStorage;
  readonly #format: StoreFormat;
  /** Only storage that no writer was at before may be lost in a crash, since revisions must never go back. */
  #isNew: boolean;
  #revision: number;
  #gathered = new ByteWriter();
  #lastKey: Uint8Array = NO_BYTES;
  /** Resolves to the batch's memory, if storage is known to be done with that. */
  #applying: Promise<ByteWriter | undefined> | undefined;

  constructor(storage: DataSetStorage, revision: number, format: StoreFormat) {
    this.#storage = storage;
    this.#format = format;
    this.#revision = revision;
    this.#isNew = revision === 0;
  }

  /** Makes all that was loaded durable. Resolves to a revision above that of any writer that was here before. */
  async harden(): Promise<number> {
    if (this.#isNew) await this.apply({ ...NO_STORE, clear: [], writes: [] });
    this.#isNew = false;
    await this.#flush();
    return this.#revision;
  }

  async apply(batch: Omit<StorageBatch, "revision">): Promise<void> {
    if (batch.writes.some(({ key, value }) => value && hasBytes(key))) await this.#format.raise();
    await this.#flush();
    this.#applying = checked(this.#storage.apply({ ...batch, revision: this.#revision++ }));
    await this.#applying;
  }

  /**
   * For storage that is no store yet. It gathers the next batch while storage applies the last, so a
   * failure is thrown by a later call.
   */
  async load(block: Uint8Array): Promise<void> {
    const { first, last } = outlineOf(block);
    if (!first || !last) return;
    if (blockHasByteKey(block, first, last)) await this.#format.raise();
    if (compareKeys(first, this.#lastKey) <= 0) await this.#send();
    this.#gathered.raw(block);
    this.#lastKey = Uint8Array.from(last);
    // A provisional batch waits for no sync, so a large one would only take more memory.
    const share = this.#isNew && this.#storage.applyBlock ? 0.25 : 0.9;
    if (this.#gathered.length >= share * SIZES.restoreBatchBytes) await this.#send();
  }

  /** Resolves once storage has all that was loaded. */
  async #flush(): Promise<void> {
    await this.#send();
    await this.#applying;
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await this.#applying?.catch(() => {});
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    await this.#flush();
    const snapshot = await this.#storage.snapshot({ cached: true });
    try {
      if (snapshot.getNow) return keys.map((key) => snapshot.getNow?.(key));
      return await Promise.all(keys.map((key) => snapshot.get(key)));
    } finally {
      snapshot.release();
    }
  }

  async #send(): Promise<void> {
    const full = this.#gathered;
    if (full.length === 0) return;
    this.#gathered = (await this.#applying) ?? new ByteWriter(Math.ceil(1.1 * full.length));
    this.#gathered.length = 0;
    const [block, batch] = [full.finish(), { ...NO_STORE, revision: this.#revision++, clear: [] }];
    this.#applying = this.#storage.applyBlock
      ? checked(this.#storage.applyBlock({ ...batch, block, provisional: this.#isNew })).then(
          () => full,
        )
      : checked(this.#storage.apply({ ...batch, writes: entriesIn(block) }));
    this.#applying.catch(() => {});
  }
}

async function checked(applying: Promise<boolean>): Promise<undefined> {
  if (await applying) return;
  throw new StillOpenError("LOCKED", "Another restore has taken over this target.", {
    hint: "Let that one finish.",
  });
}
