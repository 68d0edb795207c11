import { throwIfAborted } from "@stillopen/core";

/** Runs work once it has its turn. A signal cancels the wait for that. */
export type InTurn = <T>(work: () => Promise<T>, signal?: AbortSignal) => Promise<T>;

/** What bounds the work of the sources of a fleet. Each kind has its own queue, so a long drill delays no shipment. */
export interface Turns {
  readonly ship: InTurn;
  /** A first backup, or one after a gap, without which nothing can be shipped. */
  readonly base: InTurn;
  /** Scheduled backups and upkeep. */
  readonly job: InTurn;
}

const atOnce: InTurn = (work) => work();

export const NO_WAITING: Turns = { ship: atOnce, base: atOnce, job: atOnce };

/** Lets so many run at once, in the order in which they came. */
export function turnsOf(count: number): InTurn {
  const waiting = new Set<() => void>();
  let free = count;
  const release = (): void => {
    const [next] = waiting;
    if (next) next();
    else free++;
  };
  const take = (signal: AbortSignal | undefined): Promise<boolean> =>
    new Promise((resolve) => {
      const leave = (hasTurn: boolean): void => {
        waiting.delete(admit);
        signal?.removeEventListener("abort", cancel);
        resolve(hasTurn);
      };
      const [admit, cancel] = [(): void => leave(true), (): void => leave(false)];
      waiting.add(admit);
      signal?.addEventListener("abort", cancel);
    });
  return async (work, signal) => {
    throwIfAborted(signal);
    if (free > 0) free--;
    else if (!(await take(signal))) throwIfAborted(signal);
    try {
      return await work();
    } finally {
      release();
    }
  };
}
