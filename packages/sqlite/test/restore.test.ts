import { randomBytes } from "node:crypto";
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { backup, list, openRepository, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startChild } from "../../../tools/end-to-end/harness/child.js";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { openFilesOf } from "../../../tools/end-to-end/harness/open-files.js";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { journalOf } from "./journal.js";
import { failure, LISTS_PROCESSES, PLAIN, scene } from "./scene.js";

async function backedUp(pragmas = undefined) {
  const here = await scene(pragmas);
  const { position } = await backup(here.source, here.repository);
  return { ...here, position, record: [...here.app.record] };
}

test("a restored database goes on as the repository's new timeline", async () => {
  const { app, file, source, repository, record, guarding, restored } = await backedUp();
  app.commit(2);
  const wal = readFileSync(`${file}-wal`);
  app.close();
  rmSync(file);
  // It would be applied to the restored file.
  writeFileSync(`${file}-wal`, wal);
  const { timeline } = await restore(repository, source, { ifAbsent: true });
  expect(journalOf(file)).toEqual(record);

  app.record = [...record];
  app.commit();
  app.close();
  const guard = await guarding();
  app.commit();
  await guard.close();
  const { timelines } = await list(repository);
  expect(timelines.filter(({ current }) => current)).toMatchObject([
    { id: timeline, parent: { timeline: timelines[0].id } },
  ]);
  expect(await restored()).toEqual(app.record);
});

test("a target that exists, or is of another kind, is left untouched", async () => {
  const { app, path, source, repository } = await backedUp();
  app.commit();
  await failure(restore(repository, source), "NOT_EMPTY");
  expect(await restore(repository, source, { ifAbsent: true })).toMatchObject({
    outcome: "skipped",
  });
  expect(journalOf(app.file)).toEqual(app.record);
  await failure(restore(repository, local(path("store"))), "UNSUPPORTED");

  const onProgress = () => writeFileSync(path("late.db"), "the app's");
  await failure(restore(repository, await sqlite(path("late.db")), { onProgress }), "NOT_EMPTY");
  expect(readFileSync(path("late.db"), "utf8")).toBe("the app's");
});

describe("an empty file at the target", () => {
  test("counts as absent, and keeps its mode", async () => {
    const { path, repository, record } = await backedUp();
    writeFileSync(path("new.db"), "");
    chmodSync(path("new.db"), 0o664);
    const { outcome } = await restore(repository, await sqlite(path("new.db")), { ifAbsent: true });
    expect([outcome, statSync(path("new.db")).mode & 0o777]).toEqual(["restored", 0o664]);
    expect(journalOf(path("new.db"))).toEqual(record);
  });

  test.runIf(LISTS_PROCESSES)("stays if an app has it open, or it has a WAL", async () => {
    const { file, path, repository, record } = await backedUp();
    const target = await sqlite(path("new.db"));
    const begun = new Database(path("new.db"));
    await failure(restore(repository, target, { ifAbsent: true }), "STORE_OPEN");
    begun.close();
    writeFileSync(path("new.db-wal"), readFileSync(`${file}-wal`));
    await failure(restore(repository, target), "NOT_EMPTY");
    expect(statSync(path("new.db")).size).toBe(0);
    rmSync(path("new.db-wal"));
    await restore(repository, target);
    expect(journalOf(path("new.db"))).toEqual(record);
  });
});

test("a killed restore leaves no database, and two more at once make one", async () => {
  const { path, repository, record } = await backedUp();
  const file = path("new.db");
  const input = { file, repository: path("repository") };
  const restorer = startChild(new URL("./halting-restore.js", import.meta.url), input);
  await restorer.message();
  await restorer.kill();
  expect(existsSync(file)).toBe(false);
  const again = async () => restore(repository, await sqlite(file), { ifAbsent: true });
  const results = await Promise.all([again(), again()]);
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["restored", "skipped"]);
  expect(journalOf(file)).toEqual(record);
});

