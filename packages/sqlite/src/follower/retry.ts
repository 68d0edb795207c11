import { StillOpenError } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";

const BUSY_MS = 10_000;
const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

/** For waits too short for a timer. This process serves nothing else meanwhile. */
export function pause(ms: number): void {
  Atomics.wait(NEVER_SET, 0, 0, ms);
}

/** Even if one of them fails, nothing is still using a descriptor or a turn afterwards. */
export async function allEnded(work: readonly Promise<unknown>[]): Promise<void> {
  for (const each of await Promise.allSettled(work))
    if (each.status === "rejected") throw each.reason;
}

/** Tries until the attempt gives a value, or the time is up. Other databases are served meanwhile. */
export async function within<T>(ms: number, attempt: () => T): Promise<T> {
  const start = performance.now();
  for (;;) {
    const result = attempt();
    const waitedMs = performance.now() - start;
    if (result || waitedMs >= ms) return result;
    if (waitedMs < 1) pause(0.05);
    else await wait(Math.min(waitedMs / 8, 20));
  }
}

/** As `within`, for a lock that we cannot do without. */
export async function whenFree<T>(path: string, attempt: () => T | false | undefined): Promise<T> {
  const result = await within(BUSY_MS, attempt);
  if (result) return result;
  throw new StillOpenError("LOCKED", `The database ${path} stays locked.`, {
    hint: "Another program keeps it locked. One that uses locking_mode=EXCLUSIVE has to be closed first.",
  });
}
