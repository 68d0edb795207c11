import type { LogParts } from "../location/parts.js";
import { DURABLE, notedDurable } from "./commit-log.js";

/** Syncing the note with each commit would double the syncs, and make every commit wait for two in a row. */
const NOTE_AFTER_MS = 250;

/** Keeps the note of the durable position on disk, so that damage to the log's end is not taken for a torn tail. */
export class Witness {
  readonly #parts: LogParts;
  #position = 0;
  #timer: NodeJS.Timeout | undefined;
  #noting: Promise<void> | undefined;
  #closed = false;

  constructor(parts: LogParts) {
    this.#parts = parts;
  }

  /** All through this position has to be durable. */
  async note(position: number): Promise<void> {
    const { coordinator } = this.#parts;
    const durable = Math.max(position, await notedDurable(coordinator));
    await coordinator.post(DURABLE, String(durable), { durable: true });
  }

  /** After a commit. In a bucket, where it takes requests, the next write-back or the close does it. */
  noteSoon(position: number): void {
    this.#position = Math.max(this.#position, position);
    if (this.#closed || this.#parts.sink.kind !== "appending") return;
    this.#timer ??= setTimeout(() => {
      const noted = this.#position;
      // The next commit or write-back tries again.
      this.#noting = this.note(noted)
        .catch(() => {})
        .then(() => {
          this.#timer = undefined;
          if (this.#position > noted) this.noteSoon(this.#position);
        });
    }, NOTE_AFTER_MS).unref();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#noting;
  }
}
