import type { BlockRequest, DataSetStorage, StorageSnapshot, StoredBlock } from "@stillopen/core";
import { headOf, type StorageHead } from "../location/storage-note.js";
import type { Engine } from "../updater/engine.js";

export type StorageReads = Pick<DataSetStorage, "snapshot" | "readBlock">;

/**
 * Storage for those who go by its watermark alone. While a large undo is being written back, storage has
 * records that are ahead of that. A read which may have met those finishes the write-back, and is made again.
 */
export function settledStorage(engine: Engine): StorageReads {
  const { storage } = engine;
  const readBlock = storage.readBlock?.bind(storage);
  let settledRevision: number | undefined;

  function isSettled(head: StorageHead): boolean {
    if (head.revision !== settledRevision && engine.noteOf(head).undoing === undefined)
      settledRevision = head.revision;
    return head.revision === settledRevision;
  }

  async function finishUndo({ watermark }: StorageHead): Promise<void> {
    await engine.head();
    await engine.writeBack.through(watermark + 1);
  }

  async function snapshot(options?: { readonly cached?: boolean }): Promise<StorageSnapshot> {
    const taken = await storage.snapshot(options);
    let isKept = false;
    try {
      isKept = isSettled(taken);
    } finally {
      if (!isKept) taken.release();
    }
    return isKept ? taken : finishUndo(taken).then(() => snapshot());
  }

  /** Storage leaves a half-written undo only for a higher watermark, so a look afterwards can vouch for a block. */
  async function settledBlock(request: BlockRequest): Promise<StoredBlock> {
    for (;;) {
      const block = (await readBlock?.(request)) as StoredBlock;
      const head = await headOf(storage);
      if (isSettled(head) && head.watermark === block.watermark) return block;
      block.release?.();
      if (!isSettled(head)) await finishUndo(head);
    }
  }

  return { snapshot, ...(readBlock && { readBlock: settledBlock }) };
}