test("a source that was corrupt passes neither a restore nor a drill", async () => {
  const { app, path, source, repository } = await scene();
  app.db.exec(`PRAGMA writable_schema = ON;
    DELETE FROM sqlite_schema WHERE name = 'items'`);
  await backup(source, repository);
  const error = await failure(restore(repository, await sqlite(path("new.db"))), "DAMAGED");
  expect(error.message).toContain("integrity_check");
  expect(existsSync(path("new.db"))).toBe(false);
  expect(existsSync(/ is at (.*)\.$/.exec(error.hint)[1])).toBe(true);

  mkdirSync(path("tmp"));
  vi.stubEnv("TMPDIR", path("tmp"));
  onTestFinished(() => void vi.unstubAllEnvs());
  // A killed drill must leave no readable copy.
  const left = new Set();
  const onProgress = ({ step }) => step === "load" && left.add(readdirSync(path("tmp")).join());
  const drilled = await failure(verify(repository, { drill: true, onProgress }), "DAMAGED");
  expect([drilled.message, [...left]]).toEqual([error.message, [""]]);
});

test("a cancelled restore does not wait for its integrity check", async () => {
  const { app, path, source, repository } = await scene();
  // Checking this constraint takes hours.
  app.db.exec(`PRAGMA ignore_check_constraints = ON;
    CREATE TABLE slow (n CHECK (length(hex(zeroblob(1e7 + n))) > 0));
    WITH RECURSIVE n(n) AS (SELECT 1 UNION SELECT n + 1 FROM n LIMIT 1e5) INSERT INTO slow SELECT n FROM n`);
  await backup(source, repository);
  const stop = new AbortController();
  const onProgress = ({ step }) => step === "check" && void setTimeout(() => stop.abort(), 300);
  const target = await sqlite(path("new.db"));
  await failure(restore(repository, target, { signal: stop.signal, onProgress }), "ABORTED");
  expect(existsSync(path("new.db"))).toBe(false);
});

test.runIf(LISTS_PROCESSES)(
  "a restore that gives up waiting for another keeps no file open",
  async () => {
    const path = scratch();
    const target = await sqlite(path("app.db"));
    const first = await target.openWriter();
    const open = () => openFilesOf(process.pid).filter((file) => file.includes("app.db-stillopen"));
    await failure(target.openWriter(AbortSignal.abort()), "ABORTED");
    expect(open()).not.toEqual([]);
    await first.close();
    expect(open()).toEqual([]);
  },
);

test.runIf(LISTS_PROCESSES)(
  "a restore that is cancelled as it opens its file leaves nothing",
  async () => {
    const path = scratch();
    const target = await sqlite(path("app.db"));
    const staged = () => openFilesOf(process.pid).filter((file) => file.includes("/restoring/"));
    const signal = Object.defineProperty(new AbortController().signal, "aborted", {
      get: () => staged().length > 0,
    });
    const writer = await target.openWriter(signal);
    expect(signal.aborted).toBe(true);
    await writer.close();
    expect([staged(), existsSync(path("app.db-stillopen/restoring"))]).toEqual([[], false]);
  },
);

test("a schema that needs the app's own function restores", async () => {
  const { app, path, repository, guarding } = await scene();
  const define = (db) => db.function("twice", { deterministic: true }, (n) => 2 * n);
  define(app.db).exec("CREATE INDEX doubled ON journal (twice(token))");
  const guard = await guarding();
  app.commit(2);
  await guard.close();
  await restore(repository, await sqlite(path("new.db")));
  const db = define(new Database(path("new.db")));
  expect(db.pragma("integrity_check", { simple: true })).toBe("ok");
  expect(db.prepare("SELECT token FROM journal ORDER BY n").pluck().all()).toEqual(app.record);
  db.close();
});

