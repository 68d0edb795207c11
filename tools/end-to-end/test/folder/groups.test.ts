import { fork } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import {
  backup,
  list,
  openRepository,
  protect,
  prune,
  restore,
  status,
  verify,
} from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { folder } from "@stillopen/folder";
import { sqlite } from "@stillopen/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../harness/database.js";
import { closing } from "../../harness/scratch.js";
import { describeTree, namesIn, sceneWith, until, writeTree } from "./trees.js";

const ROUNDS = process.env.STILLOPEN_LONG ? 30 : 3;

const targetsIn =
  (to) =>
  async ({ name, kind }) =>
    kind === "folder" ? folder(join(to, name)) : closing(await sqlite(join(to, name)));

function readPair(to) {
  const db = new Database(join(to, "app.db"));
  const rows = db.prepare("SELECT path, hash FROM uploads").all();
  db.close();
  const hashOf = (file) =>
    fs.existsSync(file) && createHash("md5").update(fs.readFileSync(file)).digest("hex");
  const lacking = rows.filter(({ path, hash }) => hashOf(join(to, "uploads", path)) !== hash);
  return { rows, lacking };
}

async function pairScene() {
  const scene = await sceneWith();
  const { at, repository } = scene;
  let pairs = 0;

  /** Restores both, and finds the file of every row. */
  async function restorePair(options) {
    const to = at(`pair-${pairs++}`);
    fs.mkdirSync(to);
    const results = await restore(repository, targetsIn(to), { all: true, ...options });
    return { to, ...readPair(to), warnings: results.flatMap(({ warnings }) => warnings ?? []) };
  }

  /** Follows both, and looks for every row's file whenever either has moved. */
  function followPair(pollEvery = 50, to = at(`pair-${pairs++}`)) {
    const stop = new AbortController();
    const seen = { paths: undefined, lacking: [], events: [] };
    fs.mkdirSync(to, { recursive: true });
    const onEvent = (event) => {
      seen.events.push(event);
      if (event.type !== "applied" || !fs.existsSync(join(to, "app.db"))) return;
      const { rows, lacking } = readPair(to);
      seen.paths = rows.map(({ path }) => path);
      seen.lacking.push(...lacking);
    };
    const options = { all: true, follow: true, pollEvery, signal: stop.signal, onEvent };
    const done = restore(repository, targetsIn(to), options);
    const end = () => {
      stop.abort();
      return done;
    };
    onTestFinished(end);
    return { to, seen, end };
  }

  async function startUploader() {
    const app = fork(
      new URL("./uploader.js", import.meta.url),
      [process.env.STILLOPEN_LONG ? "1" : "10"],
      { cwd: at(), execArgv: [] },
    );
    onTestFinished(() => void app.kill("SIGKILL"));
    await once(app, "message");
    return app;
  }

  /** An app in this process, which does one thing at a time. */
  async function openApp() {
    const db = new Database(at("app.db")).exec(
      "PRAGMA journal_mode = WAL; CREATE TABLE uploads (path, hash)",
    );
    onTestFinished(() => db.close());
    return {
      sources: [closing(await sqlite(at("app.db"))), folder(scene.top)],
      upload(path, bytes = randomBytes(1000)) {
        writeTree(scene.top, { [path]: bytes });
        db.prepare("INSERT INTO uploads VALUES (?, ?)").run(
          path,
          createHash("md5").update(bytes).digest("hex"),
        );
      },
      remove(path) {
        db.prepare("DELETE FROM uploads WHERE path = ?").run(path);
        fs.rmSync(join(scene.top, path));
      },
    };
  }
  return { ...scene, restorePair, followPair, startUploader, openApp };
}

/** The same database, with something to do just before and just after its point is taken. */
function around(source, before, after) {
  return {
    location: source.location,
    async openSession(purpose) {
      const session = await source.openSession(purpose);
      const capture = session.capture.bind(session);
      session.capture = async (options) => {
        before();
        return capture(options).finally(after);
      };
      return session;
    },
  };
}

