import { expect, test } from "vitest";
import { dueTimes, mostOverdue, outdatedTasks } from "../src/protect/schedule.ts";
import { backupAt, DAY, HOUR, MINUTE, pointAt, timelineOf } from "./made-up.ts";

const EVERY = {
  ship: 1000,
  incremental: 6 * HOUR,
  full: 7 * DAY,
  compact: 10 * MINUTE,
  prune: 6 * HOUR,
  drill: 7 * DAY,
  scrub: HOUR,
};
const [FULL_AT, LAST_AT, NOW] = [1, 10, 12].map((position) => pointAt(position).time);

function due({
  reports = {},
  backups = [backupAt(1), backupAt(10, 10, { parent: "b1" })],
  ...rest
} = {}) {
  const situation = {
    timeline: timelineOf(backups, 12),
    reports: new Map(Object.entries(reports)),
    head: 12,
    now: NOW,
    ...rest,
  };
  return Object.fromEntries(dueTimes(EVERY, situation).map(({ job, ...when }) => [job, when]));
}

test("backups are due by when the last ones started", () => {
  expect(due()).toMatchObject({
    full: { at: FULL_AT + 7 * DAY, idle: false },
    incremental: { at: LAST_AT + 6 * HOUR, idle: false },
  });
});

test("a source whose records are as the last backup has them needs none", () => {
  expect(due({ dataSets: [] }).incremental.idle).toBe(true);
  expect(due({ dataSets: [{ id: 1, count: 1, digest: 1 }] }).incremental.idle).toBe(false);
});

test("an unlogged load, or a failed backup, makes an increment due at once", () => {
  expect(due({ dataSets: [{ id: 11, origin: 3 }] }).incremental).toEqual({ at: 0, idle: false });
  expect(due({ reports: { backup: { problem: "No." } } }).incremental).toEqual({
    at: 0,
    idle: false,
  });
});

test("what a wrong clock dated in the future silences nothing", () => {
  const time = NOW + 400 * DAY;
  const { full, prune } = due({
    backups: [backupAt(1, 1, { startedAt: time })],
    reports: { prune: { time } },
  });
  expect(Math.max(full.at, prune.at)).toBeLessThan(NOW);
});

test("damage that a drill found stops pruning, and brings the next full backup forward", () => {
  const reports = { drill: { time: NOW, problem: "Damaged.", code: "DAMAGED" } };
  expect(due({ reports })).toMatchObject({
    prune: { at: Infinity },
    full: { at: FULL_AT + 6 * HOUR },
  });
});

test("the job that has waited longest goes first, and a full backup stands in for an increment", () => {
  const times = (at) =>
    Object.entries(at).map(([job, time]) => ({ job, at: time, idle: job === "scrub" }));
  expect(mostOverdue(times({ compact: 5, drill: 3, scrub: 1 }), 9)).toBe("drill");
  expect(mostOverdue(times({ incremental: 1, full: 8 }), 9)).toBe("full");
  expect(mostOverdue(times({ prune: 10 }), 9)).toBeUndefined();
});

test("turning a task off clears its failure, but not damage that it found", () => {
  const reports = new Map([
    ["prune", { problem: "Denied.", code: "ACCESS_DENIED" }],
    ["drill", { problem: "Damaged.", code: "DAMAGED" }],
  ]);
  expect(outdatedTasks({ ...EVERY, prune: Infinity, drill: Infinity }, reports)).toEqual(["prune"]);
});
