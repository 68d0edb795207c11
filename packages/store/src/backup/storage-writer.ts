import { setImmediate } from "node:timers/promises";
import {
  type BatchDraft,
  compareKeys,
  type DataSetStorage,
  inOrder,
  type KeyRange,
  NO_BYTES,
  SIZES,
  StillOpenError,
  type StorageBatch,
  type StorageWrite,
} from "@stillopen/core";
import { rawBytesOf } from "@stillopen/objects";

const BATCH_BYTES = 4 * 2 ** 20;
const NO_STORE = { watermark: 0, note: NO_BYTES };

interface Gathered {
  readonly draft: BatchDraft;
  readonly clear: readonly KeyRange[];
  bytes: number;
  writes: number;
  lastKey: Uint8Array;
}

/**
 * Writes storage that nobody else should be writing. Its revisions show it if somebody is. A batch
 * waits for the outcome of the one before: its revision could otherwise come true by another's work.
 */
export class StorageWriter {
  readonly #storage: DataSetStorage;
  readonly #inOrder = inOrder();
  #revision: number;
  #gathered: Gathered | undefined;
  #applying: Promise<void> | undefined;

  constructor(storage: DataSetStorage, revision: number) {
    this.#storage = storage;
    this.#revision = revision;
  }

  /** After `flush`, higher than that of any writer that was here before. */
  get revision(): number {
    return this.#revision;
  }

  async apply(batch: Omit<StorageBatch, "revision">): Promise<void> {
    await this.flush();
    this.#applying = checked(this.#storage.apply({ ...batch, revision: this.#revision++ }));
    await this.#applying;
  }

  /**
   * For storage that is no store yet. With drafts, it gathers the next batch while storage applies the
   * last, so a failure is thrown by a later call.
   */
  post(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    const begin = this.#storage.draft?.bind(this.#storage);
    if (!begin) return this.apply({ ...NO_STORE, clear, writes });
    return this.#inOrder(async () => {
      const [first, last] = [writes[0], writes.at(-1)];
      const goesBack =
        first && this.#gathered && compareKeys(first.key, this.#gathered.lastKey) <= 0;
      if (goesBack || clear.length > 0) await this.#send();
      this.#gathered ??= {
        draft: begin(),
        clear,
        bytes: 0,
        writes: 0,
        lastKey: NO_BYTES,
      };
      const gathered = this.#gathered;
      await gathered.draft.add(writes);
      gathered.lastKey = last?.key ?? gathered.lastKey;
      gathered.bytes += rawBytesOf(writes);
      gathered.writes += writes.length;
      const isFull = gathered.bytes >= BATCH_BYTES || gathered.writes >= SIZES.restoreBatchWrites;
      // Downloads move on only as the event loop turns.
      await (isFull || clear.length > 0 ? this.#send() : setImmediate());
    });
  }

  /** Resolves once storage has all that was posted. */
  flush(): Promise<void> {
    return this.#inOrder(async () => {
      await this.#send();
      await this.#applying;
    });
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await this.#inOrder(async () => this.#applying).catch(() => {});
  }

  async read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    await this.flush();
    const snapshot = await this.#storage.snapshot({ cached: true });
    try {
      if (snapshot.getNow) return keys.map((key) => snapshot.getNow?.(key));
      return await Promise.all(keys.map((key) => snapshot.get(key)));
    } finally {
      snapshot.release();
    }
  }

  async #send(): Promise<void> {
    if (!this.#gathered) return;
    await this.#applying;
    const { draft, clear } = this.#gathered;
    this.#gathered = undefined;
    this.#applying = checked(draft.apply({ ...NO_STORE, revision: this.#revision++, clear }));
    this.#applying.catch(() => {});
  }
}

async function checked(applying: Promise<boolean>): Promise<void> {
  if (await applying) return;
  throw new StillOpenError("LOCKED", "Another restore has taken over this target.", {
    hint: "Let that one finish.",
  });
}
