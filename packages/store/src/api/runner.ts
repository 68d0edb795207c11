import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { isStillOpenError, StillOpenError, throwIfAborted } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import type { Engine } from "../updater/engine.js";
import type { Committed, Verdict } from "../updater/proposal.js";
import { Ticket } from "../updater/tickets.js";
import type { View } from "../updater/view.js";
import { submitUntilAborted, untilAborted } from "./abortable.js";
import { Attempt, type AttemptContext } from "./attempt.js";
import { Lines } from "./lines.js";

export interface TransactionResult<T> extends Committed {
  /** What the callback returned. */
  readonly value: T;
}

type Callback<T> = (tx: Attempt) => T | Promise<T>;

/**
 * Calls that a `user` callback makes can tell that they are inside it. A `blind` one only writes, so it can go
 * by a look at the log that has just ended, which in a bucket saves two requests. An `own` one is any other of ours.
 */
type CallbackKind = "user" | "own" | "blind";

const AS_KNOWN = { toEnd: false };
const MAX_ATTEMPTS = 25;
/** How long closing waits for callbacks that are still running. */
const CLOSE_GRACE_MS = 2000;
/** Local reads need no I/O wait, so a loop of them would never let a timer or a commit run. */
const YIELD_AFTER_MS = 4;

interface Scope {
  readonly runner: Runner;
  readonly attempt: Attempt;
  readonly outer: Scope | undefined;
}
const scopes = new AsyncLocalStorage<Scope>();
/** In all handles. */
let callbacksRunning = 0;

function leaveScope(attempt: Attempt): void {
  // Before Node 24, a storage that is in use slows every promise in the process.
  if (--callbacksRunning === 0) scopes.disable();
  attempt.running = false;
}

const releaseView = (view: View): void => view.release();

/** Runs one handle's calls: transactions until they win, and all of them to their end on closing. */
export class Runner {
  readonly engine: Engine;
  readonly context: AttemptContext;
  readonly #lines = new Lines();
  #calls = 0;
  #inCallback = 0;
  #closing = false;
  #waitedAt = performance.now();
  #yielding: Promise<void> | undefined;

  constructor(engine: Engine, readOnly: boolean) {
    this.engine = engine;
    this.context = { timeline: engine.timeline, readOnly };
  }

  /** The transaction of this handle whose callback is calling, if any. */
  get enclosing(): Attempt | undefined {
    let scope = scopes.getStore();
    while (scope && scope.runner !== this) scope = scope.outer;
    return scope?.attempt.running ? scope.attempt : undefined;
  }

  refuseInsideCallback(what: string, hint: string): void {
    if (!this.enclosing) return;
    const message = `${what} inside a transaction's callback would not be part of that transaction.`;
    throw new StillOpenError("INVALID_ARGUMENT", message, { hint });
  }

  /** For a call that will not wait at all, unless it is time to let the event loop run. */
  viewNow(): View | undefined {
    const mayRun = !this.#closing && performance.now() - this.#waitedAt <= YIELD_AFTER_MS;
    return mayRun ? this.engine.viewNow() : undefined;
  }

