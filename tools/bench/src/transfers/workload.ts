import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { check } from "../bench.js";
import { flushDisk } from "../programs.js";
import { type Engine, openLedger } from "./ledgers.js";
import type { Orders, Takings } from "./teller.js";

const PROCESSES = 4;

export async function fill(engine: Engine, location: string, accounts: number): Promise<void> {
  const ledger = await openLedger(engine, location);
  await ledger.fill(accounts);
  await ledger.close();
}

/** Runs the tellers together. `onStart` is called as the timing begins, and awaited before this returns. */
export async function runTellers(
  orders: Orders,
  { onStart, processes = PROCESSES }: { onStart?: () => Promise<unknown>; processes?: number } = {},
): Promise<{ rate: number; slowestMs: number; transfers: number; cpuMicroseconds: number }> {
  flushDisk();
  const tellers = Array.from({ length: processes }, () => {
    const child = fork(new URL("./teller.js", import.meta.url), [JSON.stringify(orders)]);
    const exited = once(child, "exit").then(([code]) =>
      check(code === 0, `a teller ended with ${code}`),
    );
    return {
      child,
      exited,
      next: () => Promise.race([once(child, "message"), exited]) as Promise<[Takings]>,
    };
  });
  try {
    await Promise.all(tellers.map(({ next }) => next()));
    for (const { child } of tellers) child.send("go");
    const [takings] = await Promise.all([
      Promise.all(tellers.map(async ({ next }) => (await next())[0])),
      setTimeout(orders.warmUpSeconds * 1000).then(onStart),
    ]);
    await Promise.all(tellers.map(({ exited }) => exited));
    const transfers = takings.reduce((sum, each) => sum + each.transfers, 0);
    const slowestMs = Math.max(...takings.map((each) => each.slowestMs));
    const timed = takings.reduce((sum, each) => sum + each.timed, 0);
    return {
      rate: timed / Math.max(...takings.map((each) => each.seconds)),
      cpuMicroseconds: takings.reduce((sum, each) => sum + each.cpuMicroseconds, 0) / timed,
      slowestMs,
      transfers,
    };
  } finally {
    for (const { child } of tellers) child.kill();
  }
}

/** No money is made or lost, and every acknowledged transfer has left its two marks. */
export async function audit(
  engine: Engine,
  location: string,
  accounts: number,
  transfers: number,
): Promise<void> {
  const ledger = await openLedger(engine, location);
  const all = await ledger.all().finally(() => ledger.close());
  const sum = (field: "balance" | "moves"): number =>
    all.reduce((total, account) => total + account[field], 0);
  check(
    all.length === accounts && sum("balance") === 1000 * accounts,
    `${engine}'s balances do not add up`,
  );
  check(
    sum("moves") === 2 * transfers,
    `${engine} has ${sum("moves") / 2} transfers, not ${transfers}`,
  );
}