test("uploads and deletions race backups and kills, and every restored row has its file", async () => {
  const { at, start, run, repository, restorePair, startUploader } = await pairScene();
  const app = await startUploader();
  const line = "backup sqlite:app.db folder:uploads repository --incremental";
  // On a busy machine a backup may rightly say that it is not sure.
  for (let round = 0, whole = 0; round < ROUNDS || whole === 0; round++) {
    const { code, error } = await run(line);
    if (code === 0) whole++;
    else expect(error.code).toBe("INCOMPLETE");
    // Killed as it copies, between the two copies, and as it publishes.
    const step = ["/control", "/contents", "/backups/"][round % 3];
    const [before, { child, done }] = [countIn(at("repository"), step), start(line)];
    while (child.exitCode === null && countIn(at("repository"), step) === before)
      await new Promise((go) => setTimeout(go, 15));
    child.kill("SIGKILL");
    await done;
  }
  expect(app.exitCode).toBe(null);
  app.kill("SIGKILL");

  const { backups } = await list(repository);
  for (const group of new Set(backups.map((each) => each.group))) {
    const members = backups.filter((each) => each.group === group);
    expect(members.map(({ source }) => source).sort()).toEqual(["app.db", "uploads"]);
    const { rows, lacking, warnings } = await restorePair({ backup: group });
    expect(rows.length).toBeGreaterThan(30);
    if (members.some(({ incomplete }) => incomplete))
      expect(warnings.join()).toContain("incomplete");
    else expect(lacking).toEqual([]);
  }
  await verify(repository);
});

function countIn(top, text) {
  try {
    return fs.readdirSync(top, { recursive: true }).filter((name) => name.includes(text)).length;
  } catch {
    // A draft has gone as it was listed.
    return countIn(top, text);
  }
}

test("files that come before the database's point, or go after it, are in the group", async () => {
  const { repository, restorePair, openApp } = await pairScene();
  const { sources, upload, remove } = await openApp();
  for (const name of ["early", "goes-after"]) upload(name);
  let tries = 0;
  const before = () => upload(`late-${++tries}`);
  const after = () => tries === 1 && remove("goes-after");
  const made = await backup([around(sources[0], before, after), sources[1]], repository);
  expect(made.flatMap(({ warnings }) => warnings)).toEqual([]);
  const { rows, lacking } = await restorePair();
  expect([rows.length, lacking]).toEqual([3, []]);

  const at = Date.now();
  await until(() => Date.now()).toBeGreaterThan(at);
  upload("too-late");
  await backup(sources, repository);
  expect(await restorePair({ at })).toMatchObject({ rows, lacking: [], warnings: [] });
});

test("a pattern's databases join the folder's group, and one that is broken fails alone", async () => {
  const { at, repository, restorePair, openApp } = await pairScene();
  const { sources, upload } = await openApp();
  upload("early");
  new Database(at("other.db")).exec("PRAGMA journal_mode = WAL; CREATE TABLE t (a)").close();
  let late = 0;
  // The folder has been copied by then, and no database has.
  const onProgress = ({ step }) => step === "control-record" && late++ === 0 && upload("late");
  const given = [await sqlite(at("*.db")), sources[1]];
  const made = await backup(given, repository, { onProgress });
  expect(made.map(({ source, group, warnings }) => [source, group, warnings]).sort()).toEqual(
    ["app.db", "other.db", "uploads"].map((name) => [name, made[0].group ?? "some group", []]),
  );
  expect(await restorePair()).toMatchObject({ rows: { length: 2 }, lacking: [], warnings: [] });

  upload("last");
  fs.writeFileSync(at("broken.db"), "This is no database. ".repeat(50));
  await expect(backup(given, repository)).rejects.toThrow(/"broken.db" failed.*3 of 4/);
  expect(await restorePair()).toMatchObject({ rows: { length: 3 }, lacking: [], warnings: [] });
});

test.for(["app.db", "*.db"])(
  "restoreIfAbsent of %s and a folder gives a matching pair",
  async (name) => {
    const { at, repository, openApp } = await pairScene();
    const { sources, upload } = await openApp();
    upload("stored");
    await backup(sources, repository, { attach: true });
    // As after a crash, the last row has arrived and its file has not.
    const guard = closing(await protect(sources[0], repository));
    await guard.ready;
    upload("lost");
    await guard.close();

    fs.mkdirSync(at("new"));
    const database = await sqlite(at("new", name));
    const events = [];
    const fleet = closing(
      await protect(
        [name.includes("*") ? database : closing(database), folder(at("new/uploads"))],
        repository,
        {
          restoreIfAbsent: true,
          onEvent: (event) => events.push(event),
        },
      ),
    );
    await fleet.ready;
    await fleet.close();
    const db = new Database(at("new/app.db"));
    const rows = db.prepare("SELECT path FROM uploads").all();
    db.close();
    expect([rows.map(({ path }) => path), namesIn(at("new/uploads"))]).toEqual([
      ["stored"],
      ["stored"],
    ]);
    const restored = events.find(({ type, source }) => type === "restored" && source === "app.db");
    expect(restored.warnings.join()).toContain("the rows and the files match");
  },
);

