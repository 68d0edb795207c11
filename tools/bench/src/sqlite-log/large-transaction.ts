import { join } from "node:path";
import { alternate, type Bench, check, type Row, type Suite } from "../bench.js";
import { run, STILLOPEN } from "../programs.js";
import { openSqlite } from "../sqlite.js";
import { mebibytes } from "../table.js";
import { ENV, namesIn, startSidecar } from "./sidecar.js";

const MOST_BYTES = 256 * 2 ** 20;
/** Of the rows, for the transaction before an increment: 42 MiB of 1 GiB. */
const INCREMENT_SHARE = 0.041;

/** The memory of all our processes together, where one transaction writes the whole database. */
export const largeTransaction: Suite = async (bench) => {
  const { StillOpen: peaks } = await alternate(bench, ["StillOpen"], () => measure(bench));
  const size = (share: number): string => mebibytes(bench.records * 1024 * share);
  const row = (work: string, bytes: number): Row => ({
    work,
    ours: mebibytes(bytes),
    target: { text: mebibytes(MOST_BYTES), met: bytes <= MOST_BYTES },
  });
  return [
    row(`Memory of protect, for a transaction of ${size(1)}`, peaks.protect),
    row("Memory of a restore through it", peaks.restore),
    row("Memory of verify", peaks.verify),
    row(`Memory of an increment after a transaction of ${size(INCREMENT_SHARE)}`, peaks.increment),
  ];
};

async function measure(
  bench: Bench,
): Promise<Record<"protect" | "restore" | "verify" | "increment", number>> {
  const path = join(bench.folder("large"), "large.db");
  const db = openSqlite(path, 600_000);
  db.exec(
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE items (id INTEGER PRIMARY KEY, body)",
  );
  const sidecar = await startSidecar(bench, "StillOpen", path);
  const stillopen = (...args: string[]) => run(process.execPath, [STILLOPEN, ...args], ENV);
  let protect: number;
  try {
    db.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${bench.records})
      INSERT INTO items SELECT i, hex(randomblob(500)) FROM n`);
    // It returns once the follower has the transaction, and its own memory is not the sidecar's.
    await stillopen("mark", `sqlite:${path}`, "filled");
  } finally {
    protect = await sidecar.stop();
  }
  const backups = namesIn(sidecar.folder).filter((name) => /^backups\/.+\//.test(name));
  check(backups.length === 1, "the transaction was not shipped as log");

  const restored = join(bench.folder("restored"), "large.db");
  const restore = (await sidecar.restore(restored)).memory;
  const [copy, sum] = [
    openSqlite(restored),
    "SELECT sum(id * unicode(substr(body, 1 + id % 1000))) FROM items",
  ];
  check(
    copy.prepare(sum).pluck().get() === db.prepare(sum).pluck().get(),
    "other rows were restored",
  );
  copy.close();
  bench.folder("restored");
  const verify = (await stillopen("verify", sidecar.folder)).memory;

  // A base of its own, so that the increment has only the next transaction.
  const second = bench.folder("second");
  await stillopen("backup", `sqlite:${path}`, second, "--attach");
  db.exec(`PRAGMA wal_autocheckpoint = 0;
    UPDATE items SET body = hex(randomblob(500)) WHERE id <= ${bench.records * INCREMENT_SHARE}`);
  const increment = (await stillopen("backup", `sqlite:${path}`, second, "--incremental")).memory;
  await stillopen("verify", second);
  db.close();
  return { protect, restore, verify, increment };
}
