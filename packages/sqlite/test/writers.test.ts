import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { backup, list, openRepository, status, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { startChild } from "../../../tools/end-to-end/harness/child.js";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { journalOf } from "./journal.js";
import { App, followerOf, hasEnded, LISTS_PROCESSES, LONG, PLAIN, scene, until } from "./scene.js";
import { expectPrefixes, hasShell, Writers } from "./writers.js";

describe.runIf(hasShell())("with the sqlite3 shell and Node writing", () => {
  test("while they checkpoint all the time and are killed, every commit is a restore point", async () => {
    const here = await scene();
    const { app, file, repository, guarding, ranges } = here;
    app.close();
    const guard = await guarding();
    const writers = new Writers(file);
    for (const [first, second] of [
      ["TRUNCATE", "PASSIVE"],
      ["PASSIVE", "RESTART"],
      ["FULL", "TRUNCATE"],
    ]) {
      writers.shell(first, 5);
      writers.node({ checkpoints: second, pauseMs: 5 });
      await writers.advance(LONG ? 200 : 30);
      await writers.kill();
    }
    await guard.close();

    const journal = journalOf(file);
    writers.expectWhole(journal);
    const [[from, to], ...others] = await ranges();
    expect([to - from, others]).toEqual([journal.length - app.record.length, []]);
    const middle = Math.round((to - from) / 3);
    expect(await here.restored({ position: from + middle })).toEqual(journal.slice(0, 3 + middle));
    await expectPrefixes(here, journal, LONG ? 20 : 4);
    await verify(repository, { drill: true });
  });

  test("backups, marks and status from other handles, and a second repository, leave no gap", async () => {
    const here = await scene();
    const { file, path, repository, guarding, ranges, restored } = here;
    const second = await openRepository(local(path("second")), PLAIN);
    const leader = await guarding({}, await sqlite(file), second);
    const guard = await guarding();
    const writers = new Writers(file);
    writers.shell("TRUNCATE");
    writers.node({ checkpoints: "RESTART" });
    await writers.advance(5);

    const before = writers.acknowledged();
    await (await sqlite(file)).mark("here");
    await backup(await sqlite(file), repository, { mode: "snapshot" });
    const increment = await backup(await sqlite(file), repository, { incremental: true });
    expect(increment.parent).toBeDefined();
    expect((await status(await sqlite(file))).problems).toEqual([]);
    const shipped = writers.acknowledged();
    await leader.close();
    await writers.advance(20);
    await writers.kill();
    await guard.close();

    const journal = journalOf(file);
    writers.expectWhole(journal);
    expect([(await ranges()).length, (await ranges(second)).length]).toEqual([1, 1]);
    expect(await restored({ mark: "here" })).toEqual(expect.arrayContaining(before));
    expect(await restored({}, second)).toEqual(expect.arrayContaining(shipped));
    await expectPrefixes(here, journal);
  });

  test.runIf(LISTS_PROCESSES)("a killed follower comes back, and no restore is wrong", async () => {
    const here = await scene();
    const { file, guarding } = here;
    const guard = await guarding();
    const writers = new Writers(file);
    writers.shell("TRUNCATE");
    writers.node({ checkpoints: "PASSIVE" });
    for (let kills = 0; kills < (LONG ? 10 : 2); kills++) {
      await writers.advance(10);
      const pid = await followerOf(file);
      process.kill(pid, "SIGKILL");
      await until(() => hasEnded(pid));
      const before = writers.acknowledged();
      await guard.sync();
      expect(await here.restored()).toEqual(expect.arrayContaining(before));
    }
    await writers.kill();
    await guard.close();
    const journal = journalOf(file);
    writers.expectWhole(journal);
    await expectPrefixes(here, journal, 1);
  });

  test("a rollback-journal backup is a commit prefix", async () => {
    const { file, source, repository, restored } = await scene([]);
    const writers = new Writers(file);
    writers.shell("PASSIVE");
    writers.node();
    await writers.advance(5);
    const before = writers.acknowledged();
    await backup(source, repository);
    await writers.kill();
    const tokens = await restored();
    expect(tokens).toEqual(journalOf(file).slice(0, tokens.length));
    expect(tokens).toEqual(expect.arrayContaining(before));
  });
});

test("an app that protects itself exits by itself, with every commit shipped", async () => {
  const { app, file, path, restored, ranges } = await scene();
  app.close();
  const writers = new Writers(file);
  const writer = writers.node({
    repository: path("repository"),
    count: 60,
    checkpoints: "TRUNCATE",
  });
  expect(await writer.exited).toBe(0);
  expect(await restored()).toEqual([...app.record, ...writer.acknowledged()]);
  expect((await ranges()).map(([from, to]) => to - from)).toEqual([60]);
});

test.runIf(LISTS_PROCESSES)(
  "where every process protects, a killed one's follower hands over and ends",
  async () => {
    const here = await scene();
    const { app, file, path, ranges, guarding } = here;
    app.close();
    const writers = new Writers(file);
    const options = { repository: path("repository"), checkpoints: "TRUNCATE" };
    const first = writers.node(options);
    await first.message();
    await writers.node(options).message();
    await writers.advance(10);
    const follower = await followerOf(file, first.pid);
    await first.kill();
    await until(() => hasEnded(follower));
    await writers.advance(20);
    const guard = await guarding();
    await writers.kill();
    await guard.close();

    const journal = journalOf(file);
    writers.expectWhole(journal);
    expect(await ranges()).toHaveLength(1);
    await expectPrefixes(here, journal);
  },
);

test.runIf(LISTS_PROCESSES)(
  "an app's checkpoint ends, though our reader has moved into the slot that it waits for",
  async () => {
    const { app, file, guarding, ranges, restored } = await scene();
    const guard = await guarding();
    const checkpointer = startChild(new URL("./checkpointer.js", import.meta.url), file);
    await checkpointer.message();
    app.db.pragma("wal_checkpoint(TRUNCATE)");
    app.commit();
    await guard.sync();
    // This reader keeps the first slot, so ours goes on to the second.
    const reader = new Database(file).exec("BEGIN; SELECT * FROM journal");
    app.commit();
    await guard.sync();
    const follower = await followerOf(file);
    process.kill(follower, "SIGSTOP");
    try {
      app.commit();
      checkpointer.send("now");
      const writeLock = new RegExp(`WRITE ${checkpointer.pid} \\S+ 120 `);
      await until(() => writeLock.test(readFileSync("/proc/locks", "utf8")));
      checkpointer.pause();
      reader.close();
    } finally {
      process.kill(follower, "SIGCONT");
    }
    await guard.sync();
    checkpointer.resume();
    expect(await checkpointer.message((message) => message !== "ready")).toMatchObject({ busy: 0 });
    app.commit();
    await guard.close();
    expect(await ranges()).toHaveLength(1);
    expect(await restored()).toEqual(app.record);
  },
);

// How far it grows between resets depends on when the follower gets a processor.
test.each([
  ["never checkpoints", 0],
  ["checkpoints", 1000],
])(
  "the WAL is reset again and again under a writer that never rests and %s, and emptied when it has gone",
  async (_, frames) => {
    const { app, file, guarding, restored, ranges } = await scene();
    app.close();
    const guard = await guarding();
    const writers = new Writers(file);
    writers.node({ impatient: true, pauseMs: 0, pragma: `wal_autocheckpoint = ${frames}` });
    const wal = openSync(`${file}-wal`, "r");
    onTestFinished(() => closeSync(wal));
    const salts = new Set();
    await until(() => {
      const salt = Buffer.alloc(8);
      if (readSync(wal, salt, { position: 16 }) > 0) salts.add(salt.toString("hex"));
      return salts.size > (LONG ? 20 : 3);
    });
    await writers.kill();
    await until(() => statSync(`${file}-wal`).size === 0);
    await guard.close();
    expect(await ranges()).toHaveLength(1);
    const journal = journalOf(app.file);
    writers.expectWhole(journal);
    expect(await restored()).toEqual(journal);
  },
);

test.each([
  ["WAL", "no reader"],
  ["DELETE", "no reader"],
  ["WAL", "a long reader"],
])(
  "two databases, one in journal mode %s, are captured at one point beside %s",
  async (mode, reader) => {
    const { app, path, source, repository, restored } = await scene();
    const other = new App(path("other.db"), [`journal_mode = ${mode}`]);
    other.commit(3);
    for (const { db } of reader === "no reader" ? [] : [app, other])
      db.exec("BEGIN; SELECT * FROM journal");
    const writer = new Writers(app.file).node({
      alsoTo: other.file,
      pauseMs: 5,
      impatient: mode === "WAL",
    });
    await until(() => writer.acknowledged().length > 5);
    await backup([source, await sqlite(other.file)], repository);
    const count = writer.acknowledged().length;
    await until(() => writer.acknowledged().length > count);
    await writer.kill();

    const [first, second] = [
      await restored({ source: "app.db" }),
      await restored({ source: "other.db" }),
    ];
    expect(first.length).toBeGreaterThan(8);
    // Each token goes to the first and then to the second.
    expect([first, first.slice(0, -1)]).toContainEqual(second);
    expect(new Set((await list(repository)).backups.map(({ group }) => group)).size).toBe(1);
  },
);