describe("replace", () => {
  test("waits for nobody, archives the tail, and keeps the old files", async () => {
    const { app, file, source, repository, record, position, restored } = await backedUp();
    const options = { replace: true, position };
    app.commit(2);
    await failure(restore(repository, source, options), "STORE_OPEN");
    app.close();
    chmodSync(file, 0o640);
    const result = await restore(repository, source, options);
    expect(result.warnings).toEqual([]);
    expect(journalOf(file)).toEqual(record);
    expect(statSync(file).mode & 0o777).toBe(0o640);
    expect(journalOf(`${result.setAside}/app.db`)).toEqual(app.record);
    const [old, current] = (await list(repository)).timelines;
    expect(current).toMatchObject({ id: result.timeline, current: true });
    expect(await restored({ timeline: old.id })).toEqual(app.record);
  });

  // Only root can set this up on any machine.
  test.runIf(process.getuid?.() === 0)("keeps the group for a member of it", async () => {
    const { app, file, source, repository, record } = await backedUp();
    app.close();
    chownSync(file, -1, 4001);
    vi.spyOn(process, "getuid").mockReturnValue(4000);
    vi.spyOn(process, "getgroups").mockReturnValue([4000, 4001]);
    onTestFinished(() => void vi.restoreAllMocks());
    await restore(repository, source, { replace: true });
    expect(statSync(file).gid).toBe(4001);
    expect(journalOf(file)).toEqual(record);
  });

  test("is refused while protect runs", async () => {
    const { app, file, repository, guarding, restored } = await scene();
    app.close();
    const guard = await guarding();
    await failure(restore(repository, await sqlite(file), { replace: true }), "STORE_OPEN");
    app.commit();
    await guard.sync();
    expect(await restored()).toEqual(app.record);
  });

  test.runIf(LISTS_PROCESSES)("sees a connection that holds no lock", async () => {
    const { source, repository } = await backedUp([]);
    const error = await failure(restore(repository, source, { replace: true }), "STORE_OPEN");
    expect(error.message).toContain(`process ${process.pid}`);
  });

  test.each([
    ["ruined", (app) => writeFileSync(app.file, "no longer a database")],
    ["cut short", (app) => writeFileSync(app.file, readFileSync(app.file).subarray(0, 5000))],
    ["changed unseen", (app) => app.commit() && app.close()],
  ])("of a file that is %s needs takeOver to go to the latest point", async (_, spoil) => {
    const { app, file, source, repository, record } = await backedUp();
    app.close();
    spoil(app);
    const spoiled = readFileSync(file);
    await expect(restore(repository, source, { replace: true })).rejects.toMatchObject({
      hint: expect.stringContaining("--take-over"),
    });
    const { setAside } = await restore(repository, source, { replace: true, takeOver: true });
    expect(journalOf(file)).toEqual(record);
    expect(readFileSync(`${setAside}/app.db`).equals(spoiled)).toBe(true);
  });
});

describe("bad input", () => {
  test.each([
    ["text", "id,name\n1,a\n", /is not a SQLite database\.$/],
    ["random pages, as SQLCipher writes", randomBytes(8192), /encrypted, as by SQLCipher/],
  ])("a file of %s is named for what it is", async (_, bytes, message) => {
    const { repository } = await scene();
    const path = scratch();
    writeFileSync(path("file"), bytes);
    const error = await failure(backup(await sqlite(path("file")), repository), "UNSUPPORTED");
    expect(error.message).toMatch(message);
    expect(readdirSync(path())).toEqual(["file"]);
  });

  test("a mistyped path creates nothing", async () => {
    const { repository } = await scene();
    const path = scratch();
    const source = await sqlite(path("typo.db"));
    await failure(backup(source, repository), "STORE_NOT_FOUND");
    await failure(source.mark("here"), "STORE_NOT_FOUND");
    expect(readdirSync(path())).toEqual([]);
    await failure(backup(await sqlite(path()), repository), "UNSUPPORTED");
  });

  test("a repository in the state folder is refused", async () => {
    const { file, source } = await scene();
    const inside = await openRepository(local(`${file}-stillopen/backups`), PLAIN);
    await failure(backup(source, inside), "INVALID_ARGUMENT");
  });

  test("paths, options, names and closed handles are checked", async () => {
    for (const path of ["", ":memory:", "file:app.db", "sqlite:app.db", "app.db ", 7])
      await failure(sqlite(path), "INVALID_ARGUMENT");
    await failure(sqlite("app.db", { wal: true }), "INVALID_ARGUMENT");
    const source = await sqlite("app.db");
    await failure(source.mark(""), "INVALID_ARGUMENT");
    await failure(source.mark("x".repeat(256)), "LIMIT_EXCEEDED");
    await source[Symbol.asyncDispose]();
    await failure(source.mark("late"), "CLOSED");
  });

  test("links lead to one location, even before the file exists", async () => {
    const path = scratch();
    mkdirSync(path("real"));
    symlinkSync("real", path("folder"));
    symlinkSync("folder/app.db", path("link.db"));
    expect((await sqlite(path("link.db"))).location).toBe(`sqlite:${path("real/app.db")}`);
  });
});
