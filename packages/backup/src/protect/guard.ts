import { EventEmitter } from "node:events";
import {
  checkOptions,
  isStillOpenError,
  type SourceSession,
  StillOpenError,
  signalSchema,
  throwIfAborted,
} from "@stillopen/core";
import { wait } from "@stillopen/objects";
import type { GuardEvent, GuardEvents } from "./events.js";
import { unprotectedLoads } from "./schedule.js";
import { Worker, type WorkerParts } from "./worker.js";

const RETRY_MS = { first: 500, most: 10_000 };
/** Across hosts each look is a request, so an idle source is looked at less and less often. */
const IDLE_POLL_MS = 30_000;
const FOLLOW_POLL_MS = 100;
/** How long `sync` leaves the work to a leader in another process. */
const PATIENCE_MS = 3000;
/** No retry mends these. They are still retried, in case someone does. */
const HOPELESS = [
  "FOREIGN_HISTORY",
  "BAD_CREDENTIALS",
  "ACCESS_DENIED",
  "BUCKET_NOT_FOUND",
  "WRONG_PASSPHRASE",
  "DAMAGED",
  "CLOSED",
] as const;

interface Waiter {
  readonly position: number;
  readonly since: number;
  settle(error?: unknown): void;
}

type CallOptions = { readonly signal?: AbortSignal | undefined };

export interface GuardParts extends Omit<WorkerParts, "tell"> {
  readonly takeOver: boolean;
  readonly onEvent: ((event: GuardEvent) => unknown) | undefined;
  readonly onCommit: ((listener: () => void) => () => void) | undefined;
}

/** Protects one source in one repository, until it is closed. It keeps the process alive. */
export class Guard extends EventEmitter<GuardEvents> implements AsyncDisposable {
  /** Resolves once the repository has a backup of the source. It waits out an outage. */
  readonly ready: Promise<void>;
  readonly #parts: GuardParts;
  readonly #session: SourceSession;
  readonly #worker: Worker;
  readonly #waiters = new Set<Waiter>();
  readonly #copiedLoads = new Set<number>();
  readonly #loop: Promise<void>;
  readonly #cancel = new AbortController();
  readonly #stopListening: (() => void) | undefined;
  #nap = new AbortController();
  #napIsLong = false;
  #closed: Promise<void> | undefined;

  constructor(parts: GuardParts) {
    super();
    this.#parts = parts;
    this.#session = parts.session;
    this.#worker = new Worker({ ...parts, tell: (event) => this.#tell(event) });
    this.#worker.takeOver = parts.takeOver;
    this.#stopListening = parts.onCommit?.(() => this.#napIsLong && this.#nap.abort());
    this.ready = this.#until(0, Number.POSITIVE_INFINITY, undefined);
    // Nobody has to await it.
    this.ready.catch(() => {});
    this.#loop = this.#run();
  }

  /** Whether this process is the one that does the work. */
  get leading(): boolean {
    return this.#worker.leading;
  }

  /** The repository has every commit up to here. Undefined before it has a backup. */
  get position(): number | undefined {
    return this.#worker.archived < 0 ? undefined : this.#worker.archived;
  }

