import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { diff, log, undo } from "@stillopen/backup";
import { expect, onTestFinished, test } from "vitest";
import { failure } from "../scene.js";
import { all, followed, withSchema } from "./followed.js";
import { connect, contentsOf, exactly, select } from "./oracle.js";

const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT UNIQUE ON CONFLICT REPLACE);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer REFERENCES customers ON DELETE CASCADE, total REAL);
  CREATE TABLE items (sku TEXT PRIMARY KEY, "order" REFERENCES orders ON DELETE CASCADE);
  INSERT INTO customers VALUES (1, 'a@x'), (2, 'b@x'), (3, 'c@x');
  INSERT INTO orders VALUES (1, 1, 9.5), (2, 1, 20), (3, 2, 30);
  INSERT INTO items VALUES ('pen', 1), ('ink', 2);`;

const rowsOf = (db, table) => select(db, `SELECT * FROM ${table} ORDER BY 1`).map(Object.values);

test("each kind of later work that is in the way is named, and nothing changes", async () => {
  const { db, source, live, commit, head } = await followed(withSchema(SHOP));
  async function refusal(bad, later) {
    const position = await commit(bad);
    const after = await commit(later);
    const contents = exactly(contentsOf(db));
    // An undo that wanted the write lock would fail to get it.
    db.exec("BEGIN IMMEDIATE");
    const { code, details, hint } = await failure(undo(source, position, live), "CONFLICT");
    db.exec("ROLLBACK");
    expect([code, await head(), exactly(contentsOf(db))]).toEqual(["CONFLICT", after, contents]);
    expect(hint).toContain("--beside");
    // Both together can always be undone.
    await undo(source, { from: position, to: after }, live);
    return details.conflicts;
  }
  const original = exactly(contentsOf(db));
  expect(
    await refusal("UPDATE orders SET total = 0", "UPDATE orders SET total = 1 WHERE id = 2"),
  ).toEqual([{ table: "orders", key: [2], reason: "changed" }]);
  expect(
    await refusal(
      "DELETE FROM customers WHERE id = 3",
      "INSERT INTO customers (email) VALUES ('d@x')",
    ),
  ).toEqual([{ table: "customers", key: [3], reason: "key-taken" }]);
  expect(
    await refusal("DELETE FROM customers WHERE id = 3", "INSERT INTO customers VALUES (9, 'c@x')"),
  ).toEqual([{ table: "customers", key: [3], reason: "unique" }]);
  expect(
    await refusal("DELETE FROM orders WHERE id = 3", "DELETE FROM customers WHERE id = 2"),
  ).toEqual([{ table: "orders", key: [3], reason: "foreign-key" }]);
  expect(
    await refusal(
      "INSERT INTO customers VALUES (4, 'd@x')",
      "INSERT INTO orders VALUES (4, '4', 1)",
    ),
  ).toEqual([{ table: "customers", key: [4], reason: "foreign-key" }]);
  expect(await refusal("DELETE FROM items", "ALTER TABLE items ADD COLUMN note")).toEqual([
    { table: "items", reason: "schema" },
  ]);
  expect(await refusal("CREATE TABLE extra (a)", "INSERT INTO extra VALUES (1)")).toEqual([
    { table: "extra", reason: "later-rows" },
  ]);
  await commit("CREATE UNIQUE INDEX one_total ON orders (total)");
  expect(await refusal("DROP INDEX one_total", "UPDATE orders SET total = 1")).toEqual([
    { table: "one_total", reason: "unique" },
  ]);
  await commit("DROP INDEX one_total");
  expect(exactly(contentsOf(db))).toEqual(original);
});

test("a row that was changed and changed back is in the way, and a key that is free again is not", async () => {
  const { db, source, live, commit, guard } = await followed(
    withSchema(`${SHOP} CREATE TABLE tags (name TEXT PRIMARY KEY, n) WITHOUT ROWID;
      INSERT INTO tags VALUES ('a', 1), ('a' || char(0) || 'b', 1)`),
  );
  const bad = await commit("UPDATE orders SET total = 0; UPDATE tags SET n = 0; DELETE FROM items");
  await commit("UPDATE orders SET total = 5 WHERE id = 2; INSERT INTO items VALUES ('pen', 3)");
  await commit("DELETE FROM tags WHERE name > 'a'");
  await guard.sync();
  await commit("UPDATE orders SET total = 0; DELETE FROM items");
  await commit("INSERT INTO tags VALUES ('a' || char(0) || 'b', 0)");
  expect((await failure(undo(source, bad, live), "CONFLICT")).details.conflicts).toEqual([
    { table: "orders", key: [2], reason: "changed" },
    { table: "tags", key: ["a\0b"], reason: "changed" },
  ]);
  await undo(source, bad, { ...live, beside: true });
  expect(rowsOf(db, "orders").map((row) => row.at(-1))).toEqual([9.5, 0, 30]);
  expect(rowsOf(db, "items").length).toBe(2);
  expect(select(db, "SELECT hex(name) AS name, n FROM tags")).toEqual([
    { name: "61", n: 1 },
    { name: "610062", n: 0 },
  ]);
  expect(select(db, `SELECT hex(name) AS name, n FROM tags_before_${bad}`)).toEqual([
    { name: "610062", n: 1 },
  ]);
});

test("a dry run finds every kind of unique value and foreign key while the app holds the write lock", async () => {
  const { db, source, live, commit } = await followed((file) => {
    const app = connect(file);
    app.function("is_fine", { deterministic: true }, (_) => 1);
    app.exec(`PRAGMA journal_mode = WAL;
      CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name CHECK (is_fine(name)), mail, desk,
        boss REFERENCES people, badge, code AS (badge * 2) UNIQUE);
      CREATE UNIQUE INDEX by_mail ON people (lower(mail));
      CREATE TABLE seats (room, place, holder, PRIMARY KEY (room, place)) WITHOUT ROWID;
      CREATE UNIQUE INDEX one_each ON seats (holder COLLATE NOCASE) WHERE room > 0;
      CREATE TABLE teams (name TEXT COLLATE NOCASE PRIMARY KEY, parent REFERENCES teams);
      INSERT INTO people (name, mail, badge) VALUES ('a', 'a@x', 1), ('b', 'b@x', 2), ('c', 'c@x', 3);
      INSERT INTO seats VALUES (1, 1, 'a'), (1, 2, 'b');
      INSERT INTO teams VALUES ('top', NULL), ('gone', NULL), ('one', 'TOP'), ('two', 'gone')`);
    return app;
  });
  const bad =
    await commit(`DELETE FROM people; DELETE FROM seats; DELETE FROM teams WHERE parent NOT NULL;
    INSERT INTO teams VALUES ('busy', NULL), ('idle', NULL)`);
  await commit(`INSERT INTO people (mail, badge) VALUES ('A@X', 7), ('z@x', 2);
    INSERT INTO seats VALUES (2, 1, 'A'), (0, 1, 'b');
    DELETE FROM teams WHERE name = 'gone'; INSERT INTO teams VALUES ('three', 'BUSY')`);
  db.exec("BEGIN IMMEDIATE");
  const planned = await undo(source, bad, { ...live, beside: true, dryRun: true });
  db.exec("ROLLBACK");
  expect(planned.conflicts.map((each) => Object.values(each).join(" ")).sort()).toEqual([
    "people 1 unique",
    "people 2 unique",
    "seats 1,1 unique",
    "teams busy foreign-key",
    "teams two foreign-key",
  ]);
  const done = await undo(source, bad, { ...live, beside: true });
  expect({ ...done, position: undefined }).toEqual(planned);
});

test("what is committed between an undo's rehearsal and its transaction is in the way too", async () => {
  const { db, source, live, commit } = await followed(withSchema(SHOP));
  const bad = await commit("UPDATE orders SET total = 0; DELETE FROM customers WHERE id = 3");
  db.exec(`BEGIN IMMEDIATE; UPDATE orders SET total = 1 WHERE id = 2;
    INSERT INTO customers VALUES (9, 'c@x')`);
  const onChild = async ({ process: child }) => {
    await once(child, "spawn");
    const { send } = child;
    child.send = (call, ...rest) => {
      if (call.method === "commit") db.exec("COMMIT");
      return send.call(child, call, ...rest);
    };
  };
  subscribe("child_process", onChild);
  onTestFinished(() => void unsubscribe("child_process", onChild));
  expect((await failure(undo(source, bad, live), "CONFLICT")).details.conflicts).toEqual([
    { table: "customers", key: [3], reason: "unique" },
    { table: "orders", key: [2], reason: "changed" },
  ]);
});

test("a second undo says that there was a first, and puts nothing beside", async () => {
  const { source, live, commit, head } = await followed(withSchema(SHOP));
  const bad = await commit(
    "DELETE FROM items; UPDATE orders SET total = 0; INSERT INTO customers VALUES (4, 'd@x')",
  );
  const { position } = await undo(source, bad, live);
  const { message } = await failure(undo(source, bad, { ...live, beside: true }), "CONFLICT");
  expect([message, await head()]).toEqual([expect.stringContaining("undone already"), position]);
});

test("with beside, rows whose keys are taken go to a table of their own, with their children", async () => {
  const { db, source, live, commit, head } = await followed(withSchema(SHOP));
  const bad = await commit("DELETE FROM orders");
  // These take the key of one order, and the rowid of one item.
  const later = await commit(
    "INSERT INTO orders VALUES (NULL, 3, 77); INSERT INTO items VALUES ('cap', 1)",
  );
  db.exec("BEGIN IMMEDIATE");
  const planned = await undo(source, bad, { ...live, beside: true, dryRun: true });
  db.exec("ROLLBACK");
  expect([planned.position, await head()]).toEqual([undefined, later]);

  const done = await undo(source, bad, { ...live, beside: true });
  expect(done).toEqual({ ...planned, position: later + 1 });
  expect(done.beside.map(({ name }) => name)).toEqual([
    `orders_before_${bad}`,
    `items_before_${bad}`,
  ]);
  expect(
    ["orders", "items", ...done.beside.map(({ name }) => name)].map((table) => rowsOf(db, table)),
  ).toEqual([
    [
      [1, 3, 77],
      [2, 1, 20],
      [3, 2, 30],
    ],
    [
      ["cap", 1],
      ["ink", 2],
    ],
    [[1, 1, 9.5]],
    [["pen", 1]],
  ]);
});

test("dropped tables come back with their indexes, triggers, counters and text, to the byte", async () => {
  const { db, source, repository, live, commit } = await followed(
    withSchema(`
      CREATE TABLE kept (n);
      CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, v, "__proto__" CHECK (1));
      CREATE UNIQUE INDEX by_v ON t (v) -- a comment
      ;
      CREATE TRIGGER counted AFTER INSERT ON t BEGIN INSERT INTO kept VALUES (CASE WHEN 1 THEN new.id END); END;
      CREATE VIRTUAL TABLE notes USING fts5(body);
      INSERT INTO notes VALUES ('red kite');
      INSERT INTO t (v) VALUES (CAST(x'ff00fe' AS TEXT)), ('a' || char(0) || 'b'), (x''), (''), (2.0), (-9223372036854775808), (zeroblob(70000)), (0);
      DELETE FROM t WHERE v = 0;`),
  );
  const original = exactly(contentsOf(db));
  const bad = await commit("DROP TABLE t; DROP TABLE notes");
  const [{ schema }] = (await log(source, live)).commits.slice(-1);
  expect(schema.map(({ action, name }) => `${action} ${name}`)).toEqual([
    "drop t",
    "drop by_v",
    "drop counted",
    "drop notes",
  ]);
  await undo(source, bad, { repository });
  const { schema: definitions, tables } = exactly(contentsOf(db));
  expect(tables).toEqual(original.tables);
  expect(definitions.map(({ sql }) => sql)).toEqual(
    original.schema.map(({ sql }) => sql.replace(/ --.*/s, "")),
  );
  expect(select(db, "SELECT seq FROM sqlite_sequence")).toEqual([{ seq: 8 }]);
  expect(select(db, "SELECT body FROM notes('kite')")).toEqual([{ body: "red kite" }]);
});

test("full-text indexes stay right: kept by triggers, by the app, or for one table alone", async () => {
  const { db, source, live, commit } = await followed(
    withSchema(`
      CREATE TABLE docs (id INTEGER PRIMARY KEY, body);
      CREATE VIRTUAL TABLE bare USING fts5(body, content = '');
      CREATE VIRTUAL TABLE own USING fts5(body);
      CREATE VIRTUAL TABLE by_app USING fts5(body, content = docs, content_rowid = id);
      CREATE VIRTUAL TABLE places USING rtree(id, low, high);
      CREATE TRIGGER added AFTER INSERT ON docs BEGIN
        INSERT INTO bare (rowid, body) VALUES (new.id, 'un' || new.body); INSERT INTO own (rowid, body) VALUES (new.id, new.body); END;
      CREATE TRIGGER removed AFTER DELETE ON docs BEGIN
        INSERT INTO bare (bare, rowid, body) VALUES ('delete', old.id, 'un' || old.body); DELETE FROM own WHERE rowid = old.id; END;
      INSERT INTO docs VALUES (1, 'tied'), (2, 'done');
      INSERT INTO by_app (by_app) VALUES ('rebuild');`),
  );
  const found = () =>
    ["bare('untied')", "own('tied')", "by_app('tied')"].map((table) =>
      select(db, `SELECT rowid FROM ${table}`).map(Object.values).join(),
    );
  for (const [id, tables] of [
    [7, undefined],
    [8, ["DOCS"]],
  ]) {
    const bad = await commit(
      "INSERT INTO by_app (by_app, rowid, body) VALUES ('delete', 1, 'tied'); DELETE FROM docs WHERE id = 1",
    );
    await commit(
      `INSERT INTO docs VALUES (${id}, 'later'); INSERT INTO by_app (rowid, body) VALUES (${id}, 'later')`,
    );
    expect(found()).toEqual(["", "", ""]);
    await undo(source, bad, { ...live, tables });
    expect(found()).toEqual(["1", "1", "1"]);
    expect(select(db, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  }
  const opaque = await commit("INSERT INTO places VALUES (1, 0, 1)");
  expect((await failure(undo(source, opaque, live), "UNSUPPORTED")).message).toContain('"places"');
});

test("a commit that is larger than memory holds is counted, listed and undone", async () => {
  const rows = process.env.STILLOPEN_LONG ? 1_000_000 : 30_000;
  const { db, source, live, commit } = await followed(
    withSchema("CREATE TABLE t (k TEXT PRIMARY KEY, n, padding)"),
  );
  const fill = (
    n,
  ) => `WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < ${rows})
    REPLACE INTO t SELECT 'key ' || i, ${n}, zeroblob(${Math.min(850, 1e8 / rows)}) FROM s`;
  await commit(fill("i"));
  // Every row gets a new rowid, and every third a new value.
  const bad = await commit(`${fill("iif(i % 3, i, -i)")}; DELETE FROM t WHERE n = 1`);
  expect((await log(source, { ...live, limit: 1 })).commits[0].tables).toEqual({
    t: { inserted: 0, updated: Math.floor(rows / 3), deleted: 1 },
  });
  const emptied = await commit("DELETE FROM t");
  await using found = await diff(source, emptied, live);
  expect((await all(found.statements())).length).toBe(rows - 1 + 3);
  await undo(source, { from: bad, to: emptied }, live);
  expect(select(db, "SELECT count(*) AS rows FROM t WHERE k = 'key ' || n")).toEqual([{ rows }]);
});