  async call<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#enter();
    try {
      if (turn) await turn;
      return await work();
    } finally {
      this.#calls--;
    }
  }

  /**
   * This is one function because every promise on this path costs each transaction about a microsecond.
   */
  async transact<T>(
    callback: Callback<T>,
    kind: CallbackKind,
    signal?: AbortSignal,
  ): Promise<TransactionResult<T>> {
    const { engine } = this;
    const ticket = new Ticket();
    let leaveLine: (() => void) | undefined;
    const needsNoLook = kind === "blind" && engine.log.wasJustSeen;
    const turn = this.#enter();
    try {
      if (turn) await turn;
      for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
        throwIfAborted(signal);
        const room = this.context.readOnly ? undefined : engine.writeBack.waitForRoom();
        // A failure matters only if this turns out to write.
        const noRoom =
          room &&
          (await untilAborted(
            room.then(
              () => undefined,
              (error: unknown) => ({ error }),
            ),
            signal,
          ));
        const started = performance.now();
        const mayBeBehind = needsNoLook && attempts === 0;
        const viewing = engine.view(mayBeBehind ? AS_KNOWN : undefined);
        const view = await untilAborted(viewing, signal, releaseView);
        const attempt = new Attempt(view, ticket, this.context, signal);
        let verdict: Verdict;
        let value: T;
        engine.replica.attempts.add(attempt);
        this.#inCallback++;
        callbacksRunning++;
        try {
          let outcome: T | Promise<T> | undefined;
          try {
            const scope = kind === "user" && { runner: this, attempt, outer: scopes.getStore() };
            outcome = scope ? scopes.run(scope, callback, attempt) : callback(attempt);
            value = await untilAborted(outcome, signal);
            if (attempt.checking) await untilAborted(attempt.checking, signal);
          } catch (error) {
            this.#finish(attempt, view, signal?.aborted ? outcome : undefined);
            throwIfAborted(signal);
            // Storage let go of what this attempt was reading, or the cause may have passed since its view.
            if (isStillOpenError(error, "RETIRED") || mayBeBehind) continue;
            // An error is a result too, and may depend on what was read.
            await untilAborted(engine.harden(attempt.basis), signal);
            throw error;
          }
          this.#finish(attempt, view);
          if (attempt.writes.size === 0) {
            await untilAborted(engine.harden(attempt.basis), signal);
            return { value, position: attempt.basis, time: view.head.time };
          }
          if (noRoom) throw noRoom.error;
          engine.check();
          if (attempt.putsByteKey) await untilAborted(engine.format.raise(), signal);
          throwIfAborted(signal);
          ticket.attemptMs = Math.min(ticket.attemptMs, performance.now() - started);
          verdict = await (signal
            ? submitUntilAborted(engine.committer, attempt, signal)
            : engine.committer.submit(attempt));
        } finally {
          engine.replica.attempts.delete(attempt);
        }
        if ("lostOn" in verdict) {
          leaveLine ??= await this.#lines.join(verdict.lostOn, signal);
          continue;
        }
        leaveLine?.();
        await verdict.durable;
        this.#waitedAt = performance.now();
        return { value, position: verdict.position, time: verdict.time };
      }
    } finally {
      leaveLine?.();
      this.#calls--;
    }
    throw new StillOpenError("CONFLICT", `The transaction lost to others ${MAX_ATTEMPTS} times.`, {
      hint: "Nothing of it was committed. Make it read less or finish sooner, and try again.",
    });
  }

  /** Refuses new calls, and waits for those under way. */
  async drain(): Promise<void> {
    this.#closing = true;
    const deadline = performance.now() + CLOSE_GRACE_MS;
    while (this.#calls > (performance.now() < deadline ? 0 : this.#inCallback)) await wait(2);
  }

  /**
   * `unfinished` is a callback that was aborted and may still be running. It stays in its scope until
   * it ends, so that nothing it goes on to do can commit outside the transaction.
   */
  #finish(attempt: Attempt, view: View, unfinished?: unknown): void {
    this.#inCallback--;
    view.release();
    if (unfinished) void Promise.allSettled([unfinished]).then(() => leaveScope(attempt));
    else leaveScope(attempt);
  }

  /** Counts a call. Returns something to wait for, if it is time to let the event loop run. */
  #enter(): Promise<void> | undefined {
    if (this.#closing) throw new StillOpenError("CLOSED", "The store is closed.");
    this.#calls++;
    if (performance.now() - this.#waitedAt <= YIELD_AFTER_MS) return undefined;
    // Shared, so that calls which came together also go on together.
    this.#yielding ??= setImmediate().then(() => {
      this.#yielding = undefined;
      this.#waitedAt = performance.now();
    });
    return this.#yielding;
  }
}
