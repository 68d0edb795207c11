import { backup, diff, history, log, openQuery, restore, undo } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { expect, test } from "vitest";
import { LONG } from "../scene.js";
import { all, followed } from "./followed.js";
import {
  changesBetween,
  connect,
  contentsOf,
  countsOf,
  exactly,
  linesOf,
  quoted,
  select,
} from "./oracle.js";
import { createDatabase, RandomApp } from "./random-app.js";

const seeds = (few) => Array.from({ length: LONG ? 84 : few }, (_, index) => index + 1);

async function randomScene(seed) {
  let app = null;
  const scene = await followed((file) => {
    app = new RandomApp(createDatabase(file, seed), seed);
    return app.db;
  });
  let last = { position: await scene.head(), contents: contentsOf(app.db) };
  const states = [last];
  /** Commits until something is written. */
  async function step(mayChangeSchema) {
    for (;;) {
      const did = app.commit(mayChangeSchema);
      const position = await scene.head();
      if (position === last.position) continue;
      last = { position, contents: contentsOf(app.db), ...did };
      states.push(last);
      return last;
    }
  }
  async function note() {
    last = { position: await scene.head(), contents: contentsOf(app.db) };
    states.push(last);
    return last;
  }
  return { ...scene, random: app.random, states, step, note };
}

/** A rename changes no row, and nor does a change of columns, unless it drops a value. */
function expectedChanges(earlier, { contents, renamed, altered, dropped }) {
  const tables = new Map(
    [...earlier.tables].map(([name, rows]) => [name === renamed?.[0] ? renamed[1] : name, rows]),
  );
  return changesBetween({ tables }, contents, (old, now, table) =>
    table === altered
      ? dropped === undefined || old.row[dropped] === null
      : old.exact === now.exact,
  );
}

