import {
  type BlockRequest,
  blockOf,
  type KeyRange,
  outlineOf,
  SIZES,
  type SourceBlock,
  type StorageSnapshot,
  type StoredBlock,
  successorOf,
} from "@stillopen/core/internal";
import { againIfRetired } from "../updater/view.js";
import type { DroppedWatch } from "./dropped-watch.js";
import type { StorageReads } from "./settled-storage.js";

/** Reads are short, since one that lasts would make LMDB's file grow. */
export function shortReadOf({ start, end }: KeyRange): BlockRequest {
  return { start, end, maxRecords: SIZES.shortReadRecords, maxBytes: 2 ** 20 };
}

/** For storage with no `readBlock`, or where it matters which state is read. */
export async function blockIn(
  snapshot: StorageSnapshot,
  request: BlockRequest,
): Promise<StoredBlock> {
  const { records, more } = await snapshot.scan(request);
  return { bytes: blockOf(records), more, watermark: snapshot.watermark };
}

/** A backup's reads of storage. */
export class CopyReader {
  /** No read may show less than this. */
  settled = 0;
  /** Set for a snapshot. */
  dropped: DroppedWatch | undefined;
  readonly #storage: StorageReads;

  constructor(storage: StorageReads) {
    this.#storage = storage;
  }

  /** Storage reads the next block while the caller stores this one. */
  async *blocks(range: KeyRange): AsyncGenerator<SourceBlock> {
    let reading: Promise<StoredBlock> | undefined = this.#read(range);
    try {
      while (reading) {
        const block: StoredBlock = await reading;
        const last = block.more ? outlineOf(block.bytes, "A read of storage").last : undefined;
        reading = last && this.#read({ start: successorOf(last), end: range.end });
        // Its failure is thrown when it is waited for.
        reading?.catch(() => {});
        yield block;
        block.release?.();
      }
    } finally {
      await reading?.then(
        (unused) => unused.release?.(),
        () => {},
      );
    }
  }

  async #read(range: KeyRange): Promise<StoredBlock> {
    const block = await this.#storage.readBlock?.(shortReadOf(range));
    // Only a snapshot's note tells why a range is empty.
    if (block && block.bytes.length > 0 && block.watermark >= this.settled) return block;
    block?.release?.();
    return againIfRetired(() => this.#readSnapshot(range));
  }

  async #readSnapshot(range: KeyRange): Promise<StoredBlock> {
    // Storage that reads blocks is local, where a snapshot that is kept makes the file grow.
    let snapshot = await this.#storage.snapshot({ cached: !this.#storage.readBlock });
    if (snapshot.watermark < this.settled) {
      snapshot.release();
      snapshot = await this.#storage.snapshot();
    }
    try {
      const block = await blockIn(snapshot, shortReadOf(range));
      if (block.bytes.length === 0 && snapshot.watermark >= this.settled)
        this.dropped?.check(snapshot, range);
      return block;
    } finally {
      snapshot.release();
    }
  }
}
