import { StillOpenError, throwIfAborted } from "@stillopen/core";

interface Waiter {
  readonly position: number;
  readonly since: number;
  settle(error?: unknown): void;
}

/** The calls that wait for the repository to reach a position. */
export class Waiters {
  readonly #all = new Set<Waiter>();

  /** The furthest position that any waits for, or -1. */
  get wanted(): number {
    return [...this.#all].reduce((highest, { position }) => Math.max(highest, position), -1);
  }

  get longestWaitMs(): number {
    const [oldest] = this.#all;
    return oldest ? performance.now() - oldest.since : 0;
  }

  until(position: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      throwIfAborted(signal);
      const cancel = (): void =>
        waiter.settle(
          new StillOpenError("ABORTED", "The wait was cancelled.", { cause: signal?.reason }),
        );
      const waiter: Waiter = {
        position,
        since: performance.now(),
        settle: (error) => {
          this.#all.delete(waiter);
          signal?.removeEventListener("abort", cancel);
          if (error) reject(error);
          else resolve();
        },
      };
      signal?.addEventListener("abort", cancel);
      this.#all.add(waiter);
    });
  }

  release(reached: number): void {
    for (const waiter of this.#all) if (waiter.position <= reached) waiter.settle();
  }

  fail(error: unknown): void {
    for (const waiter of this.#all) waiter.settle(error);
  }
}
