import { expect, test } from "vitest";
import { applyPolicy, checkPolicy } from "../src/upkeep/policy.ts";
import { backupAt, DAY, HOUR, pointAt, timelineOf } from "./made-up.ts";

/** A backup each six hours, for three weeks. */
const BACKUPS = Array.from({ length: 84 }, (_, index) => backupAt(index * 6 + 1));
const HEAD = 500;

/** The positions of the backups that are kept with all later points, and of those that are kept alone. */
function kept(policy, backups = BACKUPS, now = pointAt(HEAD).time) {
  const matches = applyPolicy([timelineOf(backups, HEAD)], policy, now);
  const positions = (wanted) =>
    [
      ...new Set(
        matches.flatMap(([{ end }, onwards]) => (onwards === wanted ? [end.position] : [])),
      ),
    ].sort((a, b) => a - b);
  return { onwards: positions(true), alone: positions(false) };
}

test("keepLast keeps every point since the oldest of that many backups", () => {
  expect(kept({ keepLast: 3 })).toEqual({ onwards: [487, 493, 499], alone: [] });
});

test("a calendar rule keeps the last backup of each period alone, beside the newest point", () => {
  expect(kept({ keepDaily: 3 })).toEqual({ onwards: [499], alone: [451, 475, 499] });
  expect(kept({ keepWeekly: 9 }).alone).toEqual([163, 331, 499]);
});

test("keepWithin keeps a backup from before its stretch of time, and no more than one", () => {
  const { onwards } = kept({ keepWithin: "1d" });
  expect(onwards[0]).toBeLessThanOrEqual(HEAD - 24);
  // The silences of the last two hours do not count as age yet.
  expect(onwards[0]).toBeGreaterThan(HEAD - 24 - 2 - 6);
});

test("a clock that is ahead ages nothing", () => {
  const { onwards } = kept({ keepWithin: "1d" }, BACKUPS, pointAt(HEAD).time + 400 * DAY + HOUR);
  expect(onwards[0]).toBeLessThanOrEqual(HEAD - 24);
});

test("a backup of chosen data sets, or one that was folded, takes no place", () => {
  const backups = [
    backupAt(10),
    backupAt(20),
    backupAt(20, 20, { id: "fold", takenAs: "b20" }),
    backupAt(30, 30, { chosen: ["a"] }),
  ];
  const ids = applyPolicy([timelineOf(backups)], { keepLast: 2 }, pointAt(30).time).map(
    ([{ id }]) => id,
  );
  expect(ids).toEqual(["fold", "b10"]);
});

test.each([{}, { keepLast: 0 }, { keepWithin: 7 }, { keepWithin: "3m" }])(
  "%j is refused",
  (policy) => {
    expect(() => checkPolicy(policy)).toThrow(
      expect.objectContaining({ code: "INVALID_ARGUMENT" }),
    );
  },
);
