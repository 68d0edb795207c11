import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { alternate, type Bench, type Row, type Suite } from "../bench.js";
import { against, mebibytes, microseconds, milliseconds } from "../table.js";
import type { Orders } from "./errands.js";

const ERRANDS = fileURLToPath(new URL("./errands.js", import.meta.url));

/** The most CPU that each may take, as a multiple of lmdb-js's. */
const CALLS = [
  { errand: "get", work: "CPU of a get", most: 2 },
  { errand: "scan", work: "CPU of a scan of 10 records", most: 3 },
  { errand: "put", work: "CPU of a put of 100 kB", most: 4 },
] as const;

async function costsOf(
  bench: Bench,
  errand: Orders["errand"],
): Promise<[ours: number, theirs: number]> {
  const results = await alternate(bench, ["StillOpen", "lmdb-js"], async (engine) => {
    const orders: Orders = {
      engine,
      errand,
      folder: bench.folder("store"),
      records: bench.accounts,
    };
    const { stdout } = await promisify(execFile)(process.execPath, [
      ERRANDS,
      JSON.stringify(orders),
    ]);
    return { cost: Number(stdout) };
  });
  return [results.StillOpen.cost, results["lmdb-js"].cost];
}

/** One call at a time in one process, as most programs make them. */
export const everyday: Suite = async (bench) => {
  const rows: Row[] = [];
  for (const { errand, work, most } of CALLS) {
    const [ours, theirs] = await costsOf(bench, errand);
    rows.push({
      work,
      ours: microseconds(ours),
      peer: `lmdb-js ${microseconds(theirs)}`,
      ratio: theirs / ours,
      target: { text: `${most} × its CPU`, met: ours <= most * theirs },
    });
  }
  const [opening, theirOpening] = await costsOf(bench, "open");
  const [bytes, theirBytes] = await costsOf(bench, "twenty");
  return [
    ...rows,
    {
      work: "CPU to open, get, put and close",
      ours: milliseconds(opening / 1000),
      peer: `lmdb-js ${milliseconds(theirOpening / 1000)}`,
      ratio: theirOpening / opening,
      target: { text: "30 ms", met: opening <= 30_000 },
    },
    {
      work: "Memory with twenty stores open",
      ours: mebibytes(bytes),
      peer: `lmdb-js ${mebibytes(theirBytes)}`,
      ...against(theirBytes / bytes),
    },
  ];
};
