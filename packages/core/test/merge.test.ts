import fc from "fast-check";
import { expect, test } from "vitest";
import { endOf } from "../dist/index.js";
import { batchAfter, chainAfter, logOf, merged, START } from "./batches.js";

const UPDATERS = [..."abcd"];
const steps = fc.array(
  fc.record({
    updater: fc.constantFrom(...UPDATERS),
    dataSets: fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }),
  }),
  { minLength: 1, maxLength: 20 },
);
const chainOf = (point, plan) =>
  chainAfter(
    point,
    plan.map(({ updater }) => updater),
    (index) => plan[index].dataSets,
  );
const split = (batches, logs) =>
  Array.from({ length: logs }, (_, log) =>
    logOf(batches.filter(({ updater }) => UPDATERS.indexOf(updater) % logs === log)),
  );

test("a log each, per group or for all merge to one history, from any point", async () => {
  const holds = async (plan, logs, skip) => {
    const history = chainOf(START, plan);
    const from = skip % history.length;
    expect(await merged(split(history, logs))).toEqual(history);
    expect(await merged(split(history, logs), endOf(history[from]))).toEqual(
      history.slice(from + 1),
    );
  };
  await fc.assert(fc.asyncProperty(steps, fc.constantFrom(1, 2, 4), fc.nat(), holds), { seed: 3 });
});

test("two updaters in one log mean different data sets by one token", async () => {
  const history = chainAfter(START, [..."abab"], (index) => [index % 2 ? 20 : 10]);
  expect(await merged([logOf(history)])).toEqual(history);
});

test("batches whose predecessor was lost are passed over, whatever takes their places", async () => {
  const holds = async (before, lost, after) => {
    const kept = chainOf(START, before);
    const orphans = chainOf(endOf(kept.at(-1)), lost).slice(1);
    const later = chainOf(endOf(kept.at(-1)), after);
    const survivors = split([...kept, ...orphans], 4);
    expect(await merged(survivors)).toEqual(kept);
    expect(await merged([...survivors, ...split(later, 2)])).toEqual([...kept, ...later]);
  };
  await fc.assert(fc.asyncProperty(steps, steps, steps, holds), { seed: 4, numRuns: 50 });
});

test("a log that is cut anywhere gives exactly its whole batches", async () => {
  const history = chainAfter(START, [..."aaa"]);
  const ends = history.map((_, index) => logOf(history.slice(0, index + 1)).length);
  const log = logOf(history);
  for (let cut = 0; cut <= log.length; cut++) {
    expect(await merged([log.subarray(0, cut)])).toEqual(history.filter((_, i) => ends[i] <= cut));
  }
});

test("a frame that is larger than one read is taken whole", async () => {
  const history = chainAfter(START, [..."aaa"]);
  history[1].commits[0].changes[0].after = Buffer.alloc(70_000, 7);
  expect(await merged([logOf(history)])).toEqual(history);
});

test("two batches that both chain at one position are damage", async () => {
  const rivals = [logOf([batchAfter(START, "a")]), logOf([batchAfter(START, "b")])];
  await expect(merged(rivals)).rejects.toMatchObject({ code: "DAMAGED" });
});

test("a starting point from another history is refused", async () => {
  const [ours, theirs] = [chainAfter(START, [..."aaa"]), chainAfter(START, [..."aa"])];
  await expect(merged([logOf(ours)], endOf(theirs[1]))).rejects.toMatchObject({
    code: "FOREIGN_HISTORY",
  });
});
