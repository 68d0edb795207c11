// An app that commits until it is killed, and appends each acknowledged token to its record.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";
import { sqlOf } from "./transactions.js";

const input = JSON.parse(process.argv[2]);
const { file, alsoTo, record, first, count, checkpoints, repository, pauseMs = 25 } = input;
const open = (path) => new Database(path, { timeout: 60_000 }).exec("PRAGMA synchronous = OFF");
const [db, other] = [open(file), alsoTo && open(alsoTo)];
if (input.pragma) db.pragma(input.pragma);

let guard;
if (repository) {
  const { openRepository, protect } = await import("@stillopen/backup");
  const { local } = await import("@stillopen/driver-local");
  const { sqlite } = await import("@stillopen/sqlite");
  const opened = await openRepository(local(repository), { encryption: false });
  guard = await protect(await sqlite(file), opened, { shipEvery: 100 });
  await guard.ready;
}
process.send("ready");

for (let token = first; token < first + (count ?? Number.POSITIVE_INFINITY); token++) {
  db.exec(sqlOf(token));
  other?.exec(sqlOf(token));
  appendFileSync(record, `${token}\n`);
  if (checkpoints && token % 3 === 0) db.pragma(`wal_checkpoint(${checkpoints})`);
  if (pauseMs > 0) await setTimeout(pauseMs);
}
await guard?.close();
db.close();
process.disconnect();