test("restoreIfAbsent restores a folder before the database in it, and gives up no later backup for a match", async () => {
  const { at, top, repository } = await sceneWith({ file: "stored" });
  const db = new Database(join(top, "app.db")).exec(
    "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
  );
  onTestFinished(() => db.close());
  const sourcesIn = async (path) => [closing(await sqlite(join(path, "app.db"))), folder(path)];
  const sources = await sourcesIn(top);
  await backup(sources, repository);
  db.exec("INSERT INTO t VALUES ('later')");
  await backup(sources[0], repository);

  const events = [];
  const options = { restoreIfAbsent: true, onEvent: (event) => events.push(event) };
  const fleet = closing(await protect(await sourcesIn(at("new/uploads")), repository, options));
  await fleet.ready;
  await fleet.close();
  const copy = new Database(at("new/uploads/app.db"));
  expect(copy.prepare("SELECT a FROM t").all()).toEqual([{ a: "later" }]);
  copy.close();
  expect(fs.readFileSync(at("new/uploads/file"), "utf8")).toBe("stored");
  expect(events.flatMap(({ warnings = [] }) => warnings).join()).toContain("may lack its file");
});

test("a backup that cannot be sure of every file says so", async () => {
  const { top, repository, restorePair, openApp } = await pairScene();
  const { sources, upload, remove } = await openApp();
  let tries = 0;
  // Nothing watches a folder until it has been seen.
  const before = () => upload(`new-${++tries}/file`);
  const after = () => remove(`new-${tries}/file`);
  const [, made] = await backup([around(sources[0], before, after), sources[1]], repository);
  expect(made.incomplete).toEqual([expect.stringContaining("could not be ensured")]);
  expect((await restorePair()).warnings.join()).toContain("could not be ensured");
  expect(namesIn(top)).toHaveLength(tries);
});

test("a group is published, kept and pruned as one", async () => {
  const { at, repository, restorePair, openApp } = await pairScene();
  const { sources, upload } = await openApp();
  const groupsIn = async () => (await list(repository)).backups.map(({ group }) => group).sort();
  const take = async (name, options, to = repository) => {
    upload(name);
    return (await backup(sources, to, options))[0].group;
  };
  const [first, second] = [await take("a"), await take("b")];

  const driver = local(at("repository"));
  const create = (name, ...rest) =>
    name.startsWith("groups/")
      ? Promise.reject(new Error("No."))
      : driver.objects.create(name, ...rest);
  const objects = new Proxy(driver.objects, {
    get: (real, name) => (name === "create" ? create : (real[name]?.bind?.(real) ?? real[name])),
  });
  const failing = await openRepository(
    { ...driver, objects },
    { encryption: false, retry: { attempts: 1 } },
  );
  await expect(take("c", {}, failing)).rejects.toThrow("No.");
  expect(countIn(at("repository"), "/backups/") - countIn(at("repository"), "/published/")).toBe(2);
  expect(await groupsIn()).toEqual([first, first, second, second].sort());
  expect((await restorePair()).rows).toHaveLength(2);

  // The folder's increment needs its part of the second group, so the database's part stays too.
  await backup(sources[0], repository);
  await backup(sources[1], repository, { incremental: true });
  await prune(repository, { keepLast: 1 });
  expect((await groupsIn()).filter(Boolean)).toEqual([second, second]);
  expect(await restorePair({ backup: second })).toMatchObject({ lacking: [], warnings: [] });
  expect((await restorePair()).warnings.join()).toContain("not backed up to one point");

  const last = await take("d");
  await prune(repository, { keepLast: 1 });
  expect([await groupsIn(), fs.readdirSync(at("repository/groups"))]).toEqual([
    [last, last],
    [last],
  ]);
  expect(await restorePair()).toMatchObject({ rows: { length: 4 }, lacking: [], warnings: [] });
  await verify(repository);
});

