import { fstatSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { randomId } from "@stillopen/objects";
import { readInto } from "@stillopen/source-kit/files";
import { addressOfPage } from "../pages.js";
import { PageTerms } from "../state/page-terms.js";

/** It is hashed while it is still in the processor's cache. */
const READ_BYTES = 2 ** 18;
/** With more than this, reading the whole file again is as quick, and takes no memory. */
const MOST_REWRITTEN = 2 ** 16;

/** Hashes a file's pages as the system gives them back. It follows the writing, and returns to what is written again. */
export class ReadBack {
  /** Its descriptor is looked up at each read, since a cancelled restore closes it meanwhile. */
  readonly #file: FileHandle;
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  #terms = new PageTerms(4096, randomId());
  /** The last page that has been read. */
  #through = 0;
  #rewritten = new Set<number>();

  constructor(file: FileHandle) {
    this.#file = file;
  }

  /** Call it before every write. */
  willWrite(page: number, pageSize: number): void {
    if (pageSize !== this.#terms.pageSize || this.#rewritten.size > MOST_REWRITTEN) {
      this.#terms = new PageTerms(pageSize, randomId());
      [this.#through, this.#rewritten] = [0, new Set()];
    }
    if (page <= this.#through) this.#rewritten.add(page);
  }

  /** Reads on through a page. None up to that one may be being written. */
  async advance(lastPage: number): Promise<void> {
    const { pageSize } = this.#terms;
    for (let reads = 1; this.#through < lastPage; reads++) {
      const count = Math.min(lastPage - this.#through, READ_BYTES / pageSize);
      this.#terms.add(this.#through + 1, this.#read(this.#through + 1, count));
      this.#through += count;
      // The app may be in this process.
      if (reads % 16 === 0) await setImmediate();
    }
  }

  /** Once nothing more will be written: the terms of the whole file. */
  async finish(): Promise<PageTerms> {
    const terms = this.#terms;
    const lastPage = Math.floor(fstatSync(this.#file.fd).size / terms.pageSize);
    const replace = (page: number, after: Buffer | undefined): void =>
      terms.apply([{ key: addressOfPage(page), before: undefined, after }]);
    for (; this.#through > lastPage; this.#through--) replace(this.#through, undefined);
    for (const [index, page] of [...this.#rewritten].entries()) {
      if (page <= lastPage) replace(page, this.#read(page, 1));
      if (index % 1024 === 1023) await setImmediate();
    }
    await this.advance(lastPage);
    return terms;
  }

  #read(first: number, count: number): Buffer {
    const { pageSize } = this.#terms;
    const images = this.#buffer.subarray(0, count * pageSize);
    return images.fill(0, readInto(this.#file.fd, (first - 1) * pageSize, images));
  }
}
