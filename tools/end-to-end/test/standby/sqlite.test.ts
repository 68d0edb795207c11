import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { backup, compact, list, prune, restore } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test, vi } from "vitest";
import { journalOf } from "../../../../packages/sqlite/test/journal.js";
import { App, failure, scene } from "../../../../packages/sqlite/test/scene.js";
import { Database } from "../../harness/database.js";
import { closing } from "../../harness/scratch.js";
import { readOnly, standby, until } from "./scene.js";

const BALLAST = `CREATE TABLE ballast (id INTEGER PRIMARY KEY, bytes BLOB);
  WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
  INSERT INTO ballast SELECT i, randomblob(3000) FROM n`;

async function withCopy(pragmas = undefined) {
  const parts = await scene(pragmas);
  const { path, repository } = parts;
  const [copy, remote] = [path("copy.db"), await readOnly(path("repository"))];
  const target = closing(await sqlite(copy));
  const refresh = (options = {}) => {
    remote.bytes = 0;
    return restore(remote.repository, target, { refresh: true, ...options });
  };
  /** A connection that stays open, with its schema and pages cached. */
  function reader() {
    const db = new Database(copy, { fileMustExist: true });
    closing({ close: async () => db.close() });
    const tokens = () => db.prepare("SELECT token FROM journal ORDER BY n").pluck().all();
    tokens();
    return { db, tokens };
  }
  async function expectSameBytes(options = {}) {
    const plain = path("plain", "plain.db");
    await restore(repository, await sqlite(plain), options);
    expect(readFileSync(copy).equals(readFileSync(plain))).toBe(true);
    rmSync(path("plain"), { recursive: true });
  }
  return { ...parts, copy, target, remote, refresh, reader, expectSameBytes };
}

