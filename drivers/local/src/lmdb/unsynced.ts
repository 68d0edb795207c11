// LMDB's file may not open after a power cut among commits that were not synced. So while it has any, a
// marker stands beside it, and whoever finds the marker with nobody there starts the file again.
import { closeSync, existsSync, fdatasync, fdatasyncSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openOrCreate, syncFolderSync } from "../files.js";

const MARKER = "unsynced";

/** The writer's side. Call it under the write lock. */
export class Unsynced {
  readonly #folder: string;
  readonly #marker: string;
  readonly #fd: number;
  #flushing: Promise<void> | undefined;
  #failure: Error | undefined;

  /** `fd` is the data file's. */
  constructor(folder: string, fd: number) {
    this.#folder = folder;
    this.#marker = join(folder, MARKER);
    this.#fd = fd;
  }

  /** Before a commit with no sync. The disk writes the earlier ones meanwhile. */
  begin(): void {
    if (!existsSync(this.#marker)) {
      closeSync(openOrCreate(this.#marker));
      syncFolderSync(this.#folder);
    }
    this.#flushing ??= new Promise((resolve) =>
      fdatasync(this.#fd, (error) => {
        this.#failure ??= error ?? undefined;
        this.#flushing = undefined;
        resolve();
      }),
    );
  }

  /** Before a durable commit: once that shows, the file must never be started again. */
  end(): void {
    if (!existsSync(this.#marker)) return;
    fdatasyncSync(this.#fd);
    // The system reports a failed write only once for each descriptor.
    if (this.#failure) throw this.#failure;
    rmSync(this.#marker);
    syncFolderSync(this.#folder);
  }

  /** Resolves when the descriptor may be closed. */
  async settle(): Promise<void> {
    await this.#flushing;
  }
}

/** Call it under the write lock, and only if no process has the folder open. */
export function discardUnsynced(folder: string): void {
  if (!existsSync(join(folder, MARKER))) return;
  for (const names of [["size", "lock.mdb", "data.mdb"], [MARKER]]) {
    for (const name of names) rmSync(join(folder, name), { force: true });
    syncFolderSync(folder);
  }
}
