import { expect, test } from "vitest";
import { Needs } from "../src/upkeep/needs.ts";
import { backupAt, historyOf, pointAt, timelineOf } from "./made-up.ts";

const BACKUPS = [
  backupAt(1, 2),
  backupAt(10, 10, { parent: "b2" }),
  backupAt(18, 20, { borrows: ["killed"] }),
  backupAt(30),
];

function needsOf(matched, { unfinished = [], withoutReceipt } = {}) {
  const timeline = timelineOf(BACKUPS, 35);
  const needs = new Needs([]);
  needs.add(
    { history: historyOf([timeline], withoutReceipt), unfinished },
    matched,
    ({ alive }) => alive,
  );
  return {
    backups: [...needs.backups].sort(),
    cuts: needs.cutsOf(timeline).map(({ first, last }) => [first, last]),
  };
}

test("the newest point stays, though no rule matches it", () => {
  expect(needsOf([])).toEqual({ backups: ["b30"], cuts: [[1, 30]] });
});

test("a backup that is kept alone keeps its chain, and only the log that those need", () => {
  expect(needsOf([[BACKUPS[1], false]])).toEqual({
    backups: ["b10", "b2", "b30"],
    cuts: [
      [1, 1],
      [3, 10],
      [11, 30],
    ],
  });
});

test("a backup that is kept onwards keeps all that follows it, and the folders that those borrow from", () => {
  expect(needsOf([[BACKUPS[1], true]])).toEqual({
    backups: ["b10", "b2", "b20", "b30", "killed"],
    cuts: [
      [1, 1],
      [3, 10],
    ],
  });
});

test("until the newest backup has its receipt, the one before it stays", () => {
  expect(needsOf([], { withoutReceipt: ["b30"] })).toEqual({
    backups: ["b20", "b30", "killed"],
    cuts: [[1, 18]],
  });
});

test.each([
  [true, ["b20", "b30", "killed", "running"], [[1, 18]]],
  [false, ["b30"], [[1, 30]]],
])("an unfinished backup keeps what it builds on if it is alive: %s", (alive, backups, cuts) => {
  const control = { timeline: "t", uses: ["b20"], logAfter: 18, state: { point: pointAt(25) } };
  expect(needsOf([], { unfinished: [{ id: "running", control, alive }] })).toEqual({
    backups,
    cuts,
  });
});
