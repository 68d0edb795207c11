import { expect, test } from "vitest";
import { FAULTS } from "../dist/world/nemesis.js";
import { LONG, simulate } from "./run.js";

/** Each of these once found a fault. bugs.ts can put the commoner ones back. */
const FINDERS =
  "151 272 321 422 612 848 897 1083 1111 1980 2158 2361 3865 5908 9789 29940 101966 102702 103312 113146 116433 133880 138063 168673 202188".split(
    " ",
  );

const WORK = [
  ...["fuzzy", "snapshot", "sharp", "incremental"].map((mode) => `${mode} backup`),
  ...["commit", "read", "load", "hold", "shipment", "prune", "compaction", "fold", "restore"],
  ...["undo", "restore by time", "restore by mark", "full copy in several parts", "resumed backup"],
];

test("every promise holds, under every fault and beside every kind of work", () => {
  const { status, stderr, lines, totals } = simulate(LONG ? "1-5000" : "1-200", ...FINDERS);
  expect({ status, stderr, lines }).toEqual({ status: 0, stderr: "", lines: [] });
  for (const what of [...FAULTS, ...WORK]) expect(totals.counts[what], what).toBeGreaterThan(3);
}, 1_800_000);

test("a seed gives the same trace, whatever ran before it", () => {
  const seeds = ["1", "2", "3"];
  const tracesOf = (order) =>
    simulate(...order, "--trace")
      .lines.join("\n")
      .split(/\n(?=\{"layout")/);
  const [forwards, backwards] = [tracesOf(seeds), tracesOf(seeds.toReversed())];
  expect(new Set(forwards).size).toBe(seeds.length);
  for (const trace of forwards) expect(trace.split("\n").length).toBeGreaterThan(200);
  expect(backwards.toReversed()).toEqual(forwards);
});

test("a failure prints the command that replays it", () => {
  const [failure, advice] = simulate("1-100", "--bug", "ignore-changed-records").lines;
  const replay = simulate(...advice.split("pnpm simulate ")[1].split(" "));
  expect(replay.status).toBe(1);
  expect(replay.lines).toContain(failure);
});
