// One process of the transfers workload.
import { once } from "node:events";
import { type Engine, openLedger } from "./ledgers.js";

export interface Orders {
  readonly engine: Engine;
  readonly location: string;
  readonly accounts: number;
  readonly inFlight: number;
  readonly warmUpSeconds: number;
  readonly seconds: number;
}

export interface Takings {
  readonly transfers: number;
  /** Those of them after the warm-up. */
  readonly timed: number;
  /** Of the whole run. */
  readonly slowestMs: number;
  readonly seconds: number;
  /** Of the timed part, in all threads. */
  readonly cpuMicroseconds: number;
}

const { engine, location, accounts, inFlight, warmUpSeconds, seconds }: Orders = JSON.parse(
  process.argv[2] as string,
);
const ledger = await openLedger(engine, location);
process.send?.("ready");
await once(process, "message");

const started = performance.now() + warmUpSeconds * 1000;
let [transfers, timed, slowestMs] = [0, 0, 0];
let warmedUp: NodeJS.CpuUsage | undefined;
async function keepTransferring(): Promise<void> {
  for (let now = performance.now(); now - started < seconds * 1000; transfers++) {
    const from = Math.floor(Math.random() * accounts);
    await ledger.transfer(from, (from + 1 + Math.floor(Math.random() * (accounts - 1))) % accounts);
    const before = now;
    now = performance.now();
    if (now >= started) {
      warmedUp ??= process.cpuUsage();
      timed++;
    }
    slowestMs = Math.max(slowestMs, now - before);
  }
}
await Promise.all(Array.from({ length: inFlight }, keepTransferring));
const { user, system } = process.cpuUsage(warmedUp);
process.send?.({
  cpuMicroseconds: user + system,
  transfers,
  timed,
  slowestMs,
  seconds: (performance.now() - started) / 1000,
} satisfies Takings);
await ledger.close();
process.disconnect();
