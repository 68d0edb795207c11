import { readdirSync, readFileSync, statSync } from "node:fs";
import { backup, list, openRepository, prune, restore, status, verify } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { bytesIn, filesIn } from "../../../tools/end-to-end/test/backup/scene.js";
import { journalOf } from "./journal.js";
import { failure, PLAIN, scene, until } from "./scene.js";
import { sqlOf } from "./transactions.js";

test("each commit has a position, and marks and times lead to them", async () => {
  const { app, source, guarding, restored, repository } = await scene();
  const guard = await guarding();
  const { position } = await guard.sync();
  const marked = app.commit(4);
  const mark = await source.mark("before the migration");
  expect(mark.position).toBe(position + 5);
  await until(() => Date.now() > mark.time);
  app.commit(2);
  await guard.close();
  for (const after of [0, 1, 3])
    expect(await restored({ position: position + after })).toEqual(app.record.slice(0, 3 + after));
  expect(await restored({ mark: "before the migration" })).toEqual(marked);
  expect(await restored({ at: new Date(mark.time) })).toEqual(marked);
  expect((await list(repository)).timelines).toMatchObject([{ kind: "sqlite", source: "app.db" }]);
  const tables = app.db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck();
  expect(tables.all()).toEqual(["journal", "items"]);
});

test.each([
  ["VACUUM", [], "DELETE FROM filler; VACUUM"],
  ["auto-vacuum", ["auto_vacuum = FULL"], "DELETE FROM filler"],
  ["incremental vacuum", ["auto_vacuum = 2"], "DELETE FROM filler; PRAGMA incremental_vacuum"],
])("a delete and %s restore right, at the smaller size", async (_, pragmas, shrink) => {
  const { app, file, path, repository, guarding, restored } = await scene([
    ...pragmas,
    "journal_mode = WAL",
  ]);
  app.db.exec("CREATE TABLE filler AS SELECT zeroblob(2e6)");
  const guard = await guarding();
  const large = { record: app.commit(), ...(await guard.sync()) };
  app.db.exec(shrink);
  app.commit(2);
  await guard.close();
  app.close();
  await restore(repository, await sqlite(path("new.db")));
  expect(statSync(path("new.db")).size).toBeLessThan(5e5);
  expect(readFileSync(path("new.db")).equals(readFileSync(file))).toBe(true);
  expect(journalOf(path("new.db"))).toEqual(app.record);
  expect(await restored({ position: large.position })).toEqual(large.record);
});

test("changes ship when the WAL is used again at the same size", async () => {
  const { app, file, path, repository, guarding, ranges } = await scene();
  app.db.exec("CREATE TABLE counter AS SELECT 100 AS value");
  const guard = await guarding();
  const [sizes, salts, positions] = [new Set(), new Set(), []];
  for (let round = 0; round < 4; round++) {
    expect(app.db.checkpoint("RESTART").busy).toBe(0);
    app.db.exec("UPDATE counter SET value = value + 1");
    sizes.add(statSync(`${file}-wal`).size);
    salts.add(readFileSync(`${file}-wal`).toString("hex", 16, 24));
    positions.push((await guard.sync()).position);
  }
  expect([sizes.size, salts.size, (await ranges()).length]).toEqual([1, 4, 1]);
  for (const [round, position] of positions.entries()) {
    await restore(repository, await sqlite(path(`${round}.db`)), { position });
    const db = new Database(path(`${round}.db`));
    expect(db.prepare("SELECT value FROM counter").pluck().get()).toBe(101 + round);
    db.close();
  }
});

test("a large commit is sealed in small blocks, and its neighbours stay restore points", async () => {
  const { app, path, repository, guarding, restored } = await scene();
  const guard = await guarding({ shipEvery: "1h" });
  const before = app.commit();
  app.db.exec("CREATE TABLE filler AS SELECT randomblob(2e6) AS bytes");
  app.commit();
  const { position } = await guard.sync();
  const vault = (await repository.require()).vault;
  const sizes = [];
  for (const { name } of [
    ...(await vault.objects.list("archive/")),
    ...(await vault.objects.list("pieces/")),
  ])
    for (const block of (await vault.blocks(name)).blocks) sizes.push(block.length);
  expect(sizes.length).toBeGreaterThan(7);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(2 ** 19);
  expect(await restored({ position: position - 2 })).toEqual(before);
  await restore(repository, await sqlite(path("new.db")));
  expect(journalOf(path("new.db"))).toEqual(app.record);
});

test("frames of a transaction that is open or rolled back are never shipped", async () => {
  const { app, file, guarding, restored } = await scene();
  const guard = await guarding();
  const committed = app.commit();
  const { position } = await guard.sync();
  app.db.pragma("cache_size = 10");
  app.db.exec("BEGIN; DELETE FROM journal; CREATE TABLE filler AS SELECT zeroblob(1e6)");
  expect(statSync(`${file}-wal`).size).toBeGreaterThan(5e5);
  expect(await guard.sync()).toEqual({ position });
  expect(await restored()).toEqual(committed);
  app.db.exec("ROLLBACK");
  app.commit();
  expect(await guard.sync()).toEqual({ position: position + 1 });
  expect(await restored()).toEqual(app.record);
});

