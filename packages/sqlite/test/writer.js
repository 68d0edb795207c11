// An app that commits until it is killed, and appends each acknowledged token to its record.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { sqlOf } from "./transactions.js";

const input = JSON.parse(process.argv[2]);
const { file, alsoTo, record, first, count, checkpoints, repository, pauseMs = 25 } = input;
// An impatient one has no busy timeout, and reads before it writes. Any lock in its way ends it.
const { impatient, reopens, pragma = "wal_autocheckpoint = 1000" } = input;
const open = (path) =>
  new Database(path, { timeout: impatient ? 0 : 60_000 }).exec(
    `PRAGMA synchronous = OFF; PRAGMA ${pragma}`,
  );
let db = open(file);
const other = alsoTo && open(alsoTo);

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
  db.exec(sqlOf(token, impatient));
  other?.exec(sqlOf(token, impatient));
  appendFileSync(record, `${token}\n`);
  if (checkpoints && token % 3 === 0) db.pragma(`wal_checkpoint(${checkpoints})`);
  if (reopens) db.close();
  if (pauseMs > 0) await setTimeout(pauseMs);
  if (reopens) db = open(file);
}
await guard?.close();
db.close();
process.disconnect();
