import { expect, test } from "vitest";
import { stirAll } from "../src/protect/fleet-heartbeat.ts";
import { intervalsOf, phaseOf } from "../src/protect/options.ts";
import { checkPaceOf } from "../src/protect/spot-checks.ts";
import { RecentLog } from "../src/upkeep/recent-log.ts";

const MIB = 2 ** 20;
const NAMES = Array.from({ length: 1000 }, (_, index) => `tenant-${index}.db`);

/** The most of these values that fall in any tenth of their range. */
function mostInATenth(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const counts = Array(11).fill(0);
  for (const value of values) counts[Math.floor((10 * (value - least)) / (most - least || 1))]++;
  return Math.max(...counts);
}

test("a heartbeat has a fleet's sources look ten at a time, with other work in between", async () => {
  const together = [];
  let isSameTurn = false;
  const stir = () => {
    if (!isSameTurn) {
      together.push(0);
      isSameTurn = true;
      setImmediate(() => (isSameTurn = false));
    }
    together[together.length - 1]++;
  };
  const members = Array.from({ length: 35 }, () => ({ guard: { stir } }));
  await stirAll(members, 60_000, new AbortController().signal);
  expect(together).toEqual([10, 10, 10, 5]);
});

test("a fleet's idle checks cost no more as it grows, and are spread out", () => {
  expect(checkPaceOf(5, 0.9)).toBe(1);
  const paces = NAMES.map((name) => checkPaceOf(NAMES.length, phaseOf(name)));
  expect(paces.reduce((asOftenAs, pace) => asOftenAs + 1 / pace, 0)).toBeLessThan(10);
  expect(mostInATenth(paces)).toBeLessThan(150);
});

test("a fleet's backups are spread over the last quarter of their interval", () => {
  const hours = NAMES.map(
    (name) => intervalsOf({ incrementalEvery: "8h" }, phaseOf(name)).incremental / 3_600_000,
  );
  expect([Math.min(...hours), Math.max(...hours)].map(Math.round)).toEqual([6, 8]);
  expect(mostInATenth(hours)).toBeLessThan(150);
});

test.each([
  [1, 8 * MIB],
  [64, 32 * MIB],
])("%i sources keep %i bytes of what they have shipped, between compactions", (count, most) => {
  const logs = Array.from({ length: count }, () => new RecentLog(() => count));
  const sealed = Buffer.alloc(MIB / 8);
  for (const round of [1, 2]) {
    for (const log of logs) for (let index = 0; index < 80; index++) log.add(`${index}`, sealed);
    const kept = logs.flatMap((log) => [...log.take().values()]);
    expect(
      kept.reduce((sum, { buffer }) => sum + buffer.byteLength, 0),
      `${round}`,
    ).toBe(most);
  }
});
