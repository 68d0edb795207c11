// Each seed is a series of apps that come, write and are killed under one `protect`. A writer that meets
// a lock of ours ends with an error, which `Writers` reports.
import { backup } from "@stillopen/backup";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { journalOf } from "./journal.js";
import { followerOf, hasEnded, LISTS_PROCESSES, LONG, scene, until } from "./scene.js";
import { expectPrefixes, hasShell, Writers } from "./writers.js";

const SEEDS = Array.from({ length: LONG ? 12 : 1 }, (_, index) => index + 1);
const MODES = ["PASSIVE", "FULL", "RESTART", "TRUNCATE"];

/** Each starts writers. One that is impatient has to be the only one. */
const APPS = [
  (writers, { pauseMs }) => writers.node({ impatient: true, pauseMs }),
  (writers, { mode, pauseMs }) => writers.node({ impatient: true, checkpoints: mode, pauseMs }),
  (writers, { mode, pauseMs }) => writers.shell(mode, pauseMs, true),
  (writers, { pauseMs }) => writers.node({ impatient: true, reopens: true, pauseMs: 15 * pauseMs }),
  (writers, { leastPauseMs }) =>
    writers.node({ impatient: true, pauseMs: leastPauseMs, pragma: "wal_autocheckpoint = 0" }),
  (writers, { leastPauseMs }) =>
    writers.node({ impatient: true, pauseMs: leastPauseMs, pragma: "wal_autocheckpoint = 20" }),
  (writers, { mode, otherMode, pauseMs }) => {
    writers.shell(mode, pauseMs + 3);
    writers.node({ checkpoints: otherMode, pauseMs: 3 });
    writers.node({ reopens: true, pauseMs: 3 });
  },
];

const round = fc.record({
  mode: fc.constantFrom(...MODES),
  otherMode: fc.constantFrom(...MODES),
  pauseMs: fc.integer({ min: 0, max: 3 }),
  commits: fc.integer({ min: 10, max: LONG ? 300 : 40 }),
  hasLongReader: fc.boolean(),
});

/** Every app once, in an order and with habits that the seed decides. */
function roundsOf(seed) {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });
  const [apps] = sample(fc.shuffledSubarray(APPS, { minLength: APPS.length }), 1);
  return sample(round, apps.length).map((habits, index) => ({ ...habits, start: apps[index] }));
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
    const { app, file, guarding, ranges, restored } = await scene();
    app.close();
    const guard = await guarding();
    const writers = new Writers(file);
    for (const each of roundsOf(seed)) await play(writers, { ...each, leastPauseMs: 0 });
    await guard.close();

    const journal = journalOf(file);
    writers.expectWhole(journal);
    const [[from, to], ...others] = await ranges();
    const before = app.record.length;
    expect([to - from, others]).toEqual([journal.length - before, []]);
    const numRuns = LONG ? 10 : 3;
    for (const commits of fc.sample(fc.nat(to - from), { seed, numRuns, unbiased: true }))
      expect(await restored({ position: from + commits })).toEqual(
        journal.slice(0, before + commits),
      );
    expect(await restored()).toEqual(journal);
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
