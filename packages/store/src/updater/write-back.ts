import {
  type Coordinator,
  type DataSetStorage,
  entriesIn,
  isStillOpenError,
  throwIfAborted,
} from "@stillopen/core/internal";
import { wait } from "@stillopen/objects/internal";
import { headOf } from "../location/storage-note.js";
import type { CommitLog } from "../log/commit-log.js";
import type { Pace } from "./pace.js";
import type { Replica } from "./replica.js";
import { type BatchSources, nextBatch } from "./write-back-batch.js";

const DUE_AFTER_MS = 5000;
/**
 * Each scan of a queue steps over all that was deleted from its front since the last write-back. By this
 * many steps, that has cost about what a write-back on disk does.
 */
const DUE_DELETIONS_PASSED = 10_000;
const TAKEN_PAUSE_MS = 50;
/** How often commits that wait for room look at another updater's write-back, and when they take it for stuck. */
const RIVAL = { pollMs: 5, stuckMs: 3000 };
const HOLD_POLL_MS = 500;
/** Whoever wrote back last goes first again: its writer is started, and its code is compiled. */
const EXPERIENCED_SLACK = 1;
const anySlack = (): number => 1.3 + Math.random() * 0.3;

export interface WriteBackParts extends BatchSources {
  readonly storage: DataSetStorage;
  readonly log: CommitLog;
  readonly coordinator: Coordinator;
  readonly replica: Replica;
  readonly pace: Pace;
  /** How many batches may wait, where each costs a request to read. */
  readonly dueBatches: number;
  /** For a full disk. Returns whether it has freed any space. */
  makeRoom(): Promise<boolean>;
  /** Hears of a failed batch, and throws the error on. */
  readonly failed: (error: unknown) => never;
  /** Runs after storage has reached a watermark. */
  afterwards(watermark: number): Promise<void>;
}

/** Moves the buffer to storage, lazily: this updater's changes and everyone else's, in one batch. */
export class WriteBack {
  readonly #parts: WriteBackParts;
  /** Differs among updaters, so that they seldom all start on the same work. */
  #slack = anySlack();
  #running: Promise<boolean> | undefined;
  #makingRoom: Promise<void> | undefined;
  /** One that no call waits for. It never fails. */
  #background: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #owed = 0;
  #pausedUntil = 0;
  /** When a hold was last found in the way, and how full the buffer was then. */
  #held: { readonly at: number; readonly bytes: number } | undefined;
  #stopped = false;

  constructor(parts: WriteBackParts) {
    this.#parts = parts;
  }

  /** Resolves once storage has all up to a position that was read or appended. It waits out a hold. */
  async through(position: number, signal?: AbortSignal): Promise<void> {
    while (!(await this.#tryThrough(position))) {
      await wait(HOLD_POLL_MS, signal);
      throwIfAborted(signal);
    }
  }

  /** Writes back this updater's own commits. False if a hold is in the way. */
  flush(): Promise<boolean> {
    return this.#tryThrough(this.#owed);
  }

  /** Writes back whatever there is, and frees the space of data sets that a backup was keeping. */
  async once(): Promise<void> {
    await this.#running;
    await this.#run();
  }

  /** Before a commit. Undefined if there is room already. */
  waitForRoom(): Promise<void> | undefined {
    if (!this.#isFull()) return undefined;
    this.#makingRoom ??= this.#makeRoom().finally(() => {
      this.#makingRoom = undefined;
    });
    return this.#makingRoom;
  }

  /** After a commit. */
  schedule(position: number): void {
    this.#owed = Math.max(this.#owed, position);
    const isIdle = !this.#running && !this.#background;
    if (isIdle && this.#isDue() && performance.now() > this.#pausedUntil && !this.#isHeld())
      this.#inBackground(() => this.#isDue());
    this.#startTimer();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await Promise.allSettled([this.#running, this.#background, this.#makingRoom]);
  }

  #startTimer(): void {
    if (this.#timer || this.#stopped) return;
    const owed = this.#owed;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#inBackground(() => this.#parts.replica.watermark < owed);
    }, DUE_AFTER_MS * this.#slack).unref();
  }

