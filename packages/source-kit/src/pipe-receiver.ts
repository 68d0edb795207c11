import type { Readable } from "node:stream";
import { freeMemory } from "@stillopen/objects/internal";

/** The parent's end of a subprocess's pipe for bytes in bulk. Replies say how many bytes are theirs, in the order in which those were sent. */
export class PipeReceiver {
  readonly #chunks: Buffer[] = [];
  readonly #waiting: { readonly length: number; resolve(bytes: Buffer): void }[] = [];
  #length = 0;

  constructor(pipe: Readable | null | undefined) {
    // The subprocess's end shows as that of its process.
    pipe?.on("error", () => {});
    pipe?.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#length += chunk.length;
      this.#deliver();
    });
  }

  /** It never resolves if the subprocess dies first. */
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
