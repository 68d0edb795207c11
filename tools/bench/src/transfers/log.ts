import { setTimeout } from "node:timers/promises";
import { backup, openRepository, protect, restore } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { s3 } from "@stillopen/driver-s3";
import { type FaultProxy, startMinio, startProxy } from "@stillopen/test-servers";
import {
  alternate,
  type Bench,
  check,
  PASSPHRASE,
  percentile,
  type Row,
  type Suite,
} from "../bench.js";
import { has } from "../programs.js";
import { perSecond, seconds as shownSeconds } from "../table.js";
import { openLedger, storeAt } from "./ledgers.js";
import { audit, fill, runTellers } from "./workload.js";

/** How fast a restore applies the archived log. */
export const recovery: Suite = async (bench) => {
  const { accounts, warmUpSeconds, seconds } = bench;
  const { log } = await alternate(bench, ["log"], async () => {
    const location = bench.folder("bank");
    await fill("StillOpen", location, accounts);
    const repository = await openRepository(local(bench.folder("repository")), {
      passphrase: PASSPHRASE,
    });
    const first = await backup(local(location), repository);
    const { rate, transfers } = await runTellers({
      engine: "StillOpen",
      location,
      accounts,
      inFlight: 32,
      warmUpSeconds,
      seconds,
    });
    const { position } = await backup(local(location), repository);
    const restored = bench.folder("restored");
    let loadedAt = 0;
    const onProgress = ({ step }: { step: string }): void => {
      if (step === "load") loadedAt = performance.now();
    };
    await restore(repository, local(restored), { backup: first.id, position, onProgress });
    check(loadedAt > 0, "the restore did not tell when its copy was loaded");
    const replayed = transfers / ((performance.now() - loadedAt) / 1000);
    await audit("StillOpen", restored, accounts, transfers);
    return { made: rate, replayed };
  });
  const ratio = log.replayed / log.made;
  const target = { text: "100,000/s or 5 ×", met: log.replayed >= 100_000 || ratio >= 5 };
  return [
    {
      work: "Forward recovery",
      ours: perSecond(log.replayed),
      peer: `made at ${perSecond(log.made)}`,
      ratio,
      target,
    },
  ];
};

async function onMinio(
  bench: Bench,
  work: (url: () => string, proxy: FaultProxy) => Promise<Row[]>,
): Promise<Row[]> {
  if (!has(bench, "minio")) return [];
  const server = await startMinio();
  const proxy = await startProxy(server.endpoint);
  Object.assign(process.env, server.envThrough(proxy.endpoint));
  return work(() => server.url(), proxy).finally(() => Promise.all([proxy.stop(), server.stop()]));
}

/** From a commit's acknowledgement until the repository has it. */
export const shipping: Suite = (bench) =>
  onMinio(bench, async (url, proxy) => {
    const { lag } = await alternate(bench, ["lag"], async () => {
      const location = bench.folder("bank");
      await fill("StillOpen", location, bench.accounts);
      const repository = await openRepository(s3(url()), { passphrase: PASSPHRASE });
      const guard = await protect(local(location), repository);
      await guard.ready;
      const ledger = await openLedger("StillOpen", location);
      const waiting: { position: number; at: number }[] = [];
      const lags: number[] = [];
      let shipments = 0;
      guard.on("shipped", ({ position }) => {
        shipments++;
        while ((waiting[0]?.position ?? Infinity) <= position)
          lags.push((performance.now() - (waiting.shift()?.at ?? 0)) / 1000);
      });
      // A leader's first shipment takes more requests, and so does its first look at the schedule.
      await ledger.transfer(0, 999);
      await guard.sync();
      await setTimeout(bench.warmUpSeconds * 100);
      proxy.reset();
      shipments = 0;
      const started = performance.now();
      let transfers = 1;
      // At the full size, that is long enough for the checks of each minute.
      for (; performance.now() - started < bench.seconds * 8000; transfers++) {
        const { position } = (await ledger.transfer(transfers % 999, 999)) as { position: number };
        waiting.push({ position, at: performance.now() });
        await setTimeout(1);
      }
      while ((waiting.at(-1)?.position ?? 0) > (guard.position ?? 0)) await setTimeout(20);
      const seconds = (performance.now() - started) / 1000;
      const [writes, requests] = [proxy.count("write") / seconds, proxy.count() / shipments];
      await Promise.all([guard.close(), ledger.close()]);
      const restored = bench.folder("restored");
      await restore(repository, local(restored));
      await audit("StillOpen", restored, bench.accounts, transfers);
      return { p99: percentile(lags, 0.99), writes, requests };
    });
    const ours = `${shownSeconds(lag.p99)}; ${lag.writes.toFixed(1)} writes a second`;
    return [
      {
        work: "Commit to archived under protect, 99th percentile",
        ours,
        target: { text: "1.5 s, 2 writes", met: lag.p99 <= 1.5 && lag.writes <= 2 },
      },
      {
        work: "Requests for one shipment, with protect's checks",
        ours: lag.requests.toFixed(2),
        target: { text: "1.2", met: lag.requests <= 1.2 },
      },
    ];
  });

/** A store that lives wholly in a bucket, which is 30 ms away. */
export const inBucket: Suite = (bench) =>
  onMinio(bench, async (url, proxy) => {
    const { accounts, seconds } = bench;
    const { far } = await alternate(bench, ["far"], async () => {
      const location = url();
      await fill("StillOpen", location, accounts);
      const written: string[] = [];
      const onStart = async (): Promise<void> =>
        proxy.setRule(({ kind, path }) => {
          if (kind === "write") written.push(path);
          return { type: "delay", milliseconds: 30 };
        });
      const { rate, transfers } = await runTellers(
        {
          engine: "StillOpen",
          location,
          accounts,
          inFlight: 32,
          warmUpSeconds: 0,
          seconds: 2 * seconds,
        },
        { onStart },
      );
      proxy.reset();
      await audit("StillOpen", location, accounts, transfers);
      return {
        rate,
        writes:
          written.length / new Set(written.filter((path) => path.includes("/log/batches/"))).size,
      };
    });
    const ours = `${perSecond(far.rate)}; ${far.writes.toFixed(1)} writes a batch`;
    return [
      {
        work: "Transfers, 4 × 32, store in a bucket 30 ms away",
        ours,
        target: { text: "200/s, 2 writes", met: far.rate >= 200 && far.writes <= 2 },
      },
    ];
  });

/** A short-lived process, such as a cloud function, with a store in a bucket. */
export const oneCommit: Suite = (bench) =>
  onMinio(bench, async (url, proxy) => {
    const location = url();
    let puts = 0;
    const putOne = async (): Promise<void> => {
      const store = await storeAt(location);
      await (await store.dataSet("calls")).put(puts++, "made");
      await store.close();
    };
    await putOne();
    const { far } = await alternate(bench, ["far"], async () => {
      let requests = 0;
      proxy.setRule(() => {
        requests++;
        return { type: "delay", milliseconds: 30 };
      });
      const started = performance.now();
      await putOne();
      return { ms: performance.now() - started, requests };
    });
    proxy.reset();
    const store = await storeAt(location);
    const count = await (await store.dataSet("calls")).count().finally(() => store.close());
    check(count === puts, `the bucket has ${count} of ${puts} puts`);
    return [
      {
        work: "Open, one put and close, in a bucket 30 ms away",
        ours: `${far.ms.toFixed(0)} ms; ${far.requests} requests`,
        target: { text: "1 s, 20 requests", met: far.ms <= 1000 && far.requests <= 20 },
      },
    ];
  });
