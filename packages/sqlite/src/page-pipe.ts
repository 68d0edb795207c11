// A follower's pages reach its parent through a pipe of their own. As part of a message they would be
// copied twice more, and left to the collector on both sides: a third of a backup's work.
import { createWriteStream } from "node:fs";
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
