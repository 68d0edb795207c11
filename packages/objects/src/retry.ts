import { isStillOpenError, messageOf, StillOpenError, throwIfAborted } from "@stillopen/core";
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
  run(options: { signal: AbortSignal; onProgress: () => void }): Promise<T>;
}

const MAX_TIMEOUTS = 3;
const BYTES_PER_TIMEOUT = 16 * 2 ** 20;

/** Runs a request under a deadline on progress, and again while that may help. */
export async function withRetries<T>(request: Request<T>, options: RetryOptions): Promise<T> {
  const { attempts = 6, timeoutMs = 20_000 } = options;
  let timeouts = 0;
  for (let attempt = 1; ; attempt++) {
    throwIfAborted(request.signal);
    // An upload often cannot report progress. Each timeout gives a slow link much more room.
    const allowance = ((request.uploadBytes ?? 0) / BYTES_PER_TIMEOUT) * 6 ** timeouts;
    try {
      return await withDeadline(request, timeoutMs * (1 + allowance), () => timeouts++);
    } catch (error) {
      throwIfAborted(request.signal);
      const retryable = Reflect.get(Object(error), "retryable") === true;
      if (!retryable && isStillOpenError(error)) throw error;
      if (!retryable || attempt >= attempts || timeouts >= MAX_TIMEOUTS) {
        const code = retryable ? "UNAVAILABLE" : "STORAGE_FAILED";
        const tries = attempt > 1 ? ` ${attempt} times` : "";
        const message = `${request.what} failed${tries}: ${messageOf(error)}`;
        const { hint, details } = isStillOpenError(error) ? error : {};
        throw new StillOpenError(code, message, { cause: error, hint, details });
      }
    }
    await wait(Math.min(50 * 2 ** attempt, 10_000) * (0.5 + Math.random()), request.signal);
  }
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
      controller.signal.addEventListener("abort", () => {
        reject(new StillOpenError("UNAVAILABLE", `no progress for ${Math.round(ms)} ms.`));
      });
      const onProgress = (): void => void (controller.signal.aborted || timer.refresh());
      request.run({ signal: controller.signal, onProgress }).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    request.signal?.removeEventListener("abort", cancel);
  }
}
