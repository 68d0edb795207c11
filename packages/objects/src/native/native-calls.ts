import {
  BYTES_PER_TIMEOUT,
  DEFAULT_TIMEOUT_MS,
  MAX_TIMEOUTS,
  noProgress,
  type RetryOptions,
  Tries,
} from "../retry.js";

/** How one method of a native part may be called. */
export interface CallRule<T> {
  /** Such as "Reading the log". */
  readonly verb: string;
  /**
   * When another try is safe. A native call cannot be cancelled, so one that has stalled may still
   * take effect later. A call that is not repeated after a stall gets the time of all its tries.
   */
  readonly repeat: "always" | "after-failure" | "never";
  /** Gives up what a call obtained after nobody was waiting for it any more. */
  discard?(late: T): unknown;
}

export interface CallExtras {
  /** What it writes. A large call gets more time. */
  readonly bytes?: number;
  /** How long it may rightly wait, on top of its deadline. */
  readonly waitMs?: number;
  /** Is given each try that missed its deadline, and is still under way. */
  onStall?(stalled: Promise<unknown>): void;
}

interface Call<T> {
  readonly rule: CallRule<T>;
  readonly start: () => Promise<T>;
  readonly extras: CallExtras | undefined;
  resolve(value: T): void;
  reject(error: unknown): void;
  /** Made at the first failure. */
  tries: Tries | undefined;
}

/** One try of a call, while it is under way. */
interface Watched {
  readonly call: Call<unknown>;
  readonly result: Promise<unknown>;
  ticks: number;
  /** Its place among the watched, or -1. A Set would double the cost of a quick call. */
  index: number;
}

const TICKS_PER_TIMEOUT = 4;

/**
 * Gives a native part's calls the retries, deadlines and error codes that objects have. A commit
 * makes several such calls, so they share one timer. Deadlines count its ticks, which also keeps a
 * process that was paused from finding them all expired.
 */
export class NativeCalls {
  readonly #location: string;
  readonly #retry: RetryOptions;
  readonly #timeoutMs: number;
  readonly #watched: Watched[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(location: string, retry: RetryOptions = {}) {
    this.#location = location;
    this.#retry = retry;
    this.#timeoutMs = retry.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  run<T>(rule: CallRule<T>, start: () => Promise<T>, extras?: CallExtras): Promise<T> {
    return new Promise((resolve, reject) =>
      this.#try({ rule, start, extras, resolve, reject, tries: undefined }),
    );
  }

  /** For a call that needs no waiting, and so has only its error to be given a code. */
  explain(verb: string, error: unknown): Error {
    return this.#triesOf(verb).explain(error);
  }

  #try<T>(call: Call<T>): void {
    const result = started(call.start);
    const watched = { call, result, ticks: 0, index: this.#watched.length };
    this.#watched.push(watched);
    if (!this.#timer) this.#startTimer();
    else if (watched.index === 0) this.#timer.ref();
    result.then(
      (value) => this.#unwatch(watched) && call.resolve(value),
      (error) => this.#unwatch(watched) && this.#failed(call, error, false),
    );
  }

  #failed<T>(call: Call<T>, error: unknown, stalled: boolean): void {
    const { verb, repeat } = call.rule;
    call.tries ??= this.#triesOf(verb);
    if (stalled) call.tries.timeouts++;
    if (repeat === "always" || (repeat === "after-failure" && !stalled))
      call.tries.failed(error).then(() => this.#try(call), call.reject);
    else call.reject(call.tries.explain(error));
  }

  #triesOf(verb: string): Tries {
    return new Tries({ what: `${verb} at ${this.#location}`, signal: undefined }, this.#retry);
  }

  /** False if its deadline has passed. The timer keeps the process alive only while a call is out. */
  #unwatch(watched: Watched): boolean {
    if (watched.index < 0) return false;
    const last = this.#watched.pop() as Watched;
    if (last !== watched) {
      last.index = watched.index;
      this.#watched[last.index] = last;
    }
    watched.index = -1;
    if (this.#watched.length === 0) this.#timer?.unref();
    return true;
  }

  #startTimer(): void {
    this.#timer = setTimeout(() => this.#tick(), this.#timeoutMs / TICKS_PER_TIMEOUT);
  }

  #tick(): void {
    this.#timer = undefined;
    for (const watched of [...this.#watched]) {
      const { call, result } = watched;
      const deadlineMs = this.#deadlineOf(call);
      // Its first tick may have come at once, and so does not count.
      if ((watched.ticks++ * this.#timeoutMs) / TICKS_PER_TIMEOUT < deadlineMs) continue;
      this.#unwatch(watched);
      call.extras?.onStall?.(result);
      result.then(call.rule.discard).catch(() => {});
      this.#failed(call, noProgress(deadlineMs), true);
    }
    if (this.#watched.length > 0) this.#startTimer();
  }

  #deadlineOf({ rule, extras: { bytes = 0, waitMs = 0 } = {} }: Call<unknown>): number {
    const timeouts = rule.repeat === "always" ? 1 : MAX_TIMEOUTS;
    return this.#timeoutMs * timeouts * (1 + bytes / BYTES_PER_TIMEOUT) + waitMs;
  }
}

/** A driver's method may answer, or throw, without a promise. */
function started<T>(call: () => Promise<T>): Promise<T> {
  try {
    return Promise.resolve(call());
  } catch (error) {
    return Promise.reject(error);
  }
}
