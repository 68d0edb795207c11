import { randomInt } from "node:crypto";
import { join } from "node:path";
import { openRepository, protect, query } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { alternate, type Bench, check, PASSPHRASE, type Suite } from "../bench.js";
import { Records } from "../bulk/records.js";
import { run, STILLOPEN } from "../programs.js";
import { openSqlite } from "../sqlite.js";
import { mebibytes, seconds } from "../table.js";

const LOG_SECONDS = 30;
const QUERY_BYTES = 2 * 2 ** 20;

/** `log` of many one-row commits all over a large database, and what one row of it downloads. */
export const rowsOfPast: Suite = async (bench) => {
  const { folder, commits, last } = await makeHistory(bench);
  const { StillOpen: logged } = await alternate(bench, ["StillOpen"], async () => {
    const words = [STILLOPEN, "log", folder, "--limit", `${commits}`, "--json"];
    const { seconds, memory, output } = await run(process.execPath, words, {
      STILLOPEN_PASSPHRASE: PASSPHRASE,
    });
    const tables = JSON.parse(output).commits.map((each: { tables: object }) =>
      JSON.stringify(each.tables),
    );
    const expected = (at: number): string =>
      JSON.stringify({ records: { inserted: at % 2, updated: 1 - (at % 2), deleted: 0 } });
    check(
      tables.length === commits &&
        tables.every((each: string, at: number) => each === expected(at)),
      "log counted other rows",
    );
    return { seconds, memory };
  });

  const driver = local(folder);
  const read = driver.objects.read.bind(driver.objects);
  let bytes = 0;
  driver.objects.read = async (name, options) => {
    const found = await read(name, options);
    if (!name.startsWith("archive/")) bytes += found?.length ?? 0;
    return found;
  };
  const started = performance.now();
  const repository = await openRepository(driver, { passphrase: PASSPHRASE });
  const [row] = await query(repository, `SELECT version FROM records WHERE key = ${last.key}`);
  check(row?.version === last.version, "query gave another row");
  return [
    {
      work: `\`log\` of ${commits.toLocaleString("en")} one-row commits`,
      ours: `${seconds(logged.seconds)}, ${mebibytes(logged.memory)}`,
      target: { text: `${LOG_SECONDS} s`, met: logged.seconds <= LOG_SECONDS },
    },
    {
      work: "One row by `query` after those: downloads besides the log",
      ours: `${mebibytes(bytes)}, ${seconds((performance.now() - started) / 1000)}`,
      target: { text: mebibytes(QUERY_BYTES), met: bytes <= QUERY_BYTES },
    },
  ];
};

/** Updates of random rows take turns with inserts, all after the one backup. */
async function makeHistory(
  bench: Bench,
): Promise<{ folder: string; commits: number; last: { key: number; version: number } }> {
  const [path, folder] = [join(bench.folder("database"), "app.db"), bench.folder("repository")];
  const db = openSqlite(path, 60_000);
  db.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;
    CREATE TABLE records (key INTEGER PRIMARY KEY, version INTEGER, value TEXT);
    CREATE INDEX by_version ON records (version)`);
  const insert = db.prepare("INSERT INTO records VALUES (?, ?, ?)");
  db.transaction(() => {
    for (const { key, value } of new Records(bench.records).all()) insert.run(key, 0, value);
  })();
  db.exec("PRAGMA journal_mode = WAL");

  await using repository = await openRepository(local(folder), { passphrase: PASSPHRASE });
  await using source = await sqlite(path);
  await using guard = await protect(source, repository, {
    incrementalEvery: false,
    drillEvery: false,
  });
  await guard.ready;
  const update = db.prepare("UPDATE records SET version = ? WHERE key = ?");
  const commits = bench.accounts;
  let last = { key: 0, version: 0 };
  for (let at = 0; at < commits; at++) {
    if (at % 2 === 1) insert.run(null, at, "a new record");
    else {
      last = { key: randomInt(bench.records), version: at + 1 };
      update.run(last.version, last.key);
    }
    if (at % 2000 === 0) await guard.sync();
  }
  await guard.sync();
  db.close();
  return { folder, commits, last };
}
