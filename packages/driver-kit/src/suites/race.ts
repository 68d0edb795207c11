import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import type { Scope } from "./suite.js";

export const RACE_ROUNDS = 4;

/** Like `Promise.all`, but no call is still running when a failed case closes its handles. */
export async function together<T>(calls: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

export async function openRacers<Handle>(scope: Scope<Handle>): Promise<Handle[]> {
  const handles: Handle[] = [];
  while (handles.length < 4) handles.push(await scope.open());
  return handles;
}

/** The index of the one racer that won. */
export function onlyWinner(won: readonly boolean[]): number {
  const count = won.filter(Boolean).length;
  assert.ok(count === 1, `Of ${won.length} racing calls exactly one must win, but ${count} did.`);
  return won.indexOf(true);
}

/** Looks again and again while the work runs: a bounded number of times, as looks cost requests. */
export async function lookDuring(work: Promise<unknown>, look: () => Promise<void>): Promise<void> {
  let running = true;
  const watched = work.finally(() => {
    running = false;
  });
  async function keepLooking(): Promise<void> {
    for (let looks = 0; running && looks < 30; looks++) {
      await look();
      await setImmediate();
    }
  }
  await together([watched, keepLooking()]);
}
