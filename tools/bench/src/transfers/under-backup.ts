import { monitorEventLoopDelay } from "node:perf_hooks";
import { backup, openRepository, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { alternate, type Bench, PASSPHRASE, type Suite } from "../bench.js";
import { Records } from "../bulk/records.js";
import { mebibytes, milliseconds, perSecond } from "../table.js";
import { openLedger, storeAt } from "./ledgers.js";
import { audit, fill, runTellers } from "./workload.js";

const RATE_LIMIT = 25 * 2 ** 20;

/** A bank, and enough other data that a rate-limited copy lasts as long as the transfers. */
async function bankWithBallast(bench: Bench): Promise<string> {
  const location = bench.folder("bank");
  await fill("StillOpen", location, bench.accounts);
  const store = await storeAt(location);
  const count = Math.min(bench.records, Math.round((bench.seconds * RATE_LIMIT) / 1000));
  await store.loadUnlogged("ballast", new Records(count).all());
  await store.close();
  return location;
}

async function auditRestore(
  bench: Bench,
  from: string,
  to: string,
  transfers: number,
): Promise<void> {
  const restored = bench.folder("restored");
  await restore(await openRepository(local(to), { passphrase: PASSPHRASE }), local(restored), {
    survivingLogs: local(from),
  });
  await audit("StillOpen", restored, bench.accounts, transfers);
}

/** What a background backup costs the updaters. */
export const underBackup: Suite = async (bench) => {
  const { accounts, warmUpSeconds, seconds } = bench;
  const { alone, beside } = await alternate(bench, ["alone", "beside"], async (how) => {
    const location = await bankWithBallast(bench);
    const to = bench.folder("repository");
    const repository = await openRepository(local(to), { passphrase: PASSPHRASE });
    // A backup that fell short of its limit would cost the updaters less, so its pace is shown too.
    let copied = 0;
    const onStart = async (): Promise<unknown> => {
      const until = performance.now() + seconds * 1000;
      const onProgress = ({ step, bytes = 0 }: { step: string; bytes?: number }): void => {
        if (step === "copy" && performance.now() <= until) copied = bytes;
      };
      const options = { rateLimit: RATE_LIMIT, onProgress };
      return how === "beside" && backup(local(location), repository, options);
    };
    const result = await runTellers(
      { engine: "StillOpen", location, accounts, inFlight: 32, warmUpSeconds, seconds },
      { onStart },
    );
    await (how === "beside"
      ? auditRestore(bench, location, to, result.transfers)
      : audit("StillOpen", location, accounts, result.transfers));
    return { ...result, pace: copied / seconds };
  });
  const ratio = beside.rate / alone.rate;
  const target = { text: "0.7 ×", met: ratio >= 0.7 };
  return [
    {
      work: "Transfers, 4 × 32, during a backup at 25 MiB/s",
      ours: `${perSecond(beside.rate)}, while it copied ${mebibytes(beside.pace)}/s`,
      peer: `without it ${perSecond(alone.rate)}`,
      ratio,
      target,
    },
  ];
};

/** How long an app's event loop waits while the same process commits, writes back and backs up. */
export const stalls: Suite = async (bench) => {
  const { app } = await alternate(bench, ["app"], async () => {
    const location = await bankWithBallast(bench);
    const to = bench.folder("repository");
    const repository = await openRepository(local(to), { passphrase: PASSPHRASE });
    const ledger = await openLedger("StillOpen", location);
    const delay = monitorEventLoopDelay({ resolution: 1 });
    let [transfers, copying] = [0, true];
    const keepTransferring = async (): Promise<void> => {
      for (; copying; transfers++) {
        const from = Math.floor(Math.random() * (bench.accounts - 1));
        await ledger.transfer(from, from + 1);
      }
    };
    const keepBackingUp = async (): Promise<void> => {
      const until = performance.now() + bench.seconds * 1000;
      delay.enable();
      do await backup(local(location), repository);
      while (performance.now() < until);
    };
    const copy = keepBackingUp().finally(() => {
      copying = false;
    });
    await Promise.all([copy, ...Array.from({ length: 32 }, keepTransferring)]);
    delay.disable();
    await ledger.close();
    await auditRestore(bench, location, to, transfers);
    return { p99: delay.percentile(99) / 1e6, longest: delay.max / 1e6 };
  });
  const ours = `${milliseconds(app.p99)}; longest ${milliseconds(app.longest)}`;
  return [
    {
      work: "Event loop delay under backup and write-back, 99th percentile",
      ours,
      target: { text: "20 ms", met: app.p99 < 20 },
    },
  ];
};
