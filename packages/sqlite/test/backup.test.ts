import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { backup, list, openPast, protect, restore, status, verify } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { journalOf } from "./journal.js";
import { App, failure, followerOf, hasEnded, LISTS_PROCESSES, LONG, scene } from "./scene.js";

const hashOf = (path) => createHash("sha1").update(readFileSync(path)).digest("hex");

// Only the ends of the range are special, and most other tests use 4096.
test.each(LONG ? [512, 1024, 2048, 4096, 8192, 16384, 32768, 65536] : [512, 8192, 65536])(
  "pages of %i bytes, with WITHOUT ROWID and FTS5, restore byte for byte",
  async (size) => {
    const { app, file, path, repository, guarding } = await scene([
      `page_size = ${size}`,
      "journal_mode = WAL",
    ]);
    app.db.exec("CREATE VIRTUAL TABLE notes USING fts5(text)");
    const guard = await guarding();
    for (let note = 0; note < 20; note++) {
      app.commit();
      app.db.prepare("INSERT INTO notes VALUES (?)").run(`note ${note % 4 ? "plain" : "rare"}`);
    }
    await guard.close();
    await restore(repository, await sqlite(path("new.db")));

    expect(journalOf(path("new.db"))).toEqual(app.record);
    const db = new Database(path("new.db"));
    expect(db.pragma("page_size", { simple: true })).toBe(size);
    expect(db.prepare("SELECT count(*) FROM notes('rare')").pluck().get()).toBe(5);
    db.close();
    app.close();
    expect(hashOf(path("new.db"))).toBe(hashOf(file));
  },
);

test.each(["fuzzy", "snapshot"])("a %s backup is right while pages change", async (mode) => {
  const { app, source, repository, restored } = await scene();
  app.db.exec("CREATE TABLE filler AS SELECT zeroblob(3e6)");
  const before = app.commit(60);
  const result = await backup(source, repository, {
    mode,
    onProgress({ step, done }) {
      if (step !== "copy") return;
      app.commit(15);
      if (done > 0) app.db.exec("DELETE FROM filler; VACUUM");
      app.db.pragma("wal_checkpoint(TRUNCATE)");
    },
  });
  expect(app.record.length).toBeGreaterThan(before.length + 15);
  expect(await restored()).toEqual(mode === "snapshot" ? before : app.record);
  expect(result.mode).toBe(mode);
  await verify(repository, { drill: true });
});

test("a fuzzy copy of a file that shrinks and grows again restores through a long log", async () => {
  const { app, source, repository, restored } = await scene();
  const fill = (bytes) => `INSERT INTO filler VALUES (zeroblob(${bytes}))`;
  app.db.exec(`CREATE TABLE filler (bytes); ${fill(3e6)}`);
  // The copy ends short of pages that the log writes first, and deletes many megabytes later.
  const steps = [`${fill(17e6)}; DELETE FROM filler; VACUUM`, "SELECT 1", fill(2e6)];
  await backup(source, repository, {
    onProgress: ({ step }) => step === "copy" && app.db.exec(steps.shift() ?? ""),
  });
  expect(await restored()).toEqual(app.record);
});

test("a sharp backup needs a closed database, and keeps others out", async () => {
  const { app, file, source, repository, restored } = await scene();
  await failure(backup(source, repository, { mode: "sharp" }), "STORE_OPEN");
  app.close();
  const refusals = [];
  const result = await backup(source, repository, {
    mode: "sharp",
    onProgress({ step }) {
      if (step !== "copy") return;
      const late = new Database(file, { timeout: 0 });
      expect(() => late.exec("DELETE FROM journal")).toThrow("database is locked");
      refusals.push(late.close());
    },
  });
  expect(refusals.length).toBeGreaterThan(0);
  expect(result.basis).toBe("closed");
  expect(await restored()).toEqual(app.record);
});

test("increments hold only the changed pages, through growth, shrinkage and regrowth", async () => {
  const { app, source, repository, restored, guarding } = await scene();
  app.db.exec("CREATE TABLE still AS SELECT randomblob(2e6); CREATE TABLE filler (bytes)");
  await guarding();
  const links = [];
  for (const step of [
    "INSERT INTO filler VALUES (zeroblob(5e5))",
    "DELETE FROM filler; VACUUM",
    "INSERT INTO filler VALUES (zeroblob(9e5))",
  ]) {
    app.db.exec(step);
    const record = app.commit(2);
    links.push({ record, ...(await backup(source, repository, { incremental: true })) });
  }
  for (const { id, parent, record } of links) {
    expect(parent).toBeDefined();
    expect(await restored({ backup: id })).toEqual(record);
  }
  expect(links[2].copyBytes).toBeLessThan(2e5);
});

test.each(["WAL", "DELETE"])(
  "an increment needs no follower between backups, in journal mode %s",
  async (mode) => {
    const { app, source, repository, restored, ranges } = await scene([`journal_mode = ${mode}`]);
    app.db.exec("CREATE TABLE still AS SELECT randomblob(2e6); CREATE TABLE filler (bytes)");
    const links = [{ record: app.commit(), ...(await backup(source, repository)) }];
    for (const step of ["INSERT INTO filler VALUES (zeroblob(2e6))", "DROP TABLE filler; VACUUM"]) {
      app.db.exec(step);
      const record = app.commit(2);
      app.close();
      links.push({ record, ...(await backup(source, repository, { incremental: true })) });
    }
    expect(links.map(({ parent }) => parent)).toEqual([undefined, links[0].id, links[1].id]);
    expect(links[1].copyBytes).toBeLessThan(2e5);
    expect(await ranges()).toEqual(links.map(({ position }) => [position, position]));
    for (const { id, record } of links) expect(await restored({ backup: id })).toEqual(record);
    expect((await list(repository)).problems).toEqual([]);
    await verify(repository);
  },
);

