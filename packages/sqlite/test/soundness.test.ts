import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { backup, restore, verify } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { failure, scene } from "./scene.js";

/** Gives a schema text that ours would not have accepted, as another SQLite can. */
const rewrite = (name, from, to) => (app) =>
  app.db.exec(`PRAGMA writable_schema = ON;
    UPDATE sqlite_schema SET sql = replace(sql, '${from}', '${to}') WHERE name = '${name}'`);

function unknownSyntax(app) {
  app.db.exec("CREATE TABLE later (a, b, UNIQUE (a)); INSERT INTO later VALUES (1, 2)");
  rewrite("later", "(a))", "(a)) WITH SOMETHING NEW")(app);
}

function unknownCollation(app) {
  app.db.exec(`CREATE TABLE names (name COLLATE NOCASE PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO names VALUES ('a'), ('B')`);
  rewrite("names", "NOCASE", "FOLDED")(app);
}

function otherFunction(app) {
  app.db.function("round", { deterministic: true }, (value, _digits) => value + 0.5);
  app.db.exec("CREATE INDEX rounded ON journal (round(token, 2))");
}

async function expectRestoredAsItIs({ file, path, repository }, options = {}) {
  const { warnings } = await restore(repository, await sqlite(path("new.db")), options);
  expect(readFileSync(path("new.db")).equals(readFileSync(file))).toBe(true);
  return warnings;
}

test.each([
  ["a function that gives other results", otherFunction, /missing from index rounded/],
  [
    "a collation that sorts otherwise",
    (app) => {
      app.db.exec(`CREATE TABLE names (name COLLATE BINARY); CREATE INDEX sorted ON names (name);
        INSERT INTO names VALUES ('a'), ('B'), ('c'), ('D')`);
      rewrite("names", "BINARY", "NOCASE")(app);
    },
    /missing from index sorted/,
  ],
  [
    "a CHECK that its rows fail here",
    (app) =>
      app.db.exec(`PRAGMA ignore_check_constraints = ON;
        CREATE TABLE checked (n CHECK (n > 0)); INSERT INTO checked VALUES (0)`),
    /CHECK constraint/,
  ],
  ["a collation that we lack", unknownCollation, /^$/],
  ["syntax that we cannot parse", unknownSyntax, /malformed database schema/],
])("a database with %s is protected, restored and drilled", async (_, prepare, warning) => {
  const here = await scene();
  prepare(here.app);
  const guard = await here.guarding();
  // Enough for the follower to checkpoint, for which SQLite reads the schema.
  here.app.db.exec("INSERT INTO items VALUES (-1, zeroblob(5e6))");
  await guard.close();
  here.app.close();
  expect((await expectRestoredAsItIs(here)).join()).toMatch(warning);
  await verify(here.repository, { drill: true });
});

function spoilTree(bytes, root) {
  // The number of cells on the page.
  bytes.writeUInt16BE(900, (root - 1) * 4096 + 3);
}

function spoilEntry(bytes, root) {
  // The last byte of the page belongs to its first entry.
  bytes[root * 4096 - 1] ^= 2;
}

test.each([
  ["a page", () => {}, spoilTree],
  ["a page, under a function that gives other results,", otherFunction, spoilTree],
  ["a page, under a collation that we lack,", unknownCollation, spoilTree],
  ["a page, under syntax that we cannot parse,", unknownSyntax, spoilTree],
  ["an entry of a plain index", () => {}, spoilEntry],
])("%s that is corrupt fails a restore, unless that is unchecked", async (_, prepare, spoil) => {
  const here = await scene();
  const { app, file, path, source, repository } = here;
  app.db.exec(`CREATE TABLE plain (name); CREATE INDEX by_name ON plain (name);
    INSERT INTO plain (rowid, name) VALUES (5, 'a'), (9, 'b')`);
  const root = app.db
    .prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'by_name'")
    .pluck()
    .get();
  prepare(app);
  app.close();
  const bytes = readFileSync(file);
  spoil(bytes, root);
  writeFileSync(file, bytes);
  await backup(source, repository);
  const error = await failure(restore(repository, await sqlite(path("new.db"))), "DAMAGED");
  expect([error.hint, existsSync(path("new.db"))]).toEqual([
    expect.stringContaining("--unchecked"),
    false,
  ]);
  await failure(verify(repository, { drill: true }), "DAMAGED");
  expect((await expectRestoredAsItIs(here, { unchecked: true })).join()).toContain("all the same");
});
