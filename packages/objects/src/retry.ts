import {
  isStillOpenError,
  messageOf,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { wait } from "./wait.js";

export interface RetryOptions {
  /** How often to try one request. The default is 6. */
  readonly attempts?: number | undefined;
  /** How long a request may make no progress. The default is 20,000. Uploads get more, by size. */
  readonly timeoutMs?: number | undefined;
}

const positive = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(86_400_000)));
export const retrySchema = v.optional(v.strictObject({ attempts: positive, timeoutMs: positive }));

export interface Request<T> {
  /** Such as "Reading s3://bucket/name". */
  readonly what: string;
  readonly uploadBytes?: number;
  readonly signal: AbortSignal | undefined;
  /** Whether the service has accepted this driver's credentials before. */
  readonly wasAdmitted?: boolean;
  run(options: { signal: AbortSignal; onProgress: () => void }): Promise<T>;
}

export const DEFAULT_TIMEOUT_MS = 20_000;
export const MAX_TIMEOUTS = 3;
export const BYTES_PER_TIMEOUT = 16 * 2 ** 20;
const DEFAULT_ATTEMPTS = 6;
/** The second is made with credentials that the driver has read afresh. */
const ATTEMPTS_AT_ADMISSION = 2;

/** Counts the tries of one request, and decides after each failure whether there is another. */
export class Tries {
  timeouts = 0;
  #failures = 0;
  readonly #request: Omit<Request<unknown>, "run">;
  readonly #attempts: number;

  constructor(request: Omit<Request<unknown>, "run">, options: RetryOptions) {
    this.#request = request;
    this.#attempts = options.attempts ?? DEFAULT_ATTEMPTS;
  }

  /** Pauses before the next try, or throws the request's final error. */
  async failed(error: unknown): Promise<void> {
    const failures = ++this.#failures;
    if (failures >= this.#attemptsAfter(error)) throw this.explain(error);
    const pauseMs = Math.min(50 * 2 ** failures, 10_000) * (0.5 + Math.random());
    await wait(pauseMs, this.#request.signal);
  }

  /** What the caller gets if this error is the last. */
  explain(error: unknown): StillOpenError {
    const retryable = isRetryable(error);
    if (!retryable && isStillOpenError(error)) return error;
    const code = retryable ? "UNAVAILABLE" : "STORAGE_FAILED";
    const tries = this.#failures > 1 ? ` ${this.#failures} times` : "";
    const message = `${this.#request.what} failed${tries}: ${messageOf(error)}`;
    const { hint, details } = isStillOpenError(error) ? error : {};
    return new StillOpenError(code, message, { cause: error, hint, details });
  }

  #attemptsAfter(error: unknown): number {
    if (this.timeouts >= MAX_TIMEOUTS) return 0;
    if (!isStillOpenError(error, "BAD_CREDENTIALS")) return isRetryable(error) ? this.#attempts : 0;
    // Credentials that have worked are being rotated, and the new ones may be a moment behind.
    if (this.#request.wasAdmitted) return this.#attempts;
    return Math.min(this.#attempts, ATTEMPTS_AT_ADMISSION);
  }
}

function isRetryable(error: unknown): boolean {
  return Reflect.get(Object(error), "retryable") === true;
}

/** Runs a request under a deadline on progress, and again while that may help. */
export async function withRetries<T>(request: Request<T>, options: RetryOptions): Promise<T> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const tries = new Tries(request, options);
  for (;;) {
    throwIfAborted(request.signal);
    // An upload often cannot report progress. Each timeout gives a slow link much more room.
    const allowance = ((request.uploadBytes ?? 0) / BYTES_PER_TIMEOUT) * 6 ** tries.timeouts;
    try {
      return await withDeadline(request, timeoutMs * (1 + allowance), () => tries.timeouts++);
    } catch (error) {
      throwIfAborted(request.signal);
      await tries.failed(error);
    }
  }
}

export function noProgress(ms: number): StillOpenError {
  return new StillOpenError("UNAVAILABLE", `no progress for ${Math.round(ms)} ms.`);
}

async function withDeadline<T>(request: Request<T>, ms: number, onTimeout: () => void): Promise<T> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  const timer = setTimeout(() => {
    onTimeout();
    controller.abort();
  }, ms);
  request.signal?.addEventListener("abort", cancel);
  try {
    return await new Promise<T>((resolve, reject) => {
      // Listening first makes this the error that counts, even if the driver ignores the signal.
      controller.signal.addEventListener("abort", () => reject(noProgress(ms)));
      const onProgress = (): void => void (controller.signal.aborted || timer.refresh());
      request.run({ signal: controller.signal, onProgress }).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    request.signal?.removeEventListener("abort", cancel);
  }
}
