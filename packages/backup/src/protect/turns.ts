import { StillOpenError, throwIfAborted } from "@stillopen/core";
import pLimit from "p-limit";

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
  const limit = pLimit(count);
  return (work, signal) =>
    new Promise((resolve, reject) => {
      throwIfAborted(signal);
      const cancel = (): void => reject(new StillOpenError("ABORTED", "The wait was cancelled."));
      signal?.addEventListener("abort", cancel);
      limit(async () => {
        signal?.removeEventListener("abort", cancel);
        if (!signal?.aborted) resolve(await work());
      }).catch(reject);
    });
}