test("an increment is right after the page size has changed", async () => {
  const { app, source, repository, restored } = await scene([]);
  await backup(source, repository);
  for (const size of [1024, 16384]) {
    app.db.exec(`PRAGMA page_size = ${size}; VACUUM`);
    app.commit();
    await backup(source, repository, { incremental: true });
    expect(await restored()).toEqual(app.record);
  }
});

test("an increment is exact at its start, while pages change and go", async () => {
  const { app, source, repository, restored } = await scene();
  const first = await backup(source, repository);
  app.db.exec("CREATE TABLE filler AS SELECT zeroblob(3e6)");
  const before = app.commit(5);
  const steps = ["UPDATE items SET body = body", "DROP TABLE filler; VACUUM"];
  const onProgress = ({ step }) =>
    step === "copy" && app.db.exec(steps.shift() ?? "") && app.commit();
  const { id, parent } = await backup(source, repository, {
    mode: "snapshot",
    incremental: true,
    onProgress,
  });
  expect([parent, steps]).toEqual([first.id, []]);
  expect(await restored({ backup: id })).toEqual(before);
});

test("an empty file is an empty database", async () => {
  const { path, repository } = await scene();
  writeFileSync(path("empty.db"), "");
  await backup(await sqlite(path("empty.db")), repository);
  await restore(repository, await sqlite(path("new.db")));
  expect([statSync(path("empty.db")).size, statSync(path("new.db")).size]).toEqual([0, 0]);
  // Its app has yet to choose a journal mode, so `protect --wait` goes on waiting.
  await failure(protect(await sqlite(path("empty.db")), repository), "STORE_NOT_FOUND");
  const app = new App(path("empty.db"), ["page_size = 1024"]);
  app.commit(2);
  await backup(await sqlite(app.file), repository);
  await restore(repository, await sqlite(path("newer.db")));
  expect(journalOf(path("newer.db"))).toEqual(app.record);
});

test("reading keys and values from pages is refused", async () => {
  const { source, repository } = await scene();
  await backup(source, repository);
  const error = await failure(openPast(repository), "UNSUPPORTED");
  expect(error.message).toContain("sqlite");
});

describe("in rollback-journal mode", () => {
  test("a backup changes nothing, and holds no lock while it uploads", async () => {
    const { app, file, path, source, repository, restored } = await scene([]);
    app.close();
    const [hash, { mtimeMs }] = [hashOf(file), statSync(file)];
    await backup(source, repository);
    expect([hashOf(file), statSync(file).mtimeMs]).toEqual([hash, mtimeMs]);
    expect(readdirSync(path()).sort()).toEqual(["app.db", "app.db-stillopen", "repository"]);
    await restore(repository, await sqlite(path("new.db")));
    expect(hashOf(path("new.db"))).toBe(hash);

    const before = app.commit();
    app.db.pragma("busy_timeout = 0");
    await backup(source, repository, { onProgress: ({ step }) => step === "copy" && app.commit() });
    expect(app.record.length).toBeGreaterThan(before.length);
    expect(await restored()).toEqual(before);
    expect(readdirSync(`${file}-stillopen`).filter((name) => /copy/.test(name))).toEqual([]);
  });

  test.runIf(LISTS_PROCESSES)("a writer with no busy timeout commits during the copy", async () => {
    const { app, file, source, repository, restored } = await scene([]);
    app.db.exec("CREATE TABLE filler AS SELECT zeroblob(4e7); PRAGMA busy_timeout = 0");
    const copiedBytes = () =>
      statSync(`${file}-stillopen/copy-of-backup-0`, { throwIfNoEntry: false })?.size ?? 0;
    // On a busy machine the copy can end before it is caught under way.
    for (let isCaught = false; !isCaught; ) {
      const running = backup(source, repository, { incremental: true });
      const follower = await followerOf(file);
      while (copiedBytes() === 0 && !hasEnded(follower)) await setImmediate();
      if (!hasEnded(follower)) {
        process.kill(follower, "SIGSTOP");
        try {
          isCaught = copiedBytes() < 3e7;
          if (isCaught) app.commit();
        } finally {
          process.kill(follower, "SIGCONT");
        }
      }
      await running;
    }
    expect(await restored()).toEqual(app.record);
  });

  test("protect says what it needs, status works, and enableWal switches", async () => {
    const { app, file, source, repository, restored, guarding } = await scene([]);
    const error = await failure(protect(source, repository).then(closing), "UNSUPPORTED");
    expect(error.hint).toContain("--enable-wal");
    expect((await status(source)).problems).toEqual(["It has never been backed up."]);
    expect(existsSync(`${file}-wal`)).toBe(false);

    const guard = await guarding({}, await sqlite(file, { enableWal: true }));
    app.commit(3);
    expect(app.db.pragma("journal_mode", { simple: true })).toBe("wal");
    await guard.sync();
    expect(await restored()).toEqual(app.record);
  });
});
