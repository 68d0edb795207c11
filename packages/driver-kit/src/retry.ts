import { setTimeout } from "node:timers/promises";

const MAX_TRIES = 8;
const FIRST_PAUSE_MS = 20;

/** Repeats a request that says another try may help, as the layers above a driver would. */
export async function retrying<T>(
  signal: AbortSignal,
  request: (isRetry: boolean) => Promise<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    try {
      return await request(tries > 1);
    } catch (error) {
      if (tries === MAX_TRIES || Reflect.get(Object(error), "retryable") !== true) throw error;
    }
    await setTimeout(FIRST_PAUSE_MS * 2 ** (tries - 1), undefined, { signal });
  }
}