test("under protect, a kill at any time leaves a matching pair", async () => {
  const { start, restorePair, startUploader } = await pairScene();
  const app = await startUploader();
  for (let round = 0, newest = 0; round < ROUNDS - 1; round++) {
    const { child, seen, done } = start(
      "protect sqlite:app.db folder:uploads repository --ship-every 100ms",
    );
    await until(() => seen.stderr).toContain('"ready"');
    const look = async () => {
      const { rows, lacking, warnings } = await restorePair();
      if (warnings.join().includes("to one point")) return 0;
      expect(lacking).toEqual([]);
      return Math.max(...rows.map(({ path }) => Number(path.slice(2))));
    };
    for (const before = newest; newest <= before + 100; ) newest = await look();
    child.kill("SIGKILL");
    await done;
    expect(await look()).toBeGreaterThan(newest - 50);
  }
  expect(app.exitCode).toBe(null);
});

test("protect follows files and rows, backs up meanwhile, and stops at the very end", async () => {
  const { at, top, repository, restorePair, openApp, run } = await pairScene();
  const { sources, upload, remove } = await openApp();
  upload("a");
  const fleet = closing(await protect(sources, repository, { shipEvery: 50 }));
  await fleet.ready;
  upload("deep/er/b", randomBytes(5 * 2 ** 20));
  upload("goes", randomBytes(8 * 2 ** 20));
  await fleet.sync();
  expect(await restorePair()).toMatchObject({ rows: { length: 3 }, lacking: [] });

  // It copies while the log goes on, and a file that it has yet to reach goes.
  let isGone = false;
  const onProgress = ({ step }) => {
    if (step !== "control-record" || isGone) return;
    isGone = true;
    remove("goes");
    upload("c");
  };
  expect((await backup(sources[1], repository, { onProgress })).warnings).toEqual([]);
  fs.renameSync(join(top, "deep"), at("deep"));
  fs.renameSync(at("deep"), join(top, "deep"));
  upload("deep/er/d");
  expect((await backup(sources[1], repository, { incremental: true })).fullBecause).toBeUndefined();
  remove("a");
  await fleet.close();

  const { to, rows, lacking, warnings } = await restorePair();
  expect([rows.length, lacking, warnings]).toEqual([3, [], []]);
  expect(describeTree(join(to, "uploads"))).toEqual(describeTree(top));
  await prune(repository, { keepLast: 1 });
  expect((await verify(repository, { drill: true })).drills).toHaveLength(2);
  const { sources: parts } = await run("restore repository out --all");
  expect(parts.map(({ source, time }) => [source, typeof time]).sort()).toEqual([
    ["app.db", "string"],
    ["uploads", "string"],
  ]);
  expect(describeTree(at("out/uploads"))).toEqual(describeTree(top));
});

test("a standby of all has the file of every row, at each of its moves", async () => {
  const { top, repository, followPair, openApp } = await pairScene();
  const { sources, upload, remove } = await openApp();
  upload("0");
  const fleet = closing(await protect(sources, repository, { shipEvery: 50 }));
  await fleet.ready;
  await fleet.sync();
  const { to, seen, end } = followPair();
  await until(() => seen.paths).toEqual(["0"]);
  // Whichever of the two moved first and by itself would leave a row with no file.
  for (let number = 1; number <= 3; number++) {
    upload(String(number));
    remove(String(number - 1));
    await until(() => seen.paths).toEqual([String(number)]);
  }
  await until(() => fs.readdirSync(join(to, "uploads"))).toEqual(namesIn(top));
  await end();
  expect(seen.lacking).toEqual([]);
});

test("a standby follows a protect that goes on from a plain backup", async () => {
  const { repository, followPair, openApp } = await pairScene();
  const { sources, upload } = await openApp();
  upload("0");
  await backup(sources, repository);
  // It reads the whole history again at its 300th look, which must not be what shows it the log.
  const { seen } = followPair(1000);
  await until(() => seen.events).toContainEqual({ type: "ready" });
  const fleet = closing(await protect(sources, repository, { shipEvery: 50 }));
  await fleet.ready;
  upload("1");
  await until(() => seen.paths).toEqual(["0", "1"]);
  expect(seen.lacking).toEqual([]);
});

test("a standby that is far behind shows no row whose file came and went meanwhile", async () => {
  const { at, repository, followPair, openApp } = await pairScene();
  const { sources, upload, remove } = await openApp();
  const db = new Database(at("app.db")).exec("CREATE TABLE ballast (bytes)");
  onTestFinished(() => db.close());
  upload("0");
  const fleet = closing(await protect(sources, repository, { shipEvery: 50 }));
  await fleet.ready;
  await fleet.sync();
  const first = followPair();
  await until(() => first.seen.paths).toEqual(["0"]);
  await first.end();

  upload("passing");
  // More than a standby applies in one step.
  db.exec("INSERT INTO ballast VALUES (randomblob(9000000))");
  await fleet.sync();
  remove("passing");
  upload("1");
  await fleet.close();
  const { seen } = followPair(50, first.to);
  await until(() => seen.paths).toEqual(["0", "1"]);
  expect(seen.lacking).toEqual([]);
});

