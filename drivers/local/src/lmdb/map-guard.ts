import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const NAME = "stillopen: LMDB map guard";
/** It is held for moments, so a thread that keeps it this long was ended while it did. */
const ABANDONED_MS = 1000;
const [FREE, HELD] = [0, 1];

// Every thread that is started from here on gets the same memory.
const memory = (getEnvironmentData(NAME) as SharedArrayBuffer) ?? new SharedArrayBuffer(4);
setEnvironmentData(NAME, memory);
const guard = new Int32Array(memory);

/**
 * For work that begins a transaction. If another process has grown the file, LMDB then maps it again,
 * and takes no lock for that. Two threads at once would unmap other memory at close, and crash.
 */
export function withMapGuard<T>(work: () => T): T {
  while (Atomics.compareExchange(guard, 0, FREE, HELD) !== FREE) {
    if (Atomics.wait(guard, 0, HELD, ABANDONED_MS) === "timed-out") break;
  }
  try {
    return work();
  } finally {
    Atomics.store(guard, 0, FREE);
    Atomics.notify(guard, 0);
  }
}
