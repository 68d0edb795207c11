import fc from "fast-check";
import { expect, test } from "vitest";
import { Timeline } from "../src/repository/timeline.ts";
import { backupAt, logObject, timelineOf } from "./made-up.ts";

const spansOf = (ranges) => ranges.map(({ from, to }) => [from.position, to.position]);

test("the log reaches as far as its objects hold every position, by the fewest of them", () => {
  const span = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.nat(6));
  fc.assert(
    fc.property(fc.array(span, { maxLength: 25 }), fc.nat(45), (spans, after) => {
      const log = spans.map(([first, more]) => logObject(first, first + more));
      const holding = (position) =>
        log.filter(({ first, end }) => first <= position && position <= end.position);
      let [reached, fewest] = [after, 0];
      for (; holding(reached + 1).length > 0; fewest++)
        reached = Math.max(...holding(reached + 1).map(({ end }) => end.position));

      const timeline = new Timeline("t", [backupAt(0)], { log });
      expect(timeline.reachFrom(after)).toBe(reached);
      expect(timeline.cover(after, Infinity)).toMatchObject({
        reached,
        objects: { length: fewest },
      });
      expect(timeline.head).toBe(Math.max(0, ...log.map(({ end }) => end.position)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a gap that a backup explains ends a range, and is no hole", () => {
  const backups = [backupAt(1, 2), backupAt(8, 9, { gapAfter: 5 })];
  const timeline = new Timeline("t", backups, { log: [logObject(2, 5), logObject(9, 12)] });
  expect(spansOf(timeline.presentRanges())).toEqual([
    [2, 5],
    [9, 12],
  ]);
  expect(timeline.holes()).toEqual([]);
});

test("a gap that other log has closed ends no range", () => {
  const timeline = timelineOf([backupAt(1, 2), backupAt(8, 9, { gapAfter: 5 })], 12);
  expect(spansOf(timeline.promisedRanges())).toEqual([[2, 12]]);
});

test("a lost object is a hole, and what follows it restores only from a later backup", () => {
  const timeline = timelineOf([backupAt(1, 2), backupAt(8)], 12).without("5-5");
  expect(timeline.holes()).toEqual([{ after: 4, through: 5, object: undefined }]);
  expect(spansOf(timeline.promisedRanges())).toEqual([[2, 12]]);
  expect(spansOf(timeline.presentRanges())).toEqual([
    [2, 4],
    [8, 12],
  ]);
});

test("a cut ends a range, even where its objects are still there", () => {
  const timeline = timelineOf([backupAt(1, 2), backupAt(8)], 12, {
    cuts: [{ timeline: "t", first: 3, last: 8 }],
  });
  expect(spansOf(timeline.presentRanges())).toEqual([
    [2, 2],
    [8, 12],
  ]);
  expect(timeline.holes()).toEqual([]);
});

test("a receipt shows the loss of the newest object", () => {
  const timeline = timelineOf([backupAt(1)], 5, { receipts: [logObject(7, 7)] });
  expect(timeline.holes()).toMatchObject([{ after: 5, through: 7 }]);
});

test("log that was not listed is no hole, and log that is lost after it is one", () => {
  const backups = [backupAt(1), backupAt(8)];
  const listed = (...log) => new Timeline("t", backups, { log, listedAfter: 8 });
  expect(listed(logObject(7, 9), logObject(10, 12)).holes()).toEqual([]);
  expect(listed(logObject(10, 12)).holes()).toMatchObject([{ after: 8, through: 9 }]);
});

test("the work on a long history grows no faster than n log n", () => {
  const readsOf = (count) => {
    let reads = 0;
    const counted = (object) => new Proxy(object, { get: (target, key) => ++reads && target[key] });
    const backups = Array.from({ length: count }, (_, at) =>
      counted(
        backupAt(at * 10, at * 10, at % 10 === 0 ? { gapAfter: Math.max(at * 10 - 10, 0) } : {}),
      ),
    );
    const log = Array.from({ length: count * 10 }, (_, at) => logObject(at + 1, at + 1))
      .filter(({ first }) => (first - 1) % 100 < 90)
      .map(counted);
    const timeline = new Timeline("t", backups, { log });
    expect(timeline.holes()).toEqual([]);
    expect(timeline.presentRanges()).toHaveLength(count / 10);
    return reads;
  };
  expect(readsOf(2000) / readsOf(200)).toBeLessThan(15);
});
