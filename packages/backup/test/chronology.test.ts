import fc from "fast-check";
import { expect, test } from "vitest";
import { Chronology } from "../src/repository/chronology.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.UTC(2030, 0, 1);

/** The position that a restore by time gives, or undefined if it refuses. */
function answerOf(times, time, now) {
  const moments = times.map((each, index) => ({ position: index + 1, time: each }));
  const chronology = new Chronology(moments, now);
  if (chronology.stepAround(time)) return undefined;
  return moments.findLast((each) => chronology.timeOf(each) <= time)?.position;
}

/** A commit each minute for two days. From the 1,000th on, thirty are dated by a clock that is off. */
function busy(offset) {
  const real = Array.from({ length: 2880 }, (_, index) => START + index * MINUTE);
  return { real, times: real.map((time, at) => (at >= 1000 && at < 1030 ? time + offset : time)) };
}

test.each([HOUR, DAY, 400 * DAY, -HOUR, -DAY, -START])(
  "on a busy source, only the times while the clock was off by %i ms are refused",
  (offset) => {
    const { real, times } = busy(offset);
    for (let index = 0; index < real.length; index += index > 990 && index < 1040 ? 1 : 37) {
      const expected = index >= 999 && index < 1030 ? undefined : index + 1;
      expect(answerOf(times, real[index] + 1, real.at(-1) + HOUR), `at ${index}`).toBe(expected);
    }
  },
);

test("whatever the pace of commits, a time gives the right commit or none", () => {
  const pause = fc.oneof(fc.integer({ min: 1, max: MINUTE }), fc.integer({ min: 1, max: 3 * DAY }));
  const short = fc.integer({ min: 1, max: 5 * MINUTE });
  const stretch = (of) => fc.array(of, { minLength: 1, maxLength: 8 });
  const offset = fc.tuple(fc.constantFrom(-1, 1), fc.integer({ min: HOUR, max: 30 * DAY }));
  fc.assert(
    fc.property(
      stretch(pause),
      stretch(short),
      short,
      stretch(pause),
      offset,
      pause,
      (before, during, edge, after, [sign, size], since) => {
        let clock = START;
        const real = [...before, ...during, edge, ...after].map((each) => (clock += each));
        const isWrong = (at) => at >= before.length && at < before.length + during.length;
        const times = real.map((time, at) => (isWrong(at) ? time + sign * size : time));
        for (const [at, time] of real.entries())
          expect([at + 1, undefined]).toContain(answerOf(times, time, clock + since));
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test("the last commits of a clock that was ahead are in doubt from the commit before them", () => {
  const times = [START, START + MINUTE, START + DAY];
  expect(answerOf(times, START + 1, START + HOUR)).toBe(1);
  expect(answerOf(times, START + 10 * MINUTE, START + HOUR)).toBeUndefined();
});

test("a reader whose own clock is behind doubts nothing", () => {
  const { real } = busy(0);
  expect(answerOf(real, real.at(-10), real.at(-1) - HOUR)).toBe(real.length - 9);
});

test("a second leap, into the future, does not put the times after the first in doubt", () => {
  const days = [0, 1, 15, 1.01, 2, 3, 90, 3.01, 4, 5, 12, 18];
  const times = days.map((day) => START + day * DAY);
  expect(answerOf(times, START + 4.5 * DAY, START + 20 * DAY)).toBe(9);
  expect(answerOf(times, START + 16 * DAY, START + 20 * DAY)).toBe(11);
});
