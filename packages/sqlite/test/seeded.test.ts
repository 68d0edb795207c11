// Each seed is a series of apps that come, write and are killed under one `protect`. A writer that meets
// a lock of ours ends with an error, which `Writers` reports.
import { execFileSync } from "node:child_process";
import { backup, openRepository } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { journalOf } from "./journal.js";
import { App, followerOf, hasEnded, LISTS_PROCESSES, LONG, PLAIN, scene, until } from "./scene.js";
import { expectPrefixes, hasShell, Writers } from "./writers.js";

const SEEDS = Array.from({ length: LONG ? 12 : 1 }, (_, index) => index + 1);
const MODES = ["PASSIVE", "FULL", "RESTART", "TRUNCATE"];

/** The first two are logged in pieces. None adds to the journal. */
const LARGE_COMMITS = [
  "CREATE TABLE filler AS SELECT randomblob(3e6)",
  "VACUUM",
  "DROP TABLE filler",
];

/** Each starts writers. One that is impatient has to be the only one. */
const APPS = [
  (writers, { pauseMs }) => writers.node({ impatient: true, pauseMs }),
  (writers, { modes, pauseMs }) =>
    writers.node({ impatient: true, checkpoints: modes[0], pauseMs }),
  (writers, { modes, pauseMs }) => writers.shell(modes[1], pauseMs, true),
  (writers, { pauseMs }) => writers.node({ impatient: true, reopens: true, pauseMs: 15 * pauseMs }),
  (writers, { leastPauseMs }) =>
    writers.node({ impatient: true, pauseMs: leastPauseMs, pragma: "wal_autocheckpoint = 0" }),
  (writers, { leastPauseMs }) =>
    writers.node({ impatient: true, pauseMs: leastPauseMs, pragma: "wal_autocheckpoint = 20" }),
  (writers, { modes, pauseMs }) => {
    writers.shell(modes[2], pauseMs + 3);
    writers.node({ checkpoints: modes[3], pauseMs: 3 });
    writers.node({ reopens: true, pauseMs: 3 });
  },
];

const round = fc.record({
  pauseMs: fc.integer({ min: 0, max: 3 }),
  commits: fc.integer({ min: 10, max: LONG ? 300 : 40 }),
  hasLongReader: fc.boolean(),
});

/** Every app and every checkpoint mode once, in an order and with habits that the seed decides. */
function roundsOf(seed) {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });
  const [apps] = sample(fc.shuffledSubarray(APPS, { minLength: APPS.length }), 1);
  const [modes] = sample(fc.shuffledSubarray(MODES, { minLength: MODES.length }), 1);
  return sample(round, apps.length).map((habits, index) => ({
    ...habits,
    modes,
    start: apps[index],
  }));
}

async function play(writers, { start, ...habits }, meanwhile = () => {}) {
  const reader =
    habits.hasLongReader && new Database(writers.file).exec("BEGIN; SELECT * FROM journal");
  start(writers, habits);
  // A blocking checkpoint with a busy timeout would wait for the reader for as long as we wait for it.
  if (reader && start !== APPS.at(-1)) await writers.advance(habits.commits);
  if (reader) reader.exec("COMMIT");
  await writers.advance(3);
  await meanwhile();
  await writers.advance(habits.commits);
  await writers.kill();
  if (reader) reader.close();
}

describe.runIf(hasShell() && LISTS_PROCESSES).each(SEEDS)("seed %i", (seed) => {
  test("no app meets a lock, and every commit is a restore point", async () => {
    const { app, file, path, guarding, ranges, restored } = await scene();
    const version = app.db.prepare("SELECT sqlite_version()").pluck().get();
    expect(execFileSync("sqlite3", ["--version"], { encoding: "utf8" })).not.toContain(
      `${version} `,
    );
    app.close();
    const guard = await guarding();
    const neighbour = new App(path("neighbour.db"));
    const itsRepository = await openRepository(local(path("neighbour")), PLAIN);
    const itsGuard = await guarding({}, closing(await sqlite(neighbour.file)), itsRepository);
    expect(await followerOf(neighbour.file)).toBe(await followerOf(file));

    const writers = new Writers(file);
    let beforeLarge = 0;
    for (const [index, each] of roundsOf(seed).entries()) {
      await play(writers, { ...each, leastPauseMs: 0 }, () => neighbour.commit(3));
      if (index !== seed % (APPS.length - 1)) continue;
      beforeLarge = journalOf(file).length;
      for (const sql of LARGE_COMMITS) app.db.exec(sql);
      app.close();
    }
    await Promise.all([guard.close(), itsGuard.close()]);

    const journal = journalOf(file);
    writers.expectWhole(journal);
    const [[from, to], ...others] = await ranges();
    const before = app.record.length;
    expect([to - from, others]).toEqual([journal.length - before + LARGE_COMMITS.length, []]);
    const sampled = fc.sample(fc.nat(to - from), { seed, numRuns: LONG ? 10 : 3, unbiased: true });
    const atVacuum = beforeLarge - before + 2;
    for (const commits of [...sampled, atVacuum]) {
      const large = Math.min(Math.max(before + commits - beforeLarge, 0), LARGE_COMMITS.length);
      expect(await restored({ position: from + commits })).toEqual(
        journal.slice(0, before + commits - large),
      );
    }
    expect(await restored()).toEqual(journal);
    expect(await restored({}, itsRepository)).toEqual(neighbour.record);
  });

  test("nor while followers are killed and backups run, and no restore is wrong", async () => {
    const here = await scene();
    const { app, file, source, repository, guarding } = here;
    app.close();
    const guard = await guarding();
    const writers = new Writers(file);
    const killFollower = async () => {
      const pid = await followerOf(file);
      process.kill(pid, "SIGKILL");
      await until(() => hasEnded(pid));
      await guard.sync();
    };
    const events = [
      killFollower,
      () => backup(source, repository, { mode: "snapshot" }),
      () => backup(source, repository),
      () => backup(source, repository, { incremental: true }),
    ];
    for (const [index, each] of roundsOf(-seed).entries()) {
      // With no pause, a writer would commit gigabytes while a backup runs.
      const paced = { ...each, pauseMs: each.pauseMs + 5, leastPauseMs: 5 };
      await play(writers, paced, events[(index + seed) % events.length]);
    }
    await guard.close();

    const journal = journalOf(file);
    writers.expectWhole(journal);
    await expectPrefixes(here, journal, LONG ? 4 : 1);
  });
});
