import {
  type DataSetStorage,
  dataSetOf,
  rangeOfDataSet,
  type State,
  type StorageBatch,
  type StorageSnapshot,
  type StorageWrite,
} from "@stillopen/core";
import { encodeNote, type StorageNote } from "../location/storage-note.js";
import type { CommitLog } from "../log/commit-log.js";
import type { Replica } from "./replica.js";
import type { View } from "./view.js";

const DUE_BYTES = 8 * 2 ** 20;
/** Commits wait while the buffer is this full, so that memory stays bounded. */
const FULL_BYTES = 40 * 2 ** 20;
const DUE_AFTER_MS = 5000;

type Contents = Pick<StorageBatch, "note" | "clear" | "writes">;

export interface WriteBackParts {
  readonly storage: DataSetStorage;
  readonly log: CommitLog;
  readonly replica: Replica;
  /** How many batches may wait, where each costs a request to read. */
  readonly dueBatches: number;
  noteOf(snapshot: StorageSnapshot): StorageNote;
  /** Runs after storage has reached a watermark. */
  afterwards(watermark: number): Promise<void>;
}

/** Moves the buffer to storage, lazily: this updater's changes and everyone else's, in one batch. */
export class WriteBack {
  readonly #parts: WriteBackParts;
  /** Differs among updaters, so that they seldom all start on the same work. */
  readonly #slack = 1 + Math.random() / 2;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #owed = 0;
  #pausedUntil = 0;
  #stopped = false;

  constructor(parts: WriteBackParts) {
    this.#parts = parts;
  }

  /** Resolves once storage holds everything up to a position that has been read or appended. */
  async through(position: number): Promise<void> {
    while (this.#parts.replica.buffer.floor < position) {
      this.#running ??= this.#run().finally(() => {
        this.#running = undefined;
      });
      await this.#running;
    }
  }

  /** Before a commit. Undefined if there is room already. */
  waitForRoom(): Promise<void> | undefined {
    const { buffer, head } = this.#parts.replica;
    return buffer.bytes > FULL_BYTES ? this.through(head.position) : undefined;
  }

  /** After a commit. */
  schedule(position: number): void {
    const { replica, dueBatches } = this.#parts;
    const fill = Math.max(replica.buffer.bytes / DUE_BYTES, replica.buffer.batches / dueBatches);
    this.#owed = Math.max(this.#owed, position);
    if (fill > this.#slack && !this.#running && performance.now() > this.#pausedUntil) {
      this.#inBackground();
    }
    if (this.#stopped) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#inBackground();
    }, DUE_AFTER_MS * this.#slack).unref();
  }

  /** Writes back this updater's own commits. */
  flush(): Promise<void> {
    return this.through(this.#owed);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#running?.catch(() => {});
  }

  #inBackground(): void {
    if (this.#stopped) return;
    // The log still has it all. If the trouble lasts, a commit or the close will report it.
    this.flush().catch(() => {
      this.#pausedUntil = performance.now() + DUE_AFTER_MS;
    });
  }

  async #run(): Promise<void> {
    const { storage, log, replica, afterwards } = this.#parts;
    const view = await replica.view({ toEnd: false, withState: true });
    const { position } = view.head;
    const { revision, watermark } = view.snapshot;
    let batch: Contents;
    try {
      if (watermark === position) return;
      batch = this.#batchOf(view, view.state as State);
    } finally {
      view.release();
    }
    await log.harden(position);
    const applied = await storage.apply({ revision, watermark: position, ...batch });
    // Trims the buffer, whoever won.
    (await replica.view({ toEnd: false, withState: !applied })).release();
    if (applied) await afterwards(position);
  }

  #batchOf(view: View, state: State): Contents {
    const before = this.#parts.noteOf(view.snapshot);
    const writes: StorageWrite[] = [];
    for (const name of [...view.buffer.names()].sort()) {
      const version = view.buffer.at(name, state.point.position);
      if (version && view.dataSets.has(dataSetOf(version.key))) writes.push(version);
    }
    const dropped = before.state.dataSets.filter(({ id }) => !view.dataSets.has(id));
    const clear = dropped.map(({ id }) => rangeOfDataSet(id));
    return { note: encodeNote({ ...before, state }), clear, writes };
  }
}
