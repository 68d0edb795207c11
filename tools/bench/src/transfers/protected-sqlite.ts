import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { alternate, check, PASSPHRASE, type Row, type Suite } from "../bench.js";
import { destinationOn, litestreamConfig } from "../bulk/tools.js";
import { bytesIn, has, run, STILLOPEN } from "../programs.js";
import { against, mebibytes, perSecond } from "../table.js";
import { audit, fill, runTellers } from "./workload.js";

/** The same SQLite file and the same writers, with our sidecar, with Litestream's, and with none. */
export const protectedSqlite: Suite = async (bench) => {
  const { accounts, warmUpSeconds, seconds } = bench;
  const env = { STILLOPEN_PASSPHRASE: PASSPHRASE };
  const names = [
    "nothing",
    "StillOpen",
    ...(has(bench, "litestream") ? (["Litestream"] as const) : []),
  ] as const;
  const results = await alternate(bench, names, async (name) => {
    const location = bench.folder("bank");
    const [path, restored] = [join(location, "bank.db"), bench.folder("restored")];
    await fill("SQLite", location, accounts);
    const destination = destinationOn(bench, undefined);
    const { url } = destination;
    const config = litestreamConfig(path, destination, bench.folder("config"));
    const transfer = async () => {
      const orders = { location, accounts, inFlight: 1, warmUpSeconds, seconds };
      const { rate, transfers } = await runTellers({ engine: "SQLite", ...orders });
      return { rate, transfers, earlyRate: (transfers - rate * seconds) / warmUpSeconds };
    };
    if (name === "nothing") {
      const { transfers, ...rates } = await transfer();
      await audit("SQLite", location, accounts, transfers);
      return { ...rates, bytes: 0 };
    }

    const [program, start, restore, firstSign] =
      name === "StillOpen"
        ? [
            process.execPath,
            [STILLOPEN, "protect", `sqlite:${path}`, url],
            [STILLOPEN, "restore", url, `sqlite:${restored}/bank.db`],
            /^published\/.+\//,
          ]
        : [
            "litestream",
            ["replicate", ...config],
            ["restore", ...config, "-o", `${restored}/bank.db`, path],
            /\.ltx$/,
          ];
    // Litestream's other levels repeat its first copy, which is no cost of the transfers.
    const shipped = (): number => bytesIn(name === "StillOpen" ? url : join(url, "ltx", "0"));
    const sidecar = spawn(program, start, { env: { ...process.env, ...env }, stdio: "ignore" });
    const exited = once(sidecar, "exit");
    let firstCopyBytes = 0;
    const { transfers, ...rates } = await (async () => {
      while (
        !readdirSync(url, { recursive: true, encoding: "utf8" }).some((each) =>
          firstSign.test(each),
        )
      ) {
        check(sidecar.exitCode === null, `${name} ended before its first backup`);
        await setTimeout(50);
      }
      firstCopyBytes = shipped();
      return transfer();
    })().finally(() => sidecar.kill("SIGTERM"));
    await exited;
    await run(program, restore, env);
    await audit("SQLite", restored, accounts, transfers);
    return { ...rates, bytes: (shipped() - firstCopyBytes) / transfers };
  });

  const { nothing, StillOpen: ours, Litestream: peer } = results;
  const work = "SQLite's own transfers, 4 × 1, while protected";
  const rows: Row[] = [
    {
      work,
      ours: perSecond(ours.rate),
      peer: `unprotected ${perSecond(nothing.rate)}`,
      ...against(ours.rate / nothing.rate, 0.9),
    },
    earlyRow(ours, nothing),
  ];
  if (!peer) return rows;
  const stored = (bytes: number): string => mebibytes(bytes * 10_000);
  return [
    ...rows,
    {
      work,
      ours: perSecond(ours.rate),
      peer: `Litestream ${perSecond(peer.rate)}`,
      ...against(ours.rate / peer.rate),
    },
    {
      work: "Stored for 10,000 of those transfers",
      ours: stored(ours.bytes),
      peer: `Litestream ${stored(peer.bytes)}`,
      ...against(peer.bytes / ours.bytes),
    },
  ];
};

/** For the warm-up, in which V8 compiles our code on the cores that the app uses. */
export function earlyRow(ours: { earlyRate: number }, nothing: { earlyRate: number }): Row {
  return {
    work: "The same, in protect's first seconds",
    ours: perSecond(ours.earlyRate),
    peer: `unprotected ${perSecond(nothing.earlyRate)}`,
    ...against(ours.earlyRate / nothing.earlyRate, 0.9),
  };
}
