import { EventEmitter } from "node:events";
import {
  checkOptions,
  isStillOpenError,
  StillOpenError,
  signalSchema,
  throwIfAborted,
} from "@stillopen/core/internal";
import { wait } from "@stillopen/objects/internal";
import { isUnlogged, unprotectedLoads } from "../unlogged.js";
import type { GuardEvent, GuardEvents } from "./events.js";
import { Heart, type HeartParts, type Said } from "./heart.js";
import { Protector, type ProtectorParts } from "./protector.js";
import { Waiters } from "./waiters.js";

const RETRY_MS = { first: 500, most: 10_000 };
/** Across hosts each look is a request, and a fleet has many, so an idle source is looked at less and less often. */
const IDLE_POLL_MS = 30_000;
const FOLLOW_POLL_MS = { oneHost: 100, acrossHosts: 500 };
/** How long `sync` leaves the work to a leader in another process. */
const PATIENCE_MS = 3000;
/** No retry mends these. They are still retried, in case someone does. */
const HOPELESS = [
  "FOREIGN_HISTORY",
  "BAD_CREDENTIALS",
  "ACCESS_DENIED",
  "BUCKET_NOT_FOUND",
  "WRONG_REGION",
  "PASSPHRASE_REQUIRED",
  "WRONG_PASSPHRASE",
  "NOT_ENCRYPTED",
  "NEWER_FORMAT",
  "NOT_EMPTY",
  "INVALID_ARGUMENT",
  "UNSUPPORTED",
  "DAMAGED",
  "STORE_NOT_FOUND",
  "CLOSED",
] as const;

/** These may well end before a stop's time is up. */
const PASSING = ["UNAVAILABLE", "DISK_FULL", "STORAGE_FAILED", "RETIRED", "LOCKED"] as const;

type CallOptions = { readonly signal?: AbortSignal | undefined };

export interface GuardParts extends Omit<ProtectorParts, "tell" | "wake"> {
  /** Undefined in a fleet, which has one heartbeat for all. */
  readonly heartbeats: Omit<HeartParts, "say" | "tell"> | undefined;
  /** Whether `onCommit` tells of the commits of every process, so that an idle source is seldom polled. */
  readonly hearsAllCommits: boolean;
  readonly onEvent: ((event: GuardEvent) => unknown) | undefined;
  /** Has every write locked, until it is disposed of. */
  readonly locking: Disposable | undefined;
  readonly onCommit: ((listener: () => void) => () => void) | undefined;
}

/**
 * Protects one source in one repository, until it is closed. It keeps the process alive. This is the
 * caller's handle, and the loop that decides when the `Protector` next has something to do.
 */
export class Guard extends EventEmitter<GuardEvents> implements AsyncDisposable {
  /** Resolves once the repository has a backup of the source. It waits out an outage. */
  readonly ready: Promise<void>;
  /** Resolves once the app may start: its commits are kept from now on, or the first try has met an outage. */
  readonly following: Promise<void>;
  /** @internal What its last heartbeat would say, once it has shipped its tail. */
  lastPulse: Protector["pulse"];
  readonly #parts: GuardParts;
  readonly #protector: Protector;
  readonly #heart: Heart | undefined;
  readonly #waiters = new Waiters();
  readonly #copiedLoads = new Set<number>();
  readonly #loop: Promise<void>;
  readonly #cancel = new AbortController();
  readonly #stopListening: (() => void) | undefined;
  /** Set while the loop waits. At other times, it has yet to work out for how long. */
  #nap: AbortController | undefined;
  #polledAt = Number.NEGATIVE_INFINITY;
  #pollAt = 0;
  #idleMs: number;
  /** When it began the first poll since one last ended well. */
  #unsureSince: number | undefined;
  #closed: Promise<void> | undefined;

