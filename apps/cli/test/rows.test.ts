import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { activityOf } from "../modules/output/activity.js";
import { scratch, until } from "./command-line.js";
import { storesIn } from "./stores.js";

const TABLE = 'x"; DROP TABLE t; --\u001b[2J';
const NAME = `"${TABLE.replace('"', '""')}"`;

test("a database's rows come as JSON with their types, as tables and as SQL, and stay text", async () => {
  const { ok, json, run, start, path } = scratch();
  const app = new Database(path("app.db"));
  onTestFinished(() => app.close());
  app.exec(
    `PRAGMA journal_mode = WAL; CREATE TABLE ${NAME} (id INTEGER, part BLOB, types, PRIMARY KEY (id, part))`,
  );
  const guard = start("protect sqlite:app.db r --no-encryption");
  await until(() => guard.seen.stderr).toMatch(/"ready"/);
  app.exec(`INSERT INTO ${NAME} VALUES (9007199254740993, x'00ff', 'it''s' || char(27, 10))`);
  const { commits } = await json("log sqlite:app.db --min-rows 1");
  expect(commits).toEqual([
    {
      position: expect.any(Number),
      time: expect.stringMatching(/Z$/),
      tables: { [TABLE]: { inserted: 1, updated: 0, deleted: 0 } },
    },
  ]);
  const [{ position }] = commits;
  guard.child.kill("SIGTERM");
  await guard.done;

  const [row, types] = [
    { id: "9007199254740993", part: "AP8=", types: "it's\u001b\n" },
    { id: "bigint", part: "bytes" },
  ];
  expect((await json(`diff r ${position}`)).changes).toEqual([
    {
      table: TABLE,
      key: [row.id, row.part],
      before: null,
      after: row,
      types: { key: { 0: "bigint", 1: "bytes" }, after: types },
    },
  ]);
  expect(await json(["query", "r", `SELECT * FROM ${NAME}`])).toMatchObject({
    position,
    rows: [row],
    types: { rows: { 0: types } },
  });
  const key = "[9007199254740993, x'00ff']";
  expect(await json(["get", "sqlite:app.db", TABLE, key])).toMatchObject({ value: row });
  expect(await json(["get", "r", TABLE, key, "--position", `${position - 1}`])).toMatchObject({
    code: 1,
    error: { code: "RECORD_NOT_FOUND" },
  });
  expect((await json(["history", "r", TABLE, key])).changes).toMatchObject([
    { position, action: "put", after: row },
  ]);
  for (const line of ["log r", `diff r ${position}`])
    expect(await ok(line)).toMatch(/^[ -~\n]*DROP TABLE t[ -~\n]*$/);
  expect(await run(["query", "r", "DELETE FROM t"])).toMatchObject({ code: 1, stdout: "" });

  app.exec(await ok(`diff r ${position} --sql --reverse`));
  expect(app.prepare(`SELECT count(*) FROM ${NAME}`).pluck().get()).toBe(0);
  expect(await json(`undo sqlite:app.db ${position}`)).toMatchObject({
    code: 1,
    error: {
      code: "CONFLICT",
      details: { conflicts: [{ key: [row.id, row.part], reason: "changed" }] },
    },
  });
});

test("log and diff serve a store, from its own log and from a repository", async () => {
  const { ok, json, path } = scratch();
  const { put, backUp } = storesIn(path);
  await put("s", { alice: 1, bob: 2 });
  await backUp("s");
  const first = await put("s", { alice: 5, bob: undefined, carol: null });
  const last = await put("s", { alice: 1, dave: new Date(0) });
  await backUp("s");
  for (const location of ["s", "r"]) {
    const { commits } = await json(`log ${location} --min-rows 3 --table accounts`);
    expect(commits).toMatchObject([
      { position: first, tables: { accounts: { inserted: 1, updated: 1, deleted: 1 } } },
    ]);
    expect((await json(`diff ${location} ${first}..${last}`)).changes).toEqual([
      { table: "accounts", key: "bob", before: 2, after: null },
      { table: "accounts", key: "carol", before: null, after: null, action: "insert" },
      {
        table: "accounts",
        key: "dave",
        before: null,
        after: new Date(0).toISOString(),
        types: { after: "date" },
      },
    ]);
  }
  expect(await ok(`diff s ${first}`)).toMatch(
    /accounts\n.*Key +Value\n +< +"alice" +1\n +> +"alice" +5\n +- +"bob" +2\n/,
  );
  expect((await json(`diff r ${first} --sql`)).error.code).toBe("UNSUPPORTED");
});

test("a mass delete is the one full column of the chart", () => {
  const commitAt = (second, inserted, deleted) => ({
    time: second * 1000,
    tables: { t: { inserted, updated: 0, deleted } },
  });
  const commits = Array.from({ length: 56 }, (_, second) =>
    commitAt(second, 2, second === 40 ? 813 : 0),
  );
  const [inserted, , deleted] = activityOf(commits).map((line) => line.slice(12));
  expect([inserted, deleted]).toEqual([
    `${"▁".repeat(56)} 112`,
    `${" ".repeat(40)}█${" ".repeat(15)} 813`,
  ]);
});

test("log says so when its default limit has left commits out", async () => {
  const { ok, path } = scratch();
  await using store = await openStore(local(path("s")));
  const accounts = await store.dataSet("accounts");
  await Promise.all(Array.from({ length: 101 }, (_, key) => accounts.put(key, key)));
  expect(await ok("log s")).toMatch(/newest 100 .* --limit/);
  expect(await ok("log s --limit 200")).not.toMatch(/newest/);
});
