import type { Connections } from "./connections.js";
import type { DatabaseFile } from "./database-file.js";
import { pause } from "./retry.js";
import type { WalIndex } from "./wal.js";

/** What writers may add during any copy, however short. */
const FREE_BYTES = 16 * 2 ** 20;
const LOCK_WAIT_MS = 20;
const HOLD_MS = 200;
/** Between holds: longer than SQLite sleeps by then before it retries, or until this is written. */
const OPEN_MS = 40;
const OPEN_BYTES = 2 ** 19;

/** Slows writers that fill the WAL faster than it is copied, which could then never be reset. */
export class Brake {
  readonly #file: DatabaseFile;
  readonly #connections: Connections;
  readonly #start: WalIndex;
  #heldUntil: number | undefined;
  #triedAtFrame = 0;

  constructor(file: DatabaseFile, connections: Connections, start: WalIndex) {
    this.#file = file;
    this.#connections = connections;
    this.#start = start;
  }

  /** Between the batches of one copy. Writers get to commit between one hold and the next. */
  apply(copiedFrames: number): void {
    if (this.#heldUntil !== undefined) {
      if (performance.now() < this.#heldUntil) return;
      this.#letWritersIn();
    }
    const now = this.#file.index();
    if (now?.salt !== this.#start.salt || now.frames <= this.#triedAtFrame) return;
    const allowed = Math.max(FREE_BYTES / this.#file.pageSize, copiedFrames / 2);
    if (now.frames - this.#start.frames <= allowed) return;
    if (this.#connections.holdWriters(LOCK_WAIT_MS)) this.#heldUntil = performance.now() + HOLD_MS;
    this.#triedAtFrame = (this.#file.index() ?? now).frames;
  }

  release(): void {
    if (this.#heldUntil !== undefined) this.#connections.releaseWriters();
    this.#heldUntil = undefined;
  }

  /** Watches meanwhile: a copy can stall on the disk, and the writers would then run free. */
  #letWritersIn(): void {
    this.release();
    const enough = this.#triedAtFrame + OPEN_BYTES / this.#file.pageSize;
    for (const deadline = performance.now() + OPEN_MS; performance.now() < deadline; pause(1))
      if ((this.#file.index()?.frames ?? 0) >= enough) return;
  }
}
