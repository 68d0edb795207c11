import { expect, test } from "vitest";
import { Holdings } from "../dist/model/holdings.js";
import { checkKept, checkRemoved, DAY_MS, HOUR_MS } from "../dist/model/retention.js";
import { Timeline } from "../dist/model/timeline.js";
import { isClear, misplaced } from "../dist/model/wrong-clocks.js";

const START = { position: 0, records: new Map() };
const noonOf = (day) => day * DAY_MS + 12 * HOUR_MS;

/** A timeline with a commit and a full backup at noon of each day. Its positions are the days. */
function daily(days, parent) {
  const timeline = new Timeline(`t${days[0]}`, { ...START, position: days[0] - 1 }, parent);
  for (const day of days) timeline.commits.push({ position: day, trueTime: noonOf(day) });
  timeline.head = days.at(-1);
  return timeline;
}

/** Has the backups of these days, and no log between days that are apart. */
function holding(timelines, days, misdated = []) {
  const backups = days.map((day) => ({
    id: `day ${day}`,
    timeline: timelines.find(({ commits }) => commits.some(({ position }) => position === day)),
    position: day,
    began: noonOf(day),
    ended: noonOf(day),
    misdated: misdated.includes(day),
    reported: true,
  }));
  const ranges = backups.map(({ timeline, position }) => ({
    timeline,
    first: position,
    last: position,
  }));
  return new Holdings(ranges, backups);
}

/** Checks a prune in the evening of day 6, which leaves the backups of `left`. */
function pruneOf(timelines, rules, left, misdated) {
  const before = holding(timelines, [1, 2, 3, 4, 5, 6], misdated);
  const now = noonOf(6) + 6 * HOUR_MS;
  const after = holding(timelines, left);
  const pruning = { rules, began: now, ended: now, stepsBack: [], before, after };
  const histories = before.tips.map(({ history }) => history);
  return () => {
    for (const history of histories) checkKept(history, pruning);
    checkRemoved(histories, pruning);
  };
}

const week = () => [daily([1, 2, 3, 4, 5, 6])];

test.each([
  [{ keepLast: 2 }, [5, 6], [6]],
  [{ keepDaily: 3 }, [4, 5, 6], [5, 6]],
  // Day 4 of 1970 was a Monday.
  [{ keepWeekly: 2 }, [3, 6], [6]],
  [{ keepWithin: 2 * DAY_MS }, [4, 5, 6], [5, 6]],
])("%o keeps %j: neither fewer nor all", (rules, right, tooFew) => {
  expect(pruneOf(week(), rules, right)).not.toThrow();
  expect(pruneOf(week(), rules, tooFew)).toThrow(`against ${Object.keys(rules)[0]}`);
  expect(pruneOf(week(), rules, [1, 2, 3, 4, 5, 6])).toThrow("left backup day 1");
});

test("a timeline that continues its parent shares one history with it", () => {
  const parent = daily([1, 2, 3]);
  expect(pruneOf([parent, daily([4, 5, 6], parent)], { keepLast: 1 }, [6])).not.toThrow();
});

test("a displaced history is kept on its own", () => {
  const timelines = [daily([1, 2, 3]), daily([4, 5, 6])];
  expect(pruneOf(timelines, { keepLast: 1 }, [3, 6])).not.toThrow();
  expect(pruneOf(timelines, { keepLast: 1 }, [6])).toThrow("position 3");
});

test("a misdated backup may cost a calendar rule one period, and no more", () => {
  expect(pruneOf(week(), { keepDaily: 3 }, [5, 6], [6])).not.toThrow();
  expect(pruneOf(week(), { keepDaily: 3 }, [6], [6])).toThrow("against keepDaily");
});

test("a restore by time may trust a wrong time only if no step back gives it away", () => {
  const commitsAt = (...times) =>
    times.map((time, position) => ({ position, time, trueTime: position * HOUR_MS }));
  const at = 1.5 * HOUR_MS;
  const exposed = commitsAt(0, DAY_MS, 2 * HOUR_MS);
  expect(misplaced(exposed, at, 1)).toBeUndefined();
  expect(misplaced(exposed, at, 0)).toBe(exposed[1]);
  expect(misplaced(exposed, at, 2)).toBe(exposed[2]);
  expect(misplaced(commitsAt(0, 1.9 * HOUR_MS, 2 * HOUR_MS), at, 0)).toBeUndefined();
});

test("only times near a wrong clock may be refused", () => {
  const spells = [{ from: DAY_MS, to: DAY_MS + HOUR_MS, skewMs: 2 * DAY_MS }];
  const clearOn = (today, ...days) =>
    days.filter((day) => isClear(spells, day * DAY_MS, noonOf(day), noonOf(today)));
  expect(clearOn(4, 0, 1, 2, 3, 4)).toEqual([0, 4]);
  expect(clearOn(2, 0, 1, 2)).toEqual([0, 2]);
});

test("a second leap just after what the first showed leaves the time between in doubt", () => {
  const first = { from: 0, to: HOUR_MS, skewMs: 2 * DAY_MS };
  const at = 2 * DAY_MS + 1.5 * HOUR_MS;
  const isClearBefore = (from) =>
    isClear([first, { from, to: from + HOUR_MS, skewMs: 9 * DAY_MS }], at, at, 5 * DAY_MS);
  expect([isClearBefore(at + HOUR_MS), isClearBefore(at + 2 * HOUR_MS)]).toEqual([false, true]);
});