  constructor(parts: GuardParts) {
    super();
    this.#parts = parts;
    this.#idleMs = parts.every.ship;
    this.#protector = new Protector({
      ...parts,
      tell: (event) => this.#tell(event),
      wake: () => this.#nap?.abort(),
    });
    this.#heart =
      parts.heartbeats &&
      new Heart({
        ...parts.heartbeats,
        say: () => saidOf(this.pulse),
        tell: (event) => this.#tell(event),
      });
    this.#stopListening = parts.onCommit?.(() => {
      this.#protector.hearOfCommit();
      this.stir();
    });
    this.ready = this.#waiters.until(0);
    let onPolled = (): void => {};
    const polled = new Promise<void>((resolve) => (onPolled = resolve));
    this.following = Promise.race([this.ready, parts.jobs.baseBegun, polled]);
    // Nobody has to await them.
    for (const each of [this.ready, this.following]) each.catch(() => {});
    this.#loop = this.#run(onPolled);
  }

  /** @internal Whether its source makes its commits by looking, as a folder does. */
  get isObserved(): boolean {
    return this.#parts.session.observer !== undefined;
  }

  /** Whether this process is the one that does the work. */
  get leading(): boolean {
    return this.#protector.leadership.held;
  }

  /** The repository has every commit up to here. Undefined before it has a backup. */
  get position(): number | undefined {
    return this.#protector.archived < 0 ? undefined : this.#protector.archived;
  }

  /** @internal */
  get pulse(): Protector["pulse"] {
    return this.#protector.pulse;
  }

  /** @internal */
  get failing(): Protector["failing"] {
    return this.#protector.failing;
  }

  /** @internal */
  get lagMs(): number {
    return performance.now() - (this.#unsureSince ?? performance.now());
  }

  /** @internal Has it look for commits as soon as its pace allows. */
  stir(): void {
    if (this.#protector.failures === 0) this.#pollBy(this.#polledAt + this.#parts.every.ship);
  }

  /** @internal Has its next poll ask whether another timeline has become the current one. */
  probeSoon(): void {
    this.#protector.checks.probeSoon();
    this.stir();
  }

  /** Resolves, with a position, when everything committed so far is in the repository. It waits out an outage. */
  async sync(options: CallOptions = {}): Promise<{ position: number }> {
    checkOptions("sync", { signal: signalSchema }, options);
    const { signal } = options;
    this.#checkOpen(signal);
    const position = await this.#parts.session.head();
    if (this.#protector.confirmed < position) {
      this.#checkOpen(signal);
      this.#pollBy(0);
      await this.#waiters.until(position, signal);
    }
    const ifOutage = (error: unknown): true => {
      if (isStillOpenError(error, "UNAVAILABLE")) return true;
      throw error;
    };
    while (await this.#lacksLoads(position, signal).catch(ifOutage)) {
      await this.#checkBackupCanSucceed().catch(ifOutage);
      this.#protector.scheduler.hear("urgent");
      this.#nap?.abort();
      await wait(FOLLOW_POLL_MS.acrossHosts, signal);
      this.#checkOpen(signal);
    }
    return { position };
  }

  /**
   * Stops, and ships the tail or rejects. A first backup that is under way is finished first. With a
   * `signal`, it keeps trying through an outage until that fires.
   */
  async close(options: CallOptions = {}): Promise<void> {
    checkOptions("close", { signal: signalSchema }, options);
    const cancel = (): void => this.#cancel.abort();
    options.signal?.addEventListener("abort", cancel);
    if (options.signal?.aborted) cancel();
    this.#closed ??= this.#close(options.signal !== undefined);
    this.#nap?.abort();
    await this.#closed.finally(() => options.signal?.removeEventListener("abort", cancel));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(patiently: boolean): Promise<void> {
    const protector = this.#protector;
    this.#stopListening?.();
    try {
      await Promise.all([protector.scheduler.stop(), this.#loop]);
      await (patiently
        ? this.#shipTailPatiently(this.#cancel.signal)
        : this.#shipTail(this.#cancel.signal));
      this.lastPulse = protector.leadership.held ? this.pulse : undefined;
      await this.#heart?.stop(saidOf(this.lastPulse));
      this.#waiters.release(protector.confirmed);
      this.#waiters.fail(new StillOpenError("CLOSED", "The guard was closed."));
    } catch (error) {
      this.#waiters.fail(error);
      await this.#heart?.stop(undefined);
      throw error;
    } finally {
      await protector.leadership.resign();
      this.#parts.locking?.[Symbol.dispose]();
      await this.#parts.session.close();
    }
  }

  async #shipTailPatiently(signal: AbortSignal): Promise<void> {
    for (let failure: unknown; ; await wait(RETRY_MS.first, signal)) {
      try {
        return await this.#shipTail(signal);
      } catch (error) {
        // The outage says more than that the time ran out.
        if (signal.aborted) throw failure ?? error;
        if (!isStillOpenError(error, ...PASSING)) throw error;
        failure = error;
      }
    }
  }

  async #shipTail(signal: AbortSignal): Promise<void> {
    const { session, jobs } = this.#parts;
    const protector = this.#protector;
    const head = await session.head();
    // With everything shipped, an outage is no reason to reject.
    const reachable = await protector.checks.run(signal).then(
      () => true,
      () => false,
    );
    const isBehind = (): boolean =>
      protector.lacks(head) || protector.confirmed < this.#waiters.wanted;
    while (isBehind()) {
      throwIfAborted(signal);
      // A leader in another process may be in the middle of the first backup.
      const patient = protector.archived < 0 && !(await protector.failureOf("shipping"));
      await protector.poll(head, patient ? "follow" : "back-up", signal);
      if (isBehind()) await wait(this.#followMs, signal);
    }
    if (await this.#lacksLoads(head, signal)) this.#tell(await jobs.backUp(true, signal));
    if (reachable) await protector.writeReceipt(signal).catch(() => {});
  }

  async #run(onPolled: () => void): Promise<void> {
    const protector = this.#protector;
    // Whoever called protect gets to add listeners first.
    await wait(0);
    while (!this.#closed) {
      if (performance.now() >= this.#pollAt) await this.#poll();
      onPolled();
      this.#heart?.startIfReady();
      const tending = protector.failures === 0 && !this.#closed;
      if (tending) await protector.tend();
      const tendInMs = tending ? protector.tendInMs : Infinity;
      const napMs = Math.min(this.#pollAt - performance.now(), tendInMs);
      if (this.#closed) return;
      this.#nap = new AbortController();
      await wait(Math.max(Math.ceil(napMs), 0), this.#nap.signal);
      this.#nap = undefined;
    }
  }

  async #poll(): Promise<void> {
    const [protector, waiters, shipMs] = [this.#protector, this.#waiters, this.#parts.every.ship];
    const impatient = protector.archived >= 0 && waiters.longestWaitMs > PATIENCE_MS;
    this.#polledAt = performance.now();
    this.#unsureSince ??= this.#polledAt;
    this.#pollAt = Number.POSITIVE_INFINITY;
    try {
      const resolve = impatient ? "ship" : "follow";
      const worked = await protector.poll(waiters.wanted, resolve, this.#cancel.signal);
      waiters.release(protector.confirmed);
      this.#unsureSince = undefined;
      const { acrossHosts, held } = protector.leadership;
      const slowestMs =
        acrossHosts || (held && this.#parts.hearsAllCommits)
          ? Math.max(IDLE_POLL_MS, shipMs)
          : shipMs;
      this.#idleMs = worked ? shipMs : Math.min(this.#idleMs * 2, slowestMs);
      this.#pollBy(this.#polledAt + this.#idleMs);
      if (waiters.wanted >= 0) this.#pollBy(performance.now() + this.#followMs);
    } catch (error) {
      if (isStillOpenError(error, ...HOPELESS)) waiters.fail(error);
      const pauseMs = Math.min(RETRY_MS.first * 2 ** (protector.failures - 1), RETRY_MS.most);
      this.#pollAt = performance.now() + pauseMs;
    }
  }

  #pollBy(time: number): void {
    if (time >= this.#pollAt) return;
    this.#pollAt = time;
    this.#nap?.abort();
  }

  get #followMs(): number {
    return this.#protector.leadership.acrossHosts
      ? FOLLOW_POLL_MS.acrossHosts
      : FOLLOW_POLL_MS.oneHost;
  }

  #checkOpen(signal: AbortSignal | undefined): void {
    if (this.#closed) throw new StillOpenError("CLOSED", "The guard is closed.");
    throwIfAborted(signal);
  }

  async #lacksLoads(position: number, signal: AbortSignal | undefined): Promise<boolean> {
    const loaded = ((await this.#parts.session.dataSets?.()) ?? []).filter(
      (each) => isUnlogged(each) && each.id <= position,
    );
    if (loaded.every(({ id }) => this.#copiedLoads.has(id))) return false;
    const coverage = await this.#parts.readCoverage(signal);
    if (!coverage || unprotectedLoads(coverage.timeline, loaded).length > 0) return true;
    for (const { id } of loaded) this.#copiedLoads.add(id);
    return false;
  }

  async #checkBackupCanSucceed(): Promise<void> {
    const failure = await this.#protector.failureOf("backup");
    const code = HOPELESS.find((each) => each === failure?.code);
    if (!code) return;
    throw new StillOpenError(
      code,
      `An unlogged load needs a backup, and the last one failed. ${failure?.problem}`,
      { hint: "Protect tries again. Once it has succeeded, so will sync." },
    );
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

function saidOf(own: Protector["pulse"]): Said | undefined {
  return own && { vault: own.vault, sources: [own.pulse] };
}
