import { alternate, type Row, type Suite } from "../bench.js";
import { against, microseconds, milliseconds, perSecond } from "../table.js";
import { audit, fill, runTellers } from "./workload.js";

/** Four processes commit durably, with 1 and with 32 transactions in flight each. */
export const commits: Suite = async (bench) => {
  const { accounts, warmUpSeconds, seconds } = bench;
  const rows: Row[] = [];
  for (const inFlight of [32, 1]) {
    const results = await alternate(bench, ["StillOpen", "SQLite", "lmdb-js"], async (engine) => {
      const location = bench.folder("bank");
      await fill(engine, location, accounts);
      const result = await runTellers({
        engine,
        location,
        accounts,
        inFlight,
        warmUpSeconds,
        seconds,
      });
      await audit(engine, location, accounts, result.transfers);
      return result;
    });
    const ours = results.StillOpen;
    const work = `Transfers, 4 × ${inFlight}`;
    for (const peer of ["SQLite", "lmdb-js"] as const) {
      const least = inFlight === 32 ? 2 : { SQLite: 0.75, "lmdb-js": undefined }[peer];
      const { rate } = results[peer];
      rows.push({
        work,
        ours: perSecond(ours.rate),
        peer: `${peer} ${perSecond(rate)}`,
        ...against(ours.rate / rate, least),
      });
    }
    for (const peer of ["SQLite", "lmdb-js"] as const) {
      const { slowestMs } = results[peer];
      const ratio = against(
        slowestMs / ours.slowestMs,
        peer === "SQLite" && inFlight === 1 ? 10 : undefined,
      );
      rows.push({
        work: `Slowest commit, 4 × ${inFlight}`,
        ours: milliseconds(ours.slowestMs),
        peer: `${peer} ${milliseconds(slowestMs)}`,
        ...ratio,
      });
    }
  }
  return rows;
};

/** What a commit costs as more processes share the store, each with one transaction in flight. */
export const updaters: Suite = async (bench) => {
  const { accounts, warmUpSeconds, seconds } = bench;
  const results = await alternate(bench, ["2", "4", "16"], async (processes) => {
    const [engine, location] = ["StillOpen", bench.folder("bank")] as const;
    await fill(engine, location, accounts);
    const orders = { engine, location, accounts, inFlight: 1, warmUpSeconds, seconds };
    const result = await runTellers(orders, { processes: Number(processes) });
    await audit(engine, location, accounts, result.transfers);
    return result;
  });
  return Object.entries(results).map(([processes, { rate, cpuMicroseconds }]) => ({
    work: `Transfers, ${processes} × 1, and the CPU of each`,
    ours: `${perSecond(rate)}; ${microseconds(cpuMicroseconds)}`,
  }));
};