  /** Resolves, with a position, when everything committed so far is in the repository. It waits out an outage. */
  async sync(options: CallOptions = {}): Promise<{ position: number }> {
    checkOptions("sync", { signal: signalSchema }, options);
    if (this.#closed) throw new StillOpenError("CLOSED", "The guard is closed.");
    const position = await this.#session.head();
    await this.#until(position, performance.now(), options.signal);
    while (await this.#lacksLoads(position, options.signal)) {
      this.#worker.planSoon();
      this.#nap.abort();
      await wait(500, options.signal);
      if (this.#closed) throw new StillOpenError("CLOSED", "The guard was closed.");
    }
    return { position };
  }

  /** Stops, and ships the tail or rejects. A first backup that is under way is finished first. */
  close(options: CallOptions = {}): Promise<void> {
    options.signal?.addEventListener("abort", () => this.#cancel.abort(), { once: true });
    if (options.signal?.aborted) this.#cancel.abort();
    this.#closed ??= this.#close();
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(): Promise<void> {
    const { signal } = this.#cancel;
    let failure: unknown;
    this.#stopListening?.();
    // The loop sees `#closed` only once this function has returned its promise.
    await Promise.resolve();
    this.#nap.abort();
    try {
      await Promise.all([this.#worker.stopJobs(), this.#loop]);
      const head = await this.#session.head();
      // A leader in another process may be in the middle of the first backup.
      while (this.#worker.archived < 0) {
        throwIfAborted(signal);
        await this.#worker.step(false, signal);
        if (this.#worker.archived < 0) await wait(FOLLOW_POLL_MS, signal);
      }
      if (this.#worker.archived < head) await this.#worker.step(true, signal);
      if (await this.#lacksLoads(head, signal)) {
        const footing = await this.#parts.look(signal);
        const event = footing && (await this.#parts.jobs.run("incremental", footing, signal));
        if (event) this.#tell(event);
      }
    } catch (error) {
      failure = error;
      throw error;
    } finally {
      this.#release();
      for (const waiter of this.#waiters)
        waiter.settle(failure ?? new StillOpenError("CLOSED", "The guard was closed."));
      await this.#worker.resign();
      await this.#session.close();
    }
  }

  async #run(): Promise<void> {
    const { every } = this.#parts;
    const remote = this.#session.coordinator?.exclusiveTurns === false;
    let [failures, idleMs] = [0, every.ship];
    // Whoever called protect gets to add listeners first.
    await wait(0);
    while (!this.#closed) {
      const started = performance.now();
      this.#nap = new AbortController();
      this.#napIsLong = false;
      let napMs: number;
      try {
        const insist =
          [...this.#waiters].some(({ since }) => started - since > PATIENCE_MS) &&
          this.#worker.archived >= 0;
        const worked = await this.#worker.step(insist, this.#cancel.signal);
        this.#release();
        failures = 0;
        idleMs =
          worked || !remote ? every.ship : Math.min(idleMs * 2, Math.max(IDLE_POLL_MS, every.ship));
        napMs = Math.min(
          idleMs - (performance.now() - started),
          Math.max(this.#worker.planInMs, every.ship / 10),
        );
        if (this.#waiters.size > 0)
          napMs = this.leading ? 0 : Math.min(napMs, remote ? every.ship : FOLLOW_POLL_MS);
        this.#napIsLong = idleMs > every.ship;
      } catch (error) {
        if (isStillOpenError(error, ...HOPELESS))
          for (const waiter of this.#waiters) waiter.settle(error);
        napMs = Math.min(RETRY_MS.first * 2 ** failures++, RETRY_MS.most);
      }
      if (!this.#closed) await wait(Math.max(napMs, 0), this.#nap.signal);
    }
  }

  #until(position: number, since: number, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      throwIfAborted(signal);
      if (this.#worker.archived >= position) return resolve();
      const cancel = (): void =>
        waiter.settle(
          new StillOpenError("ABORTED", "The wait was cancelled.", { cause: signal?.reason }),
        );
      const waiter: Waiter = {
        position,
        since,
        settle: (error) => {
          this.#waiters.delete(waiter);
          signal?.removeEventListener("abort", cancel);
          if (error) reject(error);
          else resolve();
        },
      };
      signal?.addEventListener("abort", cancel);
      this.#waiters.add(waiter);
      this.#nap.abort();
    });
  }

  #release(): void {
    for (const waiter of this.#waiters)
      if (waiter.position <= this.#worker.archived) waiter.settle();
  }

  /** The log does not carry an unlogged load; only a backup after it does. */
  async #lacksLoads(position: number, signal: AbortSignal | undefined): Promise<boolean> {
    const loaded =
      (await this.#session.dataSets?.())?.filter(
        ({ id, origin }) => origin !== undefined && id <= position,
      ) ?? [];
    if (loaded.every(({ id }) => this.#copiedLoads.has(id))) return false;
    const footing = await this.#parts.look(signal).catch((error) => {
      if (!isStillOpenError(error, "UNAVAILABLE") || this.#closed) throw error;
    });
    if (!footing || unprotectedLoads(footing.timeline, loaded).length > 0) return true;
    for (const { id } of loaded) this.#copiedLoads.add(id);
    return false;
  }

  /** Apart from the work, so that a listener's failure is the app's own and is not taken for an outage. */
  #tell(event: GuardEvent): void {
    const { type, ...payload } = event;
    queueMicrotask(() => {
      this.#parts.onEvent?.(event);
      (this as EventEmitter).emit(type, payload);
    });
  }
}
