import { backup, diff, history, log, openQuery, openRepository, query } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../../tools/end-to-end/harness/scratch.js";
import { failure, PLAIN } from "../scene.js";
import { all, followed, withSchema } from "./followed.js";
import { connect } from "./oracle.js";

const fill = (table, rows, values) =>
  `WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < ${rows}) INSERT INTO ${table} SELECT ${values} FROM s`;

test("log picks commits by table, size, time and number, and refuses a table that never was", async () => {
  const { source, repository, guard, commit } = await followed(
    withSchema("CREATE TABLE a (n); CREATE TABLE b (n)"),
  );
  const large = await commit(fill("a", 50, "i"));
  const small = [];
  for (let count = 0; count < 5; count++) small.push(await commit("INSERT INTO b VALUES (1)"));
  const { position: marked } = await source.mark("here");
  await guard.sync();
  const positions = async (options) =>
    (await log(repository, options)).commits.map(({ position }) => position);
  const { commits } = await log(repository);
  expect(commits.at(-1)).toMatchObject({ position: marked, mark: "here", tables: {} });
  expect(await positions({ limit: 2 })).toEqual([small[4], marked]);
  expect(await positions({ minRows: 2, limit: 1 })).toEqual([large]);
  expect(await positions({ tables: ["B"], limit: 3, position: small[3] })).toEqual(
    small.slice(1, 4),
  );
  const { time } = commits.find(({ position }) => position === small[2]);
  const where = (fits) => commits.filter((each) => fits(each.time)).map(({ position }) => position);
  expect(await positions({ since: time })).toEqual(where((each) => each >= time));
  expect(await positions({ until: time })).toEqual(where((each) => each <= time));
  await failure(log(repository, { tables: ["c"] }), "DATA_SET_NOT_FOUND");
  await failure(all(history(repository, "c", 1)), "DATA_SET_NOT_FOUND");
  await failure(diff(repository, large, { tables: ["c"] }), "DATA_SET_NOT_FOUND");
  await failure(diff(repository, marked + 1), "OUT_OF_RANGE");
});

test("with no log between two backups, log names the gap and diff compares them", async () => {
  const path = scratch();
  const run = (sql) => withSchema(sql)(path("app.db")).close();
  run(`CREATE TABLE t (id INTEGER PRIMARY KEY, v); ${fill("t", 2000, "i, i")}`);
  const source = closing(await sqlite(path("app.db")));
  const repository = await openRepository(local(path("repository")), PLAIN);
  const first = await backup(source, repository);
  run("UPDATE t SET v = 0 WHERE id = 1500");
  const second = await backup(source, repository, { incremental: true });
  const gap = { from: first.position + 1, to: second.position };
  expect(await log(repository)).toMatchObject({ commits: [], gaps: [gap] });
  await using found = await diff(repository, gap);
  expect(await all(found.changes())).toEqual([
    { table: "t", key: [1500], before: { id: 1500, v: 1500 }, after: { id: 1500, v: 0 } },
  ]);
});