test("an app's long reader holds up neither shipping nor a backup", async () => {
  const { app, file, source, repository, guarding, restored } = await scene();
  const guard = await guarding();
  const reader = new Database(file).exec("BEGIN; SELECT * FROM journal");
  app.commit(250);
  await backup(source, repository);
  app.commit(5);
  await guard.sync();
  reader.close();
  expect(await restored()).toEqual(app.record);
});

test("while the repository is away the spool grows and the WAL does not", async () => {
  const { app, file, path, source, guarding, restored, ranges } = await scene();
  let away = false;
  const driver = withFaults(local(path("repository")), () =>
    away ? { kind: "fail", error: "final" } : undefined,
  );
  const guard = await guarding({}, source, await openRepository(driver, PLAIN));
  app.db.exec("CREATE TABLE churn AS SELECT zeroblob(8e5) AS bytes");
  away = true;
  for (let burst = 0; burst < 40; burst++) {
    app.db.exec("UPDATE churn SET bytes = randomblob(8e5)");
    app.commit(10);
    await source.mark(`burst ${burst}`);
  }
  expect(bytesIn(`${file}-stillopen`)).toBeGreaterThan(30e6);
  expect(statSync(`${file}-wal`).size).toBeLessThan(15e6);
  await until(async () => !(await status(source)).healthy);
  away = false;
  await guard.close();
  expect(bytesIn(`${file}-stillopen`)).toBeLessThan(6e6);
  expect(await ranges()).toHaveLength(1);
  expect(await restored()).toEqual(app.record);
});

test("a backup whose upload stalls does not keep the WAL from being reset", async () => {
  const { app, file, source, repository, restored } = await scene();
  const before = [...app.record];
  await backup(source, repository, {
    mode: "snapshot",
    onProgress({ step }) {
      if (step !== "control-record") return;
      app.commit(5);
      expect(app.db.checkpoint("TRUNCATE").busy).toBe(0);
      expect(statSync(`${file}-wal`).size).toBe(0);
    },
  });
  expect(await restored()).toEqual(before);
});

test("a caller that stalls in a common point does not keep the writers out", async () => {
  const { app, source } = await scene();
  const session = await source.openSession("backup");
  const prepared = await session.prepare();
  app.db.exec(sqlOf(4));
  expect(await prepared.confirm()).toBe(false);
  await prepared.release();
  expect(await session.log.head()).toBe(prepared.state.point.position + 1);
  await session.close();
});

test("a time after an idle database's last commit needs a later one, or the position named", async () => {
  const { app, source, guarding, restored, ranges } = await scene();
  const guard = await guarding();
  const record = app.commit(2);
  const { position } = await guard.sync();
  const at = Date.now() + 1;
  await until(() => Date.now() > at);
  const hintFor = async (at) => (await failure(restored({ at }), "OUT_OF_RANGE")).hint;
  expect(await hintFor(at)).toMatch(new RegExp(`give --position ${position} in place.*idle`));
  expect(await hintFor(0)).toContain(`earliest point, give --position ${(await ranges())[0][0]} `);
  expect(await restored({ position })).toEqual(record);
  await source.mark("still idle");
  app.commit();
  await guard.close();
  expect(await restored({ at })).toEqual(record);
});

test("an encrypted repository shows no content, and is pruned like any other", async () => {
  const { app, file, path, source, guarding, restored } = await scene();
  // LZ4 leaves text readable, so only the encryption can hide it.
  const open = (name, options) =>
    openRepository(local(path(name)), { ...options, compressor: "lz4" });
  const plain = await open("plain", { encryption: false });
  const repository = await open("sealed", { passphrase: "a long phrase" });
  const guard = await guarding({}, source, repository);
  app.commit(2);
  await backup(source, repository);
  app.commit(2);
  await guard.close();
  expect((await prune(repository, { keepLast: 1 })).removed).toHaveLength(1);
  await verify(repository, { drill: true });
  expect(await restored({}, repository)).toEqual(app.record);
  await failure(restored({ position: 2 }, repository), "OUT_OF_RANGE");
  await backup(source, plain);
  const showsContent = (folder) =>
    filesIn(path(folder)).some((name) =>
      /SQLite format|journal/.test(readFileSync(path(folder, name), "latin1")),
    );
  expect([showsContent("plain"), showsContent("sealed")]).toEqual([true, false]);
  for (const name of ["", ...readdirSync(`${file}-stillopen`, { recursive: true })])
    expect(statSync(`${file}-stillopen/${name}`).mode & 0o077).toBe(0);
});
