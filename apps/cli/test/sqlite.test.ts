import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { scratch, until } from "./command-line.js";

function open(path) {
  const database = new Database(path);
  onTestFinished(() => void database.close());
  return database;
}

test("a SQLite database is backed up, protected, marked, restored and detached", async () => {
  const { ok, json, start, path } = scratch();
  const rowsOf = (name) => open(path(name)).prepare("select n from t").pluck().all();
  const app = open(path("app.db"));
  app.exec("create table t (n); insert into t values (1)");
  expect((await json("backup app.db r --no-encryption")).error.hint).toContain("sqlite:app.db");
  expect(await ok("backup sqlite:app.db r --no-encryption")).toMatch(
    /2 pages.*Nothing is kept.*protect/s,
  );
  expect((await json("protect sqlite:app.db r")).error.hint).toMatch(/--enable-wal/);

  const guard = start("protect sqlite:app.db r --enable-wal");
  await until(() => guard.seen.stderr).toMatch(/"ready"/);
  app.exec("insert into t values (2)");
  await ok("mark sqlite:app.db m");
  app.exec("insert into t values (3)");
  expect(await json("status sqlite:app.db")).toMatchObject({ code: 0, healthy: true });
  guard.child.kill("SIGTERM");
  expect(await guard.done).toMatchObject({ code: 0 });

  await ok("restore r sqlite:marked.db --mark m");
  await ok("restore r sqlite:latest.db");
  expect([rowsOf("marked.db"), rowsOf("latest.db")]).toEqual([
    [1, 2],
    [1, 2, 3],
  ]);
  expect(await json("detach sqlite:app.db r")).toMatchObject({ code: 0, remaining: [] });
});

test("protect waits for the app to create its database", async () => {
  const { ok, start, path } = scratch();
  const guard = start("protect sqlite:app.db r --wait --enable-wal --no-encryption");
  await until(() => guard.seen.stderr).toMatch(/"waiting"/);
  open(path("app.db")).exec("create table t as select 1 as n");
  await until(() => guard.seen.stderr).toMatch(/"ready"/);
  guard.child.kill("SIGTERM");
  expect(await guard.done).toMatchObject({ code: 0 });
  await ok("restore r sqlite:new.db --if-absent");
  expect(open(path("new.db")).prepare("select n from t").pluck().all()).toEqual([1]);
});

test.each(["import @ d", "export @ d", "hold @ -- true", "recover @"])(
  "%s makes no sense for pages",
  async (line) => {
    const { run, names } = scratch();
    const { code, stderr } = await run(line.replace("@", "sqlite:app.db"));
    expect([code, stderr, names()]).toEqual([2, expect.stringMatching(/as pages/), []]);
  },
);
