import { closeSync, writev } from "node:fs";
import { promisify } from "node:util";
import { writeAt } from "@stillopen/source-kit/files";

const writeAside = promisify(writev);

/** A shorter stretch is written sooner than another thread can be woken. */
const WORTH_A_THREAD_BYTES = 128 * 1024;

/**
 * Writes blocks to one open file. Those that follow each other go in one call, and a long stretch of them is
 * left to Node's thread pool, so that several files are written at once while this thread makes the next.
 */
export class BlockWriter {
  readonly fd: number;
  readonly #writing: Promise<void>[];
  #own: Promise<unknown> | undefined;
  #blocks: Uint8Array[] = [];
  #start = 0;
  #end = 0;

  /** Each write that is under way is added to `writing`. A block's memory is in use until those have ended. */
  constructor(fd: number, writing: Promise<void>[]) {
    this.fd = fd;
    this.#writing = writing;
  }

  add(offset: number, block: Uint8Array): void {
    if (offset !== this.#end) {
      this.#flush();
      this.#start = offset;
    }
    this.#blocks.push(block);
    this.#end = offset + block.length;
  }

  close(): void {
    try {
      this.#flush();
    } finally {
      if (this.#own) this.#writing.push(this.#own.then(() => closeSync(this.fd)));
      else closeSync(this.fd);
    }
  }

  #flush(): void {
    const [blocks, start] = [this.#blocks, this.#start];
    [this.#blocks, this.#start] = [[], this.#end];
    if (this.#end - start < WORTH_A_THREAD_BYTES) {
      this.#writeHere(start, blocks, 0);
      return;
    }
    // A full disk cuts a write short, and only the next one says why.
    const write = writeAside(this.fd, blocks, start).then(({ bytesWritten }) =>
      this.#writeHere(start, blocks, bytesWritten),
    );
    this.#writing.push(write);
    this.#own = Promise.allSettled([this.#own, write]);
  }

  /** All but the first `done` bytes. */
  #writeHere(start: number, blocks: readonly Uint8Array[], done: number): void {
    let at = 0;
    for (const block of blocks) {
      if (at >= done) writeAt(this.fd, start + at, block);
      else if (at + block.length > done) writeAt(this.fd, start + done, block.subarray(done - at));
      at += block.length;
    }
  }
}
