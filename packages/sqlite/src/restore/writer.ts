import { rmSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import {
  type Ancestry,
  damaged,
  type KeyRange,
  type State,
  type StorageWrite,
  type TargetWriter,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { createFolder, fingerprintAt, OWNER_ONLY, readAt, writeAt } from "../disk.js";
import { guarded } from "../failure.js";
import type { Layout } from "../layout.js";
import { PAGES, pageAt, pagesIn } from "../pages.js";
import { Child } from "../source/child.js";
import { PageTerms } from "../state/page-terms.js";
import { writeState } from "../state/state-file.js";

const STRETCH_BYTES = 2 ** 20;

export function restoredFileOf(layout: Layout): string {
  return join(layout.restoring, "database");
}

/** Writes pages to a file in the state folder. `finish` checks it, and leaves it there with its state. */
export class PageWriter implements TargetWriter {
  readonly #layout: Layout;
  readonly #file: FileHandle;
  #pageSize = 4096;
  /** By page number. While the log catches up with a fuzzy copy, the pages can have holes. */
  #present: Uint8Array = new Uint8Array(1);
  #isKept = false;

  private constructor(layout: Layout, file: FileHandle) {
    this.#layout = layout;
    this.#file = file;
  }

  /** The caller has the lease that keeps other restores out. */
  static async open(layout: Layout): Promise<PageWriter> {
    rmSync(layout.restoring, { recursive: true, force: true });
    createFolder(layout.restoring);
    return new PageWriter(layout, await open(restoredFileOf(layout), "wx+", OWNER_ONLY));
  }

  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void> {
    return guarded(this.#layout.database, async () => {
      for (const { first, last } of clear.map(pagesIn)) this.#present.fill(0, first, last + 1);
      const stretches: { first: number; images: Uint8Array[] }[] = [];
      for (const { key, value } of writes) {
        const page = pageAt(key);
        if (page >= this.#present.length) this.#present = Buffer.concat([this.#present], 2 * page);
        this.#present[page] = value ? 1 : 0;
        if (!value) continue;
        this.#pageSize = value.length;
        const last = stretches.at(-1);
        if (last && last.first + last.images.length === page) last.images.push(value);
        else stretches.push({ first: page, images: [value] });
      }
      for (const { first, images } of stretches) await this.#writePages(first, images);
    });
  }

  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]> {
    const imageOf = (page: number): Buffer | undefined =>
      this.#present[page]
        ? readAt(this.#file.fd, (page - 1) * this.#pageSize, this.#pageSize)
        : undefined;
    return guarded(this.#layout.database, () => keys.map(pageAt).map(imageOf));
  }

  finish({ point, dataSets }: State, ancestry: Ancestry): Promise<string> {
    return guarded(this.#layout.database, async () => {
      const path = restoredFileOf(this.#layout);
      await this.#file.truncate(Math.max(this.#present.lastIndexOf(1), 0) * this.#pageSize);
      const child = new Child(path);
      const [terms, problem] = await Promise.all([
        this.#readBack(),
        child.call("checkIntegrity", path),
        this.#file.sync(),
      ]).finally(() => child.stop());
      await this.#file.close();
      const [wanted, { count, digest }] = [dataSets.find(({ id }) => id === PAGES.id), terms.tally];
      if (wanted?.count !== count || wanted.digest !== digest)
        throw damaged(`The pages that were written to ${path} are not those that were committed.`);
      this.#checkSound(problem, path, point.position);

      const timeline = randomId();
      const [file, folder] = [fingerprintAt(path), fingerprintAt(this.#layout.folder)];
      // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
      const saved = { point: { ...point, stamp: timeline }, cursor: "", terms };
      writeState(this.#layout.nextState, {
        identity: { timeline, ancestry, file, folder },
        ...saved,
      });
      this.#isKept = true;
      return timeline;
    });
  }

  close(): Promise<void> {
    return guarded(this.#layout.database, async () => {
      await this.#file.close();
      if (!this.#isKept) rmSync(this.#layout.restoring, { recursive: true, force: true });
    });
  }

  async #writePages(first: number, images: Uint8Array[]): Promise<void> {
    const offset = (first - 1) * this.#pageSize;
    // Scattered pages are not worth a trip to the thread pool each.
    const written = images.length > 8 ? (await this.#file.writev(images, offset)).bytesWritten : 0;
    for (let index = Math.floor(written / this.#pageSize); index < images.length; index++)
      writeAt(this.#file.fd, offset + index * this.#pageSize, images[index] as Uint8Array);
  }

  async #readBack(): Promise<PageTerms> {
    const pageSize = this.#pageSize;
    const terms = new PageTerms(pageSize);
    const stretch = Buffer.alloc(STRETCH_BYTES);
    for (let page = 1; ; ) {
      const { bytesRead } = await this.#file.read({
        buffer: stretch,
        position: (page - 1) * pageSize,
      });
      if (bytesRead < pageSize) return terms;
      terms.add(page, stretch.subarray(0, bytesRead));
      page += Math.floor(bytesRead / pageSize);
    }
  }

  #checkSound(problem: string | undefined, path: string, position: number): void {
    if (problem === undefined) return;
    this.#isKept = true;
    throw damaged(
      `At position ${position} the source itself did not pass integrity_check: ${JSON.stringify(problem)}.`,
      { hint: `Restore an earlier point. Until the next restore, this one's file is at ${path}.` },
    );
  }
}