test("a standby of all stops short of rows whose files never came, and can be promoted", async () => {
  const { repository, followPair, openApp } = await pairScene();
  const { sources, upload } = await openApp();
  upload("stored");
  await backup(sources, repository, { attach: true });
  const guard = closing(await protect(sources[0], repository));
  await guard.ready;
  upload("lost");
  await guard.close();

  const [promoted, other] = [followPair(), followPair()];
  for (const { seen } of [promoted, other]) {
    await until(() => seen.events).toContainEqual({ type: "ready" });
    expect(seen).toMatchObject({ paths: ["stored"], lacking: [] });
  }
  await promoted.end();

  // With no match to wait for, each goes to its latest point.
  const copy = await openRepository(local(`${promoted.to}-repository`), { encryption: false });
  fs.cpSync(repository.location, copy.location, { recursive: true });
  await backup(sources[1], repository);
  await until(() => other.seen.paths).toEqual(["stored", "lost"]);
  await until(() => other.seen.events.map(({ message }) => message).join()).toContain("may lack");

  const made = await backup(closing(await sqlite(join(promoted.to, "app.db"))), copy);
  expect(made.source).toBe("app.db");
});

test("protect says what it cannot keep, and recovers once that has gone", async () => {
  const { top, repository, expectRestore } = await sceneWith({ a: "a" });
  const events = [];
  const guard = closing(
    await protect(folder(top), repository, {
      shipEvery: 50,
      onEvent: (event) => events.push(event),
    }),
  );
  await guard.ready;
  const live = new Database(join(top, "live.db")).exec(
    "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
  );
  await until(() => events).toContainEqual(
    expect.objectContaining({ type: "problem", task: "files" }),
  );
  expect((await status(folder(top))).problems.join()).toContain("live.db");
  live.close();
  await until(() => events).toContainEqual({ type: "recovered", task: "files" });
  await guard.close();
  await expectRestore();
});

test("log and diff tell of files, and a standby follows them", async () => {
  const { at, top, repository, run, start } = await sceneWith({ changes: "old", goes: "x" });
  const guard = closing(await protect(folder(top), repository, { shipEvery: 50 }));
  await guard.ready;
  const { position: first } = await guard.sync();
  const standby = start("restore repository folder:copy --follow --poll-every 100ms");
  await until(() => fs.existsSync(at("copy"))).toBe(true);
  writeTree(top, { changes: "new", "sub/comes": "y" });
  fs.rmSync(join(top, "goes"));
  const { position: last } = await guard.sync();
  await expect
    .poll(() => describeTree(at("copy")), { timeout: 120_000 })
    .toEqual(describeTree(top));
  standby.child.kill("SIGTERM");
  expect((await standby.done).code).toBe(0);

  const { commits } = await run("log repository");
  expect(commits.reduce((sum, { tables }) => sum + (tables.files?.deleted ?? 0), 0)).toBe(1);
  const { changes } = await run(`diff repository ${first + 1}..${last} --table files`);
  expect(
    changes.map(({ key, before, after }) => [[key].flat()[0], before?.size, after?.size]).sort(),
  ).toEqual([
    ["changes", 3, 3],
    ["goes", 1, undefined],
    ["sub/comes", undefined, 1],
  ]);
});

test("once protect has shipped a folder's log, a time after it stopped is not vouched for", async () => {
  const { at, repository, openApp } = await pairScene();
  const { sources, upload } = await openApp();
  upload("0");
  await backup(sources, repository);
  const fleet = closing(await protect(sources, repository, { shipEvery: 50 }));
  await fleet.ready;
  upload("1");
  await fleet.sync();
  await fleet.close();
  const stoppedAt = Date.now();
  await until(() => Date.now()).toBeGreaterThan(stoppedAt + 50);
  const target = await folder(at("restored"));
  await expect(
    restore(repository, target, { source: "uploads", at: stoppedAt + 50 }),
  ).rejects.toMatchObject({ code: "OUT_OF_RANGE" });
  await restore(repository, target, { source: "uploads" });
  expect(fs.readdirSync(at("restored")).sort()).toEqual(["0", "1"]);
});
