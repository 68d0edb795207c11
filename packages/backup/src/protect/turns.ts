import { StillOpenError, throwIfAborted } from "@stillopen/core";
import pLimit from "p-limit";

/** Runs work once it has its turn. A signal cancels the wait for that. */
export type InTurn = <T>(work: () => Promise<T>, signal?: AbortSignal) => Promise<T>;

/** As `InTurn`, and it goes ahead of the others once `urgent` resolves. */
export type InTurnUnlessUrgent = <T>(
  work: () => Promise<T>,
  signal: AbortSignal,
  urgent: Promise<void>,
) => Promise<T>;

/** What bounds the work of the sources of a fleet. Each kind has its own queue, so a long drill delays no shipment. */
export interface Turns {
  readonly ship: InTurn;
  /** A first backup, or one after a gap, without which nothing can be shipped. */
  readonly base: InTurnUnlessUrgent;
  /** Scheduled backups and upkeep. */
  readonly job: InTurn;
}

const atOnce: InTurn = (work) => work();

export const NO_WAITING: Turns = { ship: atOnce, base: atOnce, job: atOnce };

const AT_ONCE = { opening: 8, shipping: 32, jobs: 2 };

export class FleetTurns implements Turns {
  readonly open = turnsOf(AT_ONCE.opening);
  readonly ship = turnsOf(AT_ONCE.shipping);
  readonly base: InTurnUnlessUrgent;
  readonly job: InTurn;
  /** In a fleet of more sources than this, some have to wait for their first backups. */
  readonly basesAtOnce: number;

  constructor(jobs: number = AT_ONCE.jobs) {
    this.basesAtOnce = 2 * jobs;
    const bases = turnsOf(this.basesAtOnce);
    // An app waits until its sources are open, so the backups of idle ones let that go first.
    const afterOpening: InTurn = (work, signal) =>
      this.open(async () => {}, signal).then(() => bases(work, signal));
    this.base = twoLanesOf(afterOpening, turnsOf(jobs));
    this.job = turnsOf(jobs);
  }
}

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

/** Work waits in the usual queue, and in the fast one too once it is urgent. It runs in whichever comes to it first. */
export function twoLanesOf(usual: InTurn, fast: InTurn): InTurnUnlessUrgent {
  return (work, signal, urgent) =>
    new Promise((resolve, reject) => {
      let hasBegun = false;
      const begin = async (): Promise<void> => {
        if (hasBegun) return;
        hasBegun = true;
        await work().then(resolve, reject);
      };
      // Work that has begun is waited for, even if it is cancelled.
      const giveUp = (error: unknown): void => {
        if (!hasBegun) reject(error);
      };
      usual(begin, signal).catch(giveUp);
      urgent.then(() => (hasBegun ? undefined : fast(begin, signal))).catch(giveUp);
    });
}
