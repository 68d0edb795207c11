import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { statsOf } from "../descriptor-stats.js";
import { cancelled, fileFailed } from "../failure.js";

/** The reader has gone, as `| head` does when it has enough. */
export class ClosedPipe extends Error {}

/** A standard stream whose writes can be waited for, and whose errors never end the process. */
class Channel {
  readonly #stream: Writable;
  readonly #name: string;
  #last: Promise<unknown> = Promise.resolve();

  constructor(stream: Writable, name: string) {
    this.#stream = stream.on("error", () => {});
    this.#name = name;
  }

  /** Resolves once the system has the text. The signal ends the wait for a reader that is stuck. */
  write(text: string, signal?: AbortSignal): Promise<void> {
    const written = new Promise<void>((resolve, reject) => {
      const cancel = (): void => reject(cancelled());
      signal?.addEventListener("abort", cancel);
      this.#stream.write(text, (error?: NodeJS.ErrnoException | null) => {
        signal?.removeEventListener("abort", cancel);
        if (!error) resolve();
        else if (error.code === "EPIPE") reject(new ClosedPipe());
        else reject(fileFailed(`write to ${this.#name}`, error));
      });
    });
    this.#last = written.catch(() => {});
    return written;
  }

  /** For text whose loss changes nothing. */
  post(text: string): void {
    void this.write(text);
  }

  async settle(): Promise<void> {
    await this.#last;
  }
}

// On a file, process.stdout does not notice a write that a full disk cut short.
const stdout = statsOf(1).isFile()
  ? createWriteStream("", { fd: 1, autoClose: false })
  : process.stdout;

export const standardOutput = new Channel(stdout, "standard output");
export const standardError = new Channel(process.stderr, "standard error");