  #isDue(): boolean {
    const { replica, pace, dueBatches, coordinator } = this.#parts;
    const { buffer } = replica;
    const wading = coordinator.exclusiveTurns
      ? buffer.changes.deletionsPassed / DUE_DELETIONS_PASSED
      : 0;
    const fill = Math.max(buffer.bytes / pace.writeBackBytes, buffer.batches / dueBatches, wading);
    return (
      fill > this.#slack || replica.watermark < buffer.floor || buffer.changes.unlisted.length > 0
    );
  }

  #isFull(): boolean {
    return this.#parts.replica.buffer.bytes > this.#parts.pace.fullBytes && !this.#isHeld();
  }

  /** All buffers fill at once. If each updater made its own batch, all but one would lose, and slow that one. */
  async #makeRoom(): Promise<void> {
    const { replica } = this.#parts;
    const { position } = replica.head;
    const isWanted = (): boolean =>
      !this.#stopped && replica.watermark < position && this.#isFull();
    const stuckAt = performance.now() + RIVAL.stuckMs;
    while (isWanted()) {
      if (this.#running || performance.now() > stuckAt) await this.#run();
      else if (!(await this.#alone(isWanted, () => this.#run()))) await wait(RIVAL.pollMs);
    }
  }

  /** A fast writer looks again sooner, since a hold lasts only while its log is within the limit. */
  #isHeld(): boolean {
    if (!this.#held || performance.now() > this.#held.at + HOLD_POLL_MS) return false;
    const { replica, pace } = this.#parts;
    return Math.abs(replica.buffer.bytes - this.#held.bytes) < pace.writeBackBytes;
  }

  #inBackground(isWanted: () => boolean): void {
    const { replica, coordinator } = this.#parts;
    if (this.#stopped || replica.watermark >= this.#owed) return;
    if (coordinator.exclusiveTurns) this.#pausedUntil = performance.now() + TAKEN_PAUSE_MS;
    this.#background ??= this.#alone(isWanted, () => this.flush()).then(
      () => {
        this.#background = undefined;
        if (replica.watermark < this.#owed) this.#startTimer();
      },
      // The log still has it all. If the trouble lasts, a commit or the close will report it.
      () => {
        this.#background = undefined;
        this.#pausedUntil = performance.now() + DUE_AFTER_MS;
      },
    );
  }

  /**
   * Where a lease is free, it keeps several updaters from preparing the same batch. False if another has it,
   * or has just made the work needless: an updater's first write-back costs several times what later ones do.
   */
  async #alone(isWanted: () => boolean, work: () => Promise<boolean>): Promise<boolean> {
    const { coordinator, replica } = this.#parts;
    if (!coordinator.exclusiveTurns) return work();
    const lease = await coordinator.acquire("write-back", "");
    try {
      if (this.#stopped) return false;
      (await replica.view({ toEnd: false, withState: true })).release();
      return lease !== undefined && isWanted() && (await work());
    } finally {
      await lease?.release();
    }
  }

  async #tryThrough(position: number): Promise<boolean> {
    while (this.#parts.replica.watermark < position) {
      if (this.#stopped || !(await this.#run())) return false;
    }
    return true;
  }

  #run(): Promise<boolean> {
    this.#running ??= this.#writeBack().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  /** False if a hold is in the way. */
  async #writeBack(): Promise<boolean> {
    const { storage, log, replica, makeRoom, failed, afterwards } = this.#parts;
    const view = await replica.view({ toEnd: false, withState: true });
    const batch = await nextBatch(view, this.#parts)
      .catch(async (error) => {
        // A rival may have got so far meanwhile that the log which this was reading is retired.
        const isLogGone = isStillOpenError(error, "RETIRED", "DAMAGED");
        if (!isLogGone || (await headOf(storage)).revision === view.snapshot.revision) throw error;
      })
      .finally(() => view.release());
    if (!batch) return true;
    if (batch === "held") {
      this.#held = { at: performance.now(), bytes: replica.buffer.bytes };
      return false;
    }
    await log.harden(batch.reaches);
    const { block, reaches: _, ...rest } = batch;
    const apply = (): Promise<boolean> =>
      storage.applyBlock?.({ ...rest, block }) ??
      storage.apply({ ...rest, writes: entriesIn(block) });
    const applied = await apply().catch(async (error) => {
      if (isStillOpenError(error, "DISK_FULL") && (await makeRoom())) return apply();
      return failed(error);
    });
    this.#slack = applied ? EXPERIENCED_SLACK : anySlack();
    // Trims the buffer, whoever won.
    (
      await replica.view({
        toEnd: false,
        withState: !applied || this.#parts.coordinator.exclusiveTurns,
      })
    ).release();
    if (applied) await afterwards(batch.watermark);
    return true;
  }
}