describe.skipIf(process.platform !== "linux")("a SQLite copy", () => {
  test("is refreshed forwards and backwards through the log, with a reader open", async () => {
    const { app, guarding, copy, remote, refresh, reader, expectSameBytes } = await withCopy();
    app.db.exec(BALLAST);
    const guard = await guarding();
    expect(await refresh()).toMatchObject({ outcome: "restored" });
    const whole = remote.bytes;
    const { db, tokens } = reader();
    const early = app.commit(2);
    await guard.sync();
    const { position } = guard;
    app.db.exec("CREATE TABLE later (a); DELETE FROM ballast WHERE id = 7");
    const late = app.commit(3);
    await guard.sync();

    for (const [options, record] of [
      [{}, late],
      [{ position }, early],
      [{}, late],
    ]) {
      expect(await refresh(options)).toMatchObject({ outcome: "refreshed" });
      expect(remote.bytes).toBeLessThan(whole / 5);
      expect(tokens()).toEqual(record);
      expect(journalOf(copy)).toEqual(record);
    }
    expect(await refresh()).toMatchObject({ changedRecords: 0, position: guard.position });
    db.close();
    await refresh({ position: position - 1 });
    await expectSameBytes({ position: position - 1 });
  });

  test.each([
    ["WAL", "increments", true],
    ["WAL", "full backups", false],
    ["DELETE", "increments", true],
  ])("in %s mode is refreshed between %s with no log", async (mode, _, incremental) => {
    const parts = await withCopy([`journal_mode = ${mode}`]);
    const { app, source, repository, remote, refresh, reader, expectSameBytes } = parts;
    app.db.exec(BALLAST);
    const first = await backup(source, repository);
    await refresh();
    const whole = remote.bytes;
    const { db, tokens } = reader();
    const record = app.commit(2);
    await backup(source, repository, { incremental });
    await refresh();
    expect(remote.bytes).toBeLessThan(whole / 5);
    expect(tokens()).toEqual(record);
    db.close();
    await expectSameBytes();
    await refresh({ backup: first.id });
    expect(remote.bytes).toBeLessThan(whole / 5);
    await expectSameBytes({ backup: first.id });
  });

  test("follows a change of size, of page size and of journal mode", async () => {
    const { app, source, repository, refresh, expectSameBytes } = await withCopy();
    for (const sql of [
      "SELECT 1",
      BALLAST,
      "DROP TABLE ballast; VACUUM",
      "PRAGMA journal_mode = DELETE; PRAGMA page_size = 65536; VACUUM",
      "PRAGMA page_size = 512; VACUUM; PRAGMA journal_mode = WAL",
      // More frames than one region of the wal-index has.
      BALLAST,
    ]) {
      app.db.exec(sql);
      await backup(source, repository);
      await refresh();
      await expectSameBytes();
    }
  });

  test.each(["WAL", "DELETE"])(
    "in %s mode keeps its own commits unless told, and an open connection then forgets them",
    async (mode) => {
      const parts = await withCopy([`journal_mode = ${mode}`]);
      const { app, source, repository, copy, remote, refresh, reader } = parts;
      app.db.exec(BALLAST);
      await backup(source, repository);
      await refresh();
      const whole = remote.bytes;
      // Each side makes one commit that changes the schema, so their counters agree.
      const { db } = reader();
      db.exec("CREATE TABLE report AS SELECT 1 AS own");
      app.db.exec("CREATE TABLE report AS SELECT 2 AS theirs");
      await backup(source, repository, { incremental: true });

      await failure(refresh(), "NOT_EMPTY");
      await failure(refresh({ dryRun: true }), "NOT_EMPTY");
      expect(db.prepare("SELECT * FROM report").all()).toEqual([{ own: 1 }]);
      await refresh({ discardChanges: true });
      expect(remote.bytes).toBeLessThan(whole / 5);
      expect(db.prepare("SELECT * FROM report").all()).toEqual([{ theirs: 2 }]);

      const record = app.commit();
      await backup(source, repository, { incremental: true });
      await refresh();
      expect(journalOf(copy)).toEqual(record);
    },
  );

  test("is refused if no restore made it, or if another repository's did", async () => {
    const { source, repository, file, copy, target, refresh, app } = await withCopy();
    await backup(source, repository);
    await failure(restore(repository, source, { refresh: true }), "NOT_EMPTY");
    expect(journalOf(file)).toEqual(app.record);
    const other = await scene();
    const theirs = other.app.commit();
    await backup(other.source, other.repository);
    await restore(other.repository, target);
    await failure(refresh(), "FOREIGN_HISTORY");
    expect(journalOf(copy)).toEqual(theirs);
    await refresh({ discardChanges: true });
    expect(journalOf(copy)).toEqual(app.record);
  });

  test("follows through an outage, a compaction, a gap, a prune and a new timeline", async () => {
    const parts = await withCopy();
    const { app, path, source, repository, guarding, copy, target, remote, reader } = parts;
    let guard = await guarding();
    const following = standby(remote.repository, target);
    await following.said(({ type }) => type === "ready");
    const { db, tokens } = reader();
    async function expectToArrive(from = app, timeline = undefined) {
      await guard.sync();
      await following.at(guard.position, timeline);
      expect(tokens()).toEqual(from.record);
      expect(journalOf(copy)).toEqual(from.record);
    }

    // A transaction that is open goes on with the commit that it began on.
    db.exec("BEGIN");
    const before = tokens();
    app.db.exec(BALLAST);
    app.commit(5);
    await guard.sync();
    await following.at(guard.position);
    expect(tokens()).toEqual(before);
    db.exec("COMMIT");
    app.commit();
    await expectToArrive();
    expect(statSync(`${copy}-wal`).size).toBeLessThan(2 ** 20);
    await failure(backup(target, repository), "LOCKED");
    await failure(restore(repository, target, { refresh: true }), "LOCKED");
    expect(following.problems()).toEqual([]);

    remote.isDown = true;
    await following.said(({ error }) => error?.code === "UNAVAILABLE");
    for (let shipments = 0; shipments < 4; shipments++) {
      app.commit();
      await guard.sync();
    }
    await compact(repository);
    remote.isDown = false;
    await expectToArrive();
    await following.said(({ type }) => type === "recovered");

    remote.isDown = true;
    app.commit();
    await guard.close();
    app.commit(2);
    app.close();
    const { timeline: original } = await backup(source, repository);
    await prune(repository, { keepLast: 1 });
    guard = await guarding();
    app.commit();
    remote.isDown = false;
    await expectToArrive();

    const [{ position }, record] = [guard, [...app.record]];
    app.commit(2);
    await expectToArrive();
    await guard.close();
    const heir = closing(await sqlite(path("heir.db")));
    await restore(repository, heir, { position });
    const successor = Object.assign(Object.create(App.prototype), {
      file: path("heir.db"),
      record,
    });
    const { timeline } = await backup(heir, repository, { takeOver: true });
    expect(timeline).not.toBe(original);
    guard = await guarding({}, heir);
    successor.commit();
    await expectToArrive(successor, timeline);
    successor.close();
  });

  test.each(["stopped", "refreshed"])(
    "is promoted once it is %s, though its quiet source wrote heartbeats after the last commit",
    async (how) => {
      const { app, path, guarding, target, remote, refresh, repository, restored } =
        await withCopy();
      const guard = await guarding({ heartbeatEvery: "1s" });
      const following = standby(remote.repository, target);
      await following.said(({ type }) => type === "ready");
      if (how === "refreshed") await following.stop();
      const since = Date.now();
      const beats = () =>
        readdirSync(path("repository/heartbeats")).map((name) => Number.parseInt(name, 10));
      await until(
        () => existsSync(path("repository/heartbeats")) && beats().some((time) => time > since),
      );
      // What a lost machine leaves has no last heartbeat, which would say that it has stopped.
      await guard.close();
      const last = readdirSync(path("repository/heartbeats"))
        .filter((name) => /^\d/.test(name))
        .sort()
        .at(-1);
      rmSync(path("repository/heartbeats", last));

      await (how === "stopped" ? following.stop() : refresh());
      await backup(target, repository);
      expect(await restored()).toEqual(app.record);
    },
  );

  test("is idle at little more than one request a look", async () => {
    const { guarding, target, remote } = await withCopy();
    await guarding();
    const following = standby(remote.repository, target, { pollEvery: 1 });
    await following.said(({ type }) => type === "ready");
    const start = remote.calls.length;
    await until(() => remote.calls.length >= start + 70);
    const calls = remote.calls.slice(start, start + 70);
    expect(calls.filter((call) => call.startsWith("list archive/"))).toHaveLength(50);
    expect(calls.filter((call) => call.startsWith("read"))).toEqual([]);
  });

  test("goes on if its child process is killed before it is ready", async () => {
    const { app, guarding, copy, target, remote, refresh } = await withCopy();
    const guard = await guarding();
    await refresh();
    app.commit();
    await guard.sync();
    vi.spyOn(target, "openRefresher").mockImplementationOnce(async (options) => {
      const refresher = await target.openRefresher(options);
      const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(
        /\d+/g,
      );
      const isKeeper = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(copy);
      process.kill(Number(children.find(isKeeper)), "SIGKILL");
      return refresher;
    });
    const following = standby(remote.repository, target);
    await following.said(({ type }) => type === "ready");
    expect(following.problems()[0]).toContain("SIGKILL");
    expect(journalOf(copy)).toEqual(app.record);
  });

  test("stops following once something else commits to it, and keeps that commit", async () => {
    const { app, guarding, target, remote, reader } = await withCopy();
    const guard = await guarding();
    const following = standby(remote.repository, target, { discardChanges: true });
    await following.said(({ type }) => type === "ready");
    const { db } = reader();
    db.exec("CREATE TABLE own AS SELECT 1 AS kept");
    app.commit();
    await guard.sync();
    await failure(following.ended, "NOT_EMPTY");
    expect(db.prepare("SELECT * FROM own").all()).toEqual([{ kept: 1 }]);
  });

  test.each([
    ["stopped", 0],
    ["killed", 0],
    ["killed", 2],
  ])("is promoted after it was %s, with %i commits before protect", async (how, commits) => {
    const { app, guarding, copy, target, remote, repository, restored } = await withCopy();
    const guard = await guarding();
    const following = standby(remote.repository, target);
    await following.said(({ type }) => type === "ready");
    app.commit(2);
    await guard.close();
    await following.at(guard.position);
    expect(await following.stop()).toMatchObject({ position: guard.position });
    // A standby writes its state file last, as it stops.
    if (how === "killed") rmSync(`${copy}-stillopen/state`);

    const promoted = Object.assign(Object.create(App.prototype), {
      file: copy,
      record: app.record,
    });
    promoted.commit(commits);
    const next = await guarding({}, target);
    const record = promoted.commit();
    await next.sync();
    promoted.close();
    expect(await restored()).toEqual(record);
    expect((await list(repository)).timelines).toHaveLength(2);
    expect(await restored({ position: guard.position })).toEqual(record.slice(0, 5));
  });
});
