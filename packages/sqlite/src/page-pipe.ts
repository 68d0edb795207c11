// A follower's pages reach its parent through a pipe of their own. As part of a message they would be
// copied twice more, and left to the collector on both sides: a third of a backup's work.
import { createWriteStream } from "node:fs";
import type { Readable } from "node:stream";
import { freeMemory } from "@stillopen/objects/internal";

export const PAGE_PIPE = 4;

/** The follower's end. It writes on another thread, so a parent that is stopped cannot keep it from following. */
export class PageSender {
  readonly #pipe = createWriteStream("", { fd: PAGE_PIPE }).on("error", () => {
    // The parent would wait for these pages for good. This way it sees that the follower has ended.
    if (process.connected) process.disconnect();
  });

  /** Takes the bytes' memory over. */
  send(bytes: Uint8Array): void {
    this.#pipe.write(bytes, () => freeMemory(bytes));
  }
}

/** The parent's end. Replies say how many bytes are theirs, in the order in which those were sent. */
export class PageReceiver {
  readonly #chunks: Buffer[] = [];
  readonly #waiting: { readonly length: number; resolve(bytes: Buffer): void }[] = [];
  #length = 0;

  constructor(pipe: Readable | null | undefined) {
    // The follower's end shows as that of its process.
    pipe?.on("error", () => {});
    pipe?.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#length += chunk.length;
      this.#deliver();
    });
  }

  /** It never resolves if the follower dies first. */
  take(length: number): Promise<Buffer> {
    return new Promise((resolve) => {
      this.#waiting.push({ length, resolve });
      this.#deliver();
    });
  }

  #deliver(): void {
    for (
      let next = this.#waiting[0];
      next && next.length <= this.#length;
      next = this.#waiting[0]
    ) {
      const bytes = Buffer.allocUnsafeSlow(next.length);
      for (let filled = 0; filled < bytes.length; ) {
        const chunk = this.#chunks.shift() as Buffer;
        const taken = chunk.copy(bytes, filled);
        filled += taken;
        if (taken < chunk.length) this.#chunks.unshift(chunk.subarray(taken));
        else freeMemory(chunk);
      }
      this.#length -= bytes.length;
      this.#waiting.shift()?.resolve(bytes);
    }
  }
}