function checkSound(db) {
  expect(select(db, "PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect(select(db, "PRAGMA foreign_key_check")).toEqual([]);
  // With a rank of 1, it holds the index against the table. It throws if they differ.
  db.exec(
    "BEGIN; INSERT INTO posts_index (posts_index, rank) VALUES ('integrity-check', 1); ROLLBACK",
  );
}

async function diffOf(of, commits, options) {
  await using found = await diff(of, commits, options);
  return {
    schema: found.schema,
    changes: await all(found.changes()),
    sql: await all(found.statements()),
  };
}

test.each(seeds(5))("log, diff, history and query agree with SQL, seed %i", async (seed) => {
  const { source, repository, live, guard, path, random, states, step, note } =
    await randomScene(seed);
  for (let count = 0; count < 30; count++) {
    await step(true);
    if (count !== 15) continue;
    await backup(source, repository, { incremental: true });
    await note();
  }
  const [first, last] = [states[0], states.at(-1)];
  const unshipped = await log(source, live);
  await guard.sync();
  const { commits, gaps } = await log(repository);
  expect([unshipped.commits, gaps]).toEqual([commits, []]);

  // The statements of each commit are run on a copy, which then has to be as the database was.
  await restore(repository, await sqlite(path("copy.db")), { position: first.position });
  const copy = connect(path("copy.db"));
  const everyChange = [];
  for (const [index, state] of states.slice(1).entries()) {
    const [{ position, contents }, earlier] = [state, states[index].contents];
    const expected = expectedChanges(earlier, state);
    const logged = commits.find((each) => each.position === position);
    expect(logged.tables, `log of ${position}`).toEqual(countsOf(expected));
    const named = (logged.schema ?? []).flatMap(({ type, name, from }) =>
      type === "pragma" ? [] : [name, from ?? name],
    );
    const differing = [
      [earlier, contents],
      [contents, earlier],
    ].flatMap(([one, other]) =>
      one.schema
        .filter(({ sql }) => !other.schema.some((each) => each.sql === sql))
        .map(({ name }) => name),
    );
    expect(new Set(named)).toEqual(new Set(differing));
    const { changes, sql } = await diffOf(repository, position);
    expect(linesOf(changes), `diff of ${position}`).toEqual(linesOf(expected));
    copy.exec(sql.join("\n"));
    expect(exactly(contentsOf(copy)), `statements of ${position}`).toEqual(exactly(contents));
    everyChange.push(...expected.map((change) => ({ ...change, position })));
  }
  checkSound(copy);
  const whole = { from: first.position + 1, to: last.position };
  copy.exec((await diffOf(repository, whole, { reverse: true })).sql.join("\n"));
  expect(exactly(contentsOf(copy))).toEqual(exactly(first.contents));
  checkSound(copy);
  copy.close();

  const tables = ["authors", "posts", "audit", "notes"];
  const net = changesBetween(first.contents, last.contents).filter(({ table }) =>
    tables.includes(table),
  );
  expect(linesOf((await diffOf(repository, whole, { tables })).changes)).toEqual(linesOf(net));

  const { table, key, identity } = random.pick(
    everyChange.filter((each) => tables.includes(each.table)),
  );
  const ofRow = everyChange.filter((each) => each.table === table && each.identity === identity);
  expect(await all(history(repository, table, key))).toMatchObject(
    ofRow.map(({ position, before, after }) => ({ position, before, after })),
  );

  const { position, contents } = random.pick(states);
  await using view = await openQuery(repository, { position });
  for (const [name, rows] of contents.tables) {
    const found = await (await view.prepare(`SELECT * FROM ${quoted(name)}`)).all();
    const asLines = (some) => linesOf(some.map((after) => ({ key: [], after })));
    expect(asLines(found)).toEqual(asLines([...rows.values()].map(({ row }) => row)));
    const some = [...rows.values()].find((each) => !each.key.includes(null));
    if (some) expect(await view.get(name, some.key)).toEqual(some.row);
  }
});

test.each(seeds(3))("undo is exact or changes nothing, seed %i", async (seed) => {
  const { db, source, live, random, states, step, note, head } = await randomScene(seed + 1);
  const outcomes = new Set();
  for (let round = 0; round < 6 || outcomes.size < 2; round++) {
    const before = states.at(-1);
    let after = await step(true);
    if (random.chance(0.3)) after = await step(true);
    const isSameSchema =
      JSON.stringify(before.contents.schema) === JSON.stringify(after.contents.schema);
    // Later work on a table that is rebuilt is always in the way, so there is none after a change of the schema.
    for (let count = isSameSchema ? random.below(4) : 0; count > 0; count--) await step(false);
    const now = states.at(-1);
    const since = states.filter(({ position }) => position > after.position);

    const wanted = isSameSchema
      ? {
          ...now.contents,
          tables: new Map([...now.contents.tables].map(([name, rows]) => [name, new Map(rows)])),
        }
      : before.contents;
    const blocked = [];
    for (const { table, identity, key } of isSameSchema
      ? changesBetween(before.contents, after.contents)
      : []) {
      const [old, left, ...found] = [before, after, ...since].map(({ contents }) =>
        contents.tables.get(table).get(identity),
      );
      // A deleted row needs its key to be free now. Any other must have been left alone all along.
      if (left ? found.some((each) => each?.exact !== left.exact) : found.at(-1))
        blocked.push(`${table} ${key}`);
      if (old) wanted.tables.get(table).set(identity, old);
      else wanted.tables.get(table).delete(identity);
    }
    const range = { from: before.position + 1, to: after.position };
    const planned = await undo(source, range, { ...live, dryRun: true }).catch((error) => error);
    const done = await undo(source, range, live).catch((error) => error);
    expect(planned).toEqual(done instanceof Error ? done : { ...done, position: undefined });
    outcomes.add(done instanceof Error);
    if (done instanceof Error) {
      if (done.code !== "CONFLICT") throw done;
      // It needs later work to refuse, and then names every row that this has changed.
      expect(now, done.message).not.toBe(after);
      const { conflicts } = done.details;
      expect(conflicts.map(({ table, key }) => `${table} ${key}`)).toEqual(
        expect.arrayContaining(blocked),
      );
      expect([await head(), exactly(contentsOf(db))]).toEqual([
        now.position,
        exactly(now.contents),
      ]);
      const later = new Set(
        since
          .flatMap(({ contents }) => changesBetween(after.contents, contents, () => false))
          .map(({ table }) => table),
      );
      for (const { table } of conflicts) expect(later).toContain(table);
      continue;
    }
    expect(blocked).toEqual([]);
    const result = await note();
    expect(exactly(result.contents), `undo of ${after.position}`).toEqual(exactly(wanted));
    expect(done.position).toBe(result.position === now.position ? undefined : now.position + 1);
    expect(result.position).toBeLessThanOrEqual(now.position + 1);
    checkSound(db);
  }
});
