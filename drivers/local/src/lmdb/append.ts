// A restore only adds records past the last one. LMDB would search its tree for each, and copy it three
// times. So we fill the pages ourselves, and commit them as LMDB does: new pages first, then the meta page
// that is not in use, then the lock file. The few pages that this replaces are never used again.
import { type BlockBatch, BlockCursor } from "@stillopen/core/internal";
import { writeAt } from "../files.js";
import { COMMITTED_AT, META, TABLE } from "./meta.js";
import { NewPages } from "./new-pages.js";
import { NODE_FLAG, PAGE_BYTES, WORD, wordAt, writeWord } from "./page.js";
import {
  CHECKSUM_BYTES,
  encodeHead,
  HEAD_KEY,
  NOTE_KEY,
  storedOf,
  writeStored,
} from "./stored-value.js";
import { TreeBuilder } from "./tree-builder.js";
import type { Version } from "./version.js";

const MOST_KEY_BYTES = 1920;

/** Commits batches with no sync. Call it under the write lock, and LMDB's own. */
export class Appender {
  readonly #fd: number;
  readonly #lockFd: number;
  readonly #pages = new NewPages();

  /** Both are open for writing. */
  constructor(fd: number, lockFd: number) {
    this.#fd = fd;
    this.#lockFd = lockFd;
  }

  /** `last` is the version's last key. False, with nothing written, unless the batch only adds records after that. */
  append(version: Version, last: Uint8Array | undefined, batch: BlockBatch): boolean {
    if (batch.clear.length > 0 || version.pageBytes !== PAGE_BYTES) return false;
    const pages = this.#pages;
    pages.restart(version.lastPage + 1, version.transaction + 1);
    const tables = version.tableRecords();
    const records = new TreeBuilder(pages, { version, record: tables[0]?.record as Buffer });
    if (!this.#fill(records, last, batch.block)) return false;
    const state = this.#treeOf([
      [HEAD_KEY, encodeHead(batch.revision + 1, batch.watermark)],
      [NOTE_KEY, storedOf(NOTE_KEY, batch.note)],
    ]);
    const main = this.#treeOf(
      [records.finish(), state].map((record, index) => [tables[index]?.key as Buffer, record]),
      NODE_FLAG.table,
    );
    this.#commit(version, main);
    return true;
  }

  #fill(records: TreeBuilder, last: Uint8Array | undefined, block: Uint8Array): boolean {
    const cursor = new BlockCursor(block, "The batch");
    if (!cursor.next() || (last && Buffer.compare(cursor.key, last) <= 0)) return false;
    do {
      const { key, value } = cursor;
      if (!value || key.length === 0 || key.length > MOST_KEY_BYTES) return false;
      const at = records.add(key, CHECKSUM_BYTES + value.length);
      writeStored(key, value, this.#pages.bytes, at);
    } while (cursor.next());
    return true;
  }

  #treeOf(entries: readonly (readonly [Buffer, Buffer])[], flags?: number): Buffer {
    const tree = new TreeBuilder(this.#pages);
    for (const [key, value] of entries) {
      const at = tree.add(key, value.length, flags);
      this.#pages.bytes.set(value, at);
    }
    return tree.finish();
  }

  #commit(version: Version, main: Buffer): void {
    const { bytes, length, first, transaction } = this.#pages;
    const end = first * PAGE_BYTES + length;
    const meta = Buffer.from(version.meta);
    main.copy(meta, META.main, 0, TABLE.bytes);
    writeWord(meta, META.mapBytes, Math.max(wordAt(meta, META.mapBytes), end));
    writeWord(meta, META.lastPage, end / PAGE_BYTES - 1);
    writeWord(meta, META.transaction, transaction);
    writeAt(this.#fd, first * PAGE_BYTES, bytes.subarray(0, length));
    writeAt(this.#fd, (transaction % 2) * PAGE_BYTES + META.mapBytes, meta.subarray(META.mapBytes));
    writeAt(this.#lockFd, COMMITTED_AT, meta.subarray(META.transaction, META.transaction + WORD));
  }
}
