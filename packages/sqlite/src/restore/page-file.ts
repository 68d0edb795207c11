import type { FileHandle } from "node:fs/promises";
import {
  damaged,
  entriesIn,
  type KeyRange,
  type RecordEditor,
  type State,
  type StorageWrite,
} from "@stillopen/core";
import { hasRoom, noRoom, readAt, roomAt, writeAt } from "@stillopen/source-kit/files";
import { guarded } from "../failure.js";
import { PAGES, pageAt, pagesIn } from "../pages.js";
import type { PageTerms } from "../state/page-terms.js";
import { ReadBack } from "./read-back.js";

/** A file that a restore or a drill builds from pages. */
export class PageFile implements RecordEditor {
  readonly handle: FileHandle;
  readonly #shown: string;
  readonly #folder: string;
  readonly #readBack: ReadBack;
  #pageSize = 4096;
  #synced: Promise<void> = Promise.resolve();
  #isSyncing = false;
  /** The size that there was found to be room for. */
  #allowedBytes = 0;
  /** By page number. While the log catches up with a fuzzy copy, the pages can have holes. */
  #present: Uint8Array = new Uint8Array(1);

  /** `folder` is one on the file's volume. */
  constructor(handle: FileHandle, shown: string, folder: string) {
    this.#folder = folder;
    this.handle = handle;
    this.#shown = shown;
    this.#readBack = new ReadBack(handle);
  }

  /** The pages before these are read back while another thread writes these. */
  async load(block: Uint8Array): Promise<void> {
    const pages = entriesIn(block);
    if (!pages[0]) return;
    const before = pageAt(pages[0].key) - 1;
    await guarded(this.#shown, async () => {
      // A page number beyond all reason has been refused by now, and is not read up to.
      const writing = this.#write(pages, []);
      const work = [
        writing,
        this.#readBack.advance(Math.min(before, this.#allowedBytes / this.#pageSize)),
      ];
      for (const each of await Promise.allSettled(work))
        if (each.status === "rejected") throw each.reason;
    });
  }

  /** Has the disk catch up while pages are still coming, so that `sync` has little left to do. */
  syncAhead(): void {
    if (this.#isSyncing) return;
    this.#isSyncing = true;
    // Linux reports a failed write only once, so this one's failure has to be kept.
    this.#synced = this.#synced.then(async () => {
      await this.handle.datasync();
      this.#isSyncing = false;
    });
    this.#synced.catch(() => {});
  }

  async sync(): Promise<void> {
    await this.#synced;
    await this.handle.sync();
  }

  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    return guarded(this.#shown, () => this.#write(writes, clear));
  }

  async #write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    for (const { first, last } of clear.map(pagesIn)) this.#present.fill(0, first, last + 1);
    // First, so that a page number beyond all reason takes no memory.
    const highest = writes.findLast(({ value }) => value);
    if (highest?.value) {
      this.#pageSize = highest.value.length;
      this.#growTo(pageAt(highest.key));
    }
    const stretches: { first: number; images: Uint8Array[] }[] = [];
    for (const { key, value } of writes) {
      const page = pageAt(key);
      if (page < this.#present.length) this.#present[page] = value ? 1 : 0;
      if (!value) continue;
      this.#readBack.willWrite(page, this.#pageSize);
      const last = stretches.at(-1);
      if (last && last.first + last.images.length === page) last.images.push(value);
      else stretches.push({ first: page, images: [value] });
    }
    for (const { first, images } of stretches) await this.#writePages(first, images);
  }

  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const imageOf = (page: number): Buffer | undefined =>
      this.#present[page]
        ? readAt(this.handle.fd, (page - 1) * this.#pageSize, this.#pageSize)
        : undefined;
    return guarded(this.#shown, () => keys.map(pageAt).map(imageOf));
  }

  /** Cuts off the pages that were deleted. */
  trim(): Promise<void> {
    return this.handle.truncate(Math.max(this.#present.lastIndexOf(1), 0) * this.#pageSize);
  }

  /** Throws unless the file has the very pages that the commit recorded. Call it after `trim`. */
  async readBack({ dataSets }: State): Promise<PageTerms> {
    const terms = await this.#readBack.finish();
    const [wanted, { count, digest }] = [dataSets.find(({ id }) => id === PAGES.id), terms.tally];
    if (wanted?.count === count && wanted.digest === digest) return terms;
    throw damaged(
      `The pages that were written for ${this.#shown} are not those that were committed.`,
    );
  }

  #growTo(lastPage: number): void {
    this.#checkRoom(lastPage);
    if (lastPage >= this.#present.length)
      this.#present = Buffer.concat([this.#present], 2 * lastPage);
  }

  /** The volume may be the app's, so the file grows only while it leaves room. */
  #checkRoom(lastPage: number): void {
    const bytes = lastPage * this.#pageSize;
    if (bytes <= this.#allowedBytes) return;
    if (!hasRoom(roomAt(this.#folder), bytes - this.#allowedBytes, bytes)) {
      const hint = "Free some space there, or use another volume: for a drill, set TMPDIR.";
      throw noRoom(`the database ${this.#shown}, beside what is left for other programs`, hint);
    }
    this.#allowedBytes = bytes;
  }

  async #writePages(first: number, images: Uint8Array[]): Promise<void> {
    const offset = (first - 1) * this.#pageSize;
    // Scattered pages are not worth a trip to the thread pool each.
    const written = images.length > 8 ? (await this.handle.writev(images, offset)).bytesWritten : 0;
    for (let index = Math.floor(written / this.#pageSize); index < images.length; index++)
      writeAt(this.handle.fd, offset + index * this.#pageSize, images[index] as Uint8Array);
  }
}