test("a query binds, iterates, is cancelled and only reads, in the past and on the live file", async () => {
  const { source, repository, guard, commit, head, path } = await followed(
    withSchema(`CREATE TABLE t (id INTEGER PRIMARY KEY, v); ${fill("t", 300, "i, 'old'")}`),
  );
  const position = await head();
  await commit("UPDATE t SET v = 'new'");
  expect(
    await query(source, "SELECT DISTINCT v FROM t", { repository, position: position + 1 }),
  ).toEqual([{ v: "new" }]);
  await guard.sync();
  for (const [of, options, v] of [
    [repository, { position }, "old"],
    [source, {}, "new"],
  ]) {
    const cancel = new AbortController();
    await using view = await openQuery(of, { ...options, signal: cancel.signal });
    const above = await view.prepare(
      "SELECT a.id, b.id, a.v FROM t a JOIN t b USING (id) WHERE a.id > ?;",
    );
    const [outer, inner] = [above.iterate(0), above.iterate(298)];
    expect((await outer.next()).value).toEqual({ id: 1, "id:1": 1, v });
    expect([(await all(inner)).length, (await all(outer)).length]).toEqual([2, 299]);
    const values = { big: 2n ** 62n, bytes: Buffer.of(0, 1), text: "é", real: 0.5 };
    expect(
      await (await view.prepare("SELECT :big big, @bytes bytes, $text text, :real real")).get(
        values,
      ),
    ).toEqual(values);
    await failure(above.all(), "INVALID_ARGUMENT");
    await failure(view.prepare("SELECT nothing_here FROM t"), "INVALID_ARGUMENT");
    for (const sql of [
      "DELETE FROM t",
      "WITH c AS (SELECT 1) DELETE FROM t",
      "WITH c AS (SELECT 1) DELETE FROM t RETURNING id",
      "SELECT 1; DELETE FROM t",
      `VACUUM INTO '${path("out.db")}'`,
      "PRAGMA user_version = 3",
    ])
      await failure(
        view.prepare(sql).then((each) => each.all()),
        "READ_ONLY",
      );
    const endless = await view.prepare(
      "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i FROM s) SELECT count(*) FROM s",
    );
    const running = failure(endless.get(), "ABORTED");
    cancel.abort();
    await running;
  }
});

test.each(["UTF-8", "UTF-16le"])("a query keeps NULs and empty blobs, in %s", async (encoding) => {
  const { source, repository } = await followed((file) => {
    const db = connect(file);
    db.exec(`PRAGMA encoding = '${encoding}'; PRAGMA journal_mode = WAL;
      CREATE TABLE t (k TEXT PRIMARY KEY, v);
      INSERT INTO t VALUES ('a', x''), ('a' || char(0) || 'é', '"' || char(0)), ('b', 1.5)`);
    return db;
  });
  const rows = [
    { k: "b", v: 1.5 },
    { k: "a\0é", v: '"\0' },
    { k: "a", v: Buffer.alloc(0) },
  ];
  for (const of of [source, repository]) {
    await using view = await openQuery(of);
    const run = async (sql, ...values) => (await view.prepare(sql)).all(...values);
    expect(await run("SELECT * FROM t ORDER BY k DESC; -- last first")).toEqual(rows);
    expect(await view.get("t", "a\0é")).toEqual(rows[1]);
    expect(
      await run("SELECT k FROM t WHERE v IN (?2, ?) OR k = ?1 ORDER BY 1", "b", '"\0', rows[2].v),
    ).toEqual(rows.toReversed().map(({ k }) => ({ k })));
    expect(await run("SELECT :a a, json('[1]') b, '?' c", { a: "\0" })).toEqual([
      { a: "\0", b: "[1]", c: "?" },
    ]);
    const mixed = await run("SELECT iif(random() > 0, 'x', 1) AS v FROM t, t u, t v, t w");
    expect(mixed.filter(({ v }) => v !== "x" && v !== 1)).toEqual([]);
  }
});

test("one row, and one commit's rows, cost a small part of the backup", async () => {
  const { path, guard, commit } = await followed(
    withSchema(
      `CREATE TABLE t (id INTEGER PRIMARY KEY, v); ${fill("t", 16_000, "i, randomblob(900)")}`,
    ),
  );
  // Patches on pages all over the file, none of which the row needs.
  await commit("UPDATE t SET v = 1 WHERE id % 100 = 0");
  const position = await commit("UPDATE t SET v = 2 WHERE id = 8000");
  await guard.sync();
  const driver = local(path("repository"));
  const read = driver.objects.read.bind(driver.objects);
  let bytes = 0;
  driver.objects.read = async (name, options) => {
    const found = await read(name, options);
    if (name.startsWith("copies/")) bytes += found?.length ?? 0;
    return found;
  };
  const repository = await openRepository(driver, PLAIN);
  expect(await query(repository, "SELECT v FROM t WHERE id = 8000")).toEqual([{ v: 2 }]);
  expect((await log(repository, { limit: 1 })).commits).toMatchObject([
    { position, tables: { t: { updated: 1 } } },
  ]);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(2 * 2 ** 20);
});
