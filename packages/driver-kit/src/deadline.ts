import { AssertionError } from "node:assert";
import { setMaxListeners } from "node:events";
import { throwIfAborted } from "@stillopen/core";

/** Gives up on work that may ignore its signal. That signal also aborts once the work is over. */
export async function withDeadline<T>(
  what: string,
  {
    deadlineMs,
    signal,
  }: { readonly deadlineMs: number; readonly signal?: AbortSignal | undefined },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  let timer: NodeJS.Timeout | undefined;
  const givenUp = new Promise<never>((_, reject) => {
    const message = `${what} did not end within ${deadlineMs} ms.`;
    timer = setTimeout(() => reject(new AssertionError({ message })), deadlineMs);
    signal?.addEventListener("abort", reject, { signal: over.signal });
  });
  try {
    return await Promise.race([givenUp, work(over.signal)]);
  } catch (error) {
    throwIfAborted(signal);
    throw error;
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
