// Freezes what this build writes: `pnpm freeze VERSION`. Once a version is released, its folder stays.
import { rejects } from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Database } from "../../harness/database.js";
import { frozenPath, PASSPHRASE, PLAIN, textOf } from "./record.js";
import { SQL, STEPS } from "./steps.js";

// Logs and leases name their host, and some read its name as they load.
os.hostname = () => "frozen";
syncBuiltinESMExports();
const { backup, openRepository, protect, prune, restore } = await import("@stillopen/backup");
const { memory, withFaults } = await import("@stillopen/driver-kit");
const { local } = await import("@stillopen/driver-local");
const { objectDriver } = await import("@stillopen/objects");
const { sqlite } = await import("@stillopen/sqlite");
const { openStore } = await import("@stillopen/store");

const version = Number(process.argv[2]);
if (!Number.isInteger(version)) throw new Error("Give the format version to freeze.");
const work = mkdtempSync(join(os.tmpdir(), "stillopen-"));
const bucket = (name) =>
  objectDriver(local(join(work, name)).objects, { location: `frozen://${name}` });

function freeze(name, record) {
  // These tell of the system that has the store open, and are made anew.
  const filter = (path) => !/lock\.mdb$|pid-namespace|-stillopen\/log\/(turn|leases)/.test(path);
  cpSync(join(work, name), frozenPath(version, name), { recursive: true, filter });
  const lines = record.map((line) => `${JSON.stringify(line)}\n`);
  writeFileSync(frozenPath(version, `${name}.jsonl`), lines.join(""));
}

/** Commits steps, and returns their record. Only the positions in it come from the store. */
async function commit(store, from, to) {
  const record = [];
  for (const { create, set, load, drop, mark, changes } of STEPS.slice(from, to)) {
    const dataSet = (create ?? set) && (await store.dataSet(create ?? set));
    if (drop) await store.dropDataSet(drop);
    if (mark) await store.mark(mark);
    if (load)
      await store.loadUnlogged(
        load,
        changes.map(([key, value]) => ({ key, value })),
      );
    const { position } = await store.transaction((tx) => {
      for (const [key, value] of set ? changes : []) {
        if (value === undefined) tx.delete(dataSet, key);
        else tx.put(dataSet, key, value);
      }
    });
    const texts = changes?.map((change) => change.map(textOf));
    record.push({ position, mark, drop, set: create ?? set ?? load, changes: texts });
  }
  return record;
}

/** As a kill leaves it: the last commits are only in the logs of two updaters. */
async function freezeStore(name, driver, options) {
  const first = await openStore(driver, options);
  const record = await commit(first, 0, 10);
  await first.close();
  const updaters = [await openStore(driver, options), await openStore(driver, options)];
  for (let step = 10; step < STEPS.length; step++)
    record.push(...(await commit(updaters[step % 2], step, step + 1)));
  freeze(name, record);
  for (const updater of updaters) await updater.close();
}

/** A full backup, an increment, shipped log with a mark, and then a second timeline. */
async function freezeRepository(name, options) {
  const repository = await openRepository(bucket(name), options);
  const store = await openStore(memory(), PLAIN);
  const record = await commit(store, 0, 6);
  await backup(store, repository);
  record.push(...(await commit(store, 6, 10)));
  await backup(store, repository, { incremental: true });
  const guard = await protect(store, repository, { drillEvery: false });
  await guard.ready;
  record.push(...(await commit(store, 10, 13)));
  await guard.close();
  await store.close();

  const place = memory();
  await restore(repository, place, PLAIN);
  const restored = await openStore(place, PLAIN);
  record.push(...(await commit(restored, 13)));
  await backup(restored, repository);
  await restored.close();
  freeze(name, record);
}

/** Runs statements, and returns their record. */
async function markEach(app, source, statements) {
  const record = [];
  for (const sql of statements) {
    const rows = app.exec(sql).prepare("select * from notes").all();
    const mark = `mark ${record.length + 1}`;
    record.push({ position: (await source.mark(mark)).position, mark, rows });
  }
  return record;
}

async function freezeDatabaseRepository(name) {
  const repository = await openRepository(bucket(name), PLAIN);
  const app = new Database(join(work, "app.db"));
  app.exec(`pragma page_size = 512; pragma journal_mode = WAL; ${SQL[0]}`);
  const source = await sqlite(join(work, "app.db"));
  await backup(source, repository);
  app.exec(SQL[1]);
  await backup(source, repository, { incremental: true });
  const guard = await protect(source, repository, { drillEvery: false });
  await guard.ready;
  const record = await markEach(app, source, SQL.slice(2));
  await guard.close();
  await source.close();
  app.close();
  freeze(name, record);
}

/**
 * A store that was restored, protected and held, and whose last backup failed; its repository, which
 * was pruned; and the copy of its data that was made under the hold.
 */
async function freezeUsed() {
  let failing = false;
  const faulty = withFaults(bucket("used-repository"), ({ method, name }) =>
    failing && method === "create" && name.endsWith("contents")
      ? { kind: "fail", error: "final" }
      : undefined,
  );
  const repository = await openRepository(faulty, PLAIN);
  const original = await openStore(memory(), PLAIN);
  const record = await commit(original, 0, 2);
  await backup(original, repository);
  await original.close();

  await restore(repository, bucket("used-store"), PLAIN);
  const store = await openStore(bucket("used-store"), PLAIN);
  const guard = await protect(store, repository, { drillEvery: false });
  await guard.ready;
  record.push(...(await commit(store, 2, 9)));
  await guard.close();
  await backup(store, repository);
  // Log is retired only once it is some seconds old.
  await setTimeout(5000);
  const filter = (path) => !path.endsWith("log");
  const copy = () =>
    cpSync(join(work, "used-store"), join(work, "held-copy"), { recursive: true, filter });
  await store.hold(copy, { copyAt: "nightly" });
  await prune(repository, { keepLast: 1 });
  record.push(...(await commit(store, 9)));
  failing = true;
  await rejects(backup(store, repository), { code: "STORAGE_FAILED" });
  await store.close();
  record.at(-1).time = Date.now();
  for (const name of ["used-store", "used-repository", "held-copy"]) freeze(name, record);
}

/** A database whose last commits are only in its state folder's spool, and its repository. */
async function freezeDatabase(name) {
  const repository = await openRepository(bucket(`${name}/repository`), PLAIN);
  mkdirSync(join(work, name));
  const app = new Database(join(work, name, "app.db"));
  app.exec(`pragma page_size = 512; pragma journal_mode = WAL; ${SQL[0]}`);
  const source = await sqlite(join(work, name, "app.db"));
  await backup(source, repository);
  const record = await markEach(app, source, SQL.slice(1));
  await source.close();
  app.close();
  freeze(name, record);
}

rmSync(frozenPath(version), { recursive: true, force: true });
mkdirSync(frozenPath(version));
await freezeStore("disk-store", local(join(work, "disk-store")), {});
for (const [suffix, options] of [
  ["", PLAIN],
  ["-encrypted", { passphrase: PASSPHRASE }],
]) {
  await freezeStore(`bucket-store${suffix}`, bucket(`bucket-store${suffix}`), options);
  await freezeRepository(`repository${suffix}`, options);
}
await freezeDatabaseRepository("sqlite-repository");
await freezeUsed();
await freezeDatabase("sqlite-database");
rmSync(work, { recursive: true });
