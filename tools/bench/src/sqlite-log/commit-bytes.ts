import { randomBytes, randomInt } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { alternate, type Bench, check, type Row, type Suite } from "../bench.js";
import { has } from "../programs.js";
import { openSqlite } from "../sqlite.js";
import { against } from "../table.js";
import { namesIn, startSidecar } from "./sidecar.js";

const SCHEMA = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, reference TEXT NOT NULL, customer INTEGER NOT NULL,
    placed INTEGER NOT NULL, status TEXT NOT NULL, total INTEGER NOT NULL, note TEXT NOT NULL);
  CREATE UNIQUE INDEX by_reference ON orders (reference);
  CREATE INDEX by_customer ON orders (customer, placed);
  CREATE INDEX by_time ON orders (placed);`;
const NOTES = ["leave at the door", "ring twice", "gift wrap, no invoice", "call on arrival"];
const RATES = [3, 100, 2000];

/** What is stored for each one-row commit, with every object's own overhead and its name. */
export const commitBytes: Suite = async (bench) => {
  const names = [
    "StillOpen",
    ...(has(bench, "litestream") ? (["Litestream"] as const) : []),
  ] as const;
  const rows: Row[] = [];
  for (const rate of RATES) {
    const { StillOpen: ours, Litestream: peer } = await alternate(bench, names, (name) =>
      measure(bench, name, rate),
    );
    rows.push({
      work: `Shipped for a one-row commit with three indexes, at ${rate} a second`,
      ours: `${Math.round(ours.bytes)} B`,
      ...(peer && {
        peer: `Litestream ${Math.round(peer.bytes)} B`,
        ...against(peer.bytes / ours.bytes, 3),
      }),
    });
  }
  return rows;
};

async function measure(
  bench: Bench,
  name: "StillOpen" | "Litestream",
  rate: number,
): Promise<{ bytes: number }> {
  const path = join(bench.folder("shop"), "shop.db");
  const db = openSqlite(path, 60_000);
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ${SCHEMA}`);
  const insert = db.prepare("INSERT INTO orders VALUES (NULL, ?, ?, ?, 'placed', ?, ?)");
  const order = () =>
    insert.run(
      randomBytes(8).toString("hex"),
      randomInt(10_000),
      Date.now(),
      randomInt(50_000),
      NOTES[randomInt(NOTES.length)] as string,
    );
  db.transaction(() => {
    for (let count = 0; count < bench.accounts; count++) order();
  })();
  db.pragma("wal_checkpoint(TRUNCATE)");

  const sidecar = await startSidecar(bench, name, path);
  const commits = Math.ceil(rate * bench.seconds);
  let earlier: Set<string>;
  try {
    // Neither side's start is a cost of the commits.
    order();
    await setTimeout(Math.min(bench.warmUpSeconds, 2.5) * 1000);
    earlier = new Set(namesIn(sidecar.folder));
    for (let done = 0, started = performance.now(); done < commits; done++) {
      const early = started + (done * 1000) / rate - performance.now();
      if (early > 0) await setTimeout(early);
      order();
    }
  } finally {
    await sidecar.stop();
  }
  const bytes = namesIn(sidecar.folder)
    .filter((each) => !earlier.has(each))
    .map((each) => ({ each, found: statSync(join(sidecar.folder, each)) }))
    .reduce((sum, { each, found }) => sum + (found.isFile() ? found.size + each.length : 0), 0);

  const restored = join(bench.folder("restored"), "shop.db");
  await sidecar.restore(restored);
  const [wanted, found] = [db, openSqlite(restored)].map((each) => {
    const sums = each.prepare("SELECT count(*), sum(total), sum(customer) FROM orders").get();
    each.close();
    return JSON.stringify(sums);
  });
  check(wanted === found, `${name} restored other orders`);
  return { bytes: bytes / commits };
}
