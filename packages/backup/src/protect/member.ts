import { isStillOpenError, type Source, type StillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import type { GuardEvent } from "./events.js";
import type { Guard } from "./guard.js";
import { asOurs } from "./health.js";

const PAUSE_MS = { first: 250, forSource: 500, most: 30_000 };
const ABSENT = ["STORE_NOT_FOUND", "RESTORE_INCOMPLETE"] as const;
/** The source may have been replaced, and only a new session can open what has taken its place. */
const NEEDS_NEW_SESSION = ["STORE_NOT_FOUND", "FOREIGN_HISTORY"] as const;

export interface MemberParts {
  readonly name: string;
  /** What has to end first: the work for an earlier source of this name. */
  readonly after: Promise<unknown>;
  /** Whether a source that is not there yet is no problem. */
  readonly waits: boolean;
  /** The source, and what closes it if that is for the member to do. */
  readonly open: () => Promise<{ source: Source; close?: () => Promise<void> }>;
  readonly start: (source: Source, onEvent: (event: GuardEvent) => void) => Promise<Guard>;
  /** Has the fleet look, so that a deletion is not reported as a problem. */
  readonly rescan: () => Promise<void>;
  readonly tell: (event: GuardEvent) => void;
}

/** Keeps one source of a fleet protected, with a new guard whenever that is needed. */
export class Member {
  readonly name: string;
  guard: Guard | undefined;
  /** Why it has no guard, or why its guard cannot ship. */
  failure: StillOpenError | undefined;
  /** What its last heartbeat would say, once it has shipped its tail. */
  lastPulse: Guard["pulse"];
  readonly #parts: MemberParts;
  readonly #stop = new AbortController();
  readonly #ended: Promise<void>;
  #attempt: Promise<Guard | undefined>;
  /** Cuts short the pause before the next attempt, which these wait for. */
  #pause = new AbortController();
  readonly #awaitingNext: (() => void)[] = [];
  #wake = (): void => {};
  #closeSignal: AbortSignal | undefined;
  #isGone = false;

  constructor(parts: MemberParts) {
    this.name = parts.name;
    this.#parts = parts;
    let onAttempt: (attempt: Promise<Guard | undefined>) => void = () => {};
    this.#attempt = new Promise((resolve) => (onAttempt = resolve));
    this.#ended = this.#run((attempt) => {
      onAttempt(attempt);
      this.#attempt = attempt;
      for (const resolve of this.#awaitingNext.splice(0)) resolve();
    });
    for (const each of [this.#attempt, this.#ended]) each.catch(() => {});
  }

  /** Does something with its guard, once that has started. It does nothing for a source that is not there. */
  async withGuard<T>(work: (guard: Guard) => Promise<T>): Promise<T | undefined> {
    try {
      const guard = await this.#attempt;
      return guard && (await work(guard));
    } catch (error) {
      if (!isStillOpenError(error, "ABORTED")) await this.#parts.rescan();
      if (!this.#isGone) throw error;
      return undefined;
    }
  }

  /** If it has no guard, tries again now: its source may have been an empty file a moment ago. */
  async tryAgain(): Promise<void> {
    await this.#attempt.catch(() => {});
    if (this.guard) return;
    const next = new Promise<void>((resolve) => this.#awaitingNext.push(resolve));
    this.#pause.abort();
    await Promise.race([next, this.#ended.catch(() => {})]);
  }

  /** Ships the tail, as `Guard.close` does. A source that has only just appeared gets its first backup. */
  close(signal: AbortSignal | undefined): Promise<void> {
    this.#closeSignal ??= signal;
    this.#stop.abort();
    this.#pause.abort();
    this.#wake();
    return this.#ended;
  }

  /** For a source that has been deleted or replaced, and so has nothing left to ship. It never rejects. */
  abandon(): Promise<void> {
    this.#isGone = true;
    return this.close(AbortSignal.abort()).catch(() => {});
  }

  async #run(onAttempt: (attempt: Promise<Guard | undefined>) => void): Promise<void> {
    const { after, waits, rescan, tell } = this.#parts;
    const { signal } = this.#stop;
    await after;
    for (let pauseMs = PAUSE_MS.first; ; pauseMs = Math.min(2 * pauseMs, PAUSE_MS.most)) {
      const isLast = signal.aborted;
      this.#pause = new AbortController();
      const isAwaited = (error: unknown): boolean => waits && isStillOpenError(error, ...ABSENT);
      let onStart: (guard: Guard | undefined) => void = () => {};
      const started = new Promise<Guard | undefined>((resolve) => (onStart = resolve));
      const protecting = this.#isGone ? Promise.resolve() : this.#protect(onStart);
      const attempt = Promise.race([started, protecting.then(() => undefined)]).catch((error) => {
        if (!isAwaited(error)) throw error;
        return undefined;
      });
      attempt.catch(() => {});
      onAttempt(attempt);
      try {
        return await protecting;
      } catch (error) {
        if (isAwaited(error)) {
          if (isLast) return;
          pauseMs = Math.min(pauseMs, PAUSE_MS.forSource);
        } else {
          await rescan();
          if (this.#isGone) return;
          this.failure = asOurs(error);
          if (isLast || (signal.aborted && !isStillOpenError(error, ...NEEDS_NEW_SESSION)))
            throw this.failure;
          tell({ type: "problem", task: "start", error: this.failure });
        }
      }
      await wait(pauseMs, this.#pause.signal);
    }
  }

  /** Until it is stopped. It throws where a new session may help. */
  async #protect(onStart: (guard: Guard) => void): Promise<void> {
    const { open, start, rescan, tell } = this.#parts;
    const { source, close } = await open();
    let broken: StillOpenError | undefined;
    const woken = new Promise<void>((resolve) => (this.#wake = resolve));
    const onEvent = async (event: GuardEvent): Promise<void> => {
      if (event.type === "problem" && event.error.code !== "UNAVAILABLE") await rescan();
      if (this.#isGone) return;
      if (event.type === "problem" && event.task === "shipping") {
        this.failure = event.error;
        if (isStillOpenError(event.error, ...NEEDS_NEW_SESSION)) {
          broken = event.error;
          return this.#wake();
        }
      }
      if (event.type === "recovered" && event.task === "shipping") this.failure = undefined;
      tell(event);
    };
    try {
      const guard = await start(source, onEvent);
      this.guard = guard;
      onStart(guard);
      void guard.ready.then(
        () => (this.failure = undefined),
        () => {},
      );
      if (!this.#stop.signal.aborted) await woken;
      if (broken) {
        await guard.close({ signal: AbortSignal.abort() }).catch(() => {});
        throw broken;
      }
      await guard.close({ signal: this.#closeSignal });
      this.lastPulse = guard.lastPulse;
    } finally {
      this.guard = undefined;
      await close?.();
    }
  }
}
