import { expect, test } from "vitest";
import { familyOf } from "../dist/layouts.js";
import { FAULTS } from "../dist/world/nemesis.js";
import { LONG, simulate } from "./run.js";

/** Each of these once found a fault. bugs.ts can put the commoner ones back. */
const FINDERS =
  "151 272 321 422 612 848 897 1083 1111 1980 2158 2361 3865 5908 9789 29940 101966 102702 103312 113146 116433 133880 138063 168673 202188".split(
    " ",
  );

/** 200 crowds and 70 stories: a story takes as long as four crowds. */
const USUAL = Array.from({ length: 300 }, (_, index) => index + 1)
  .filter((seed) => seed <= 210 || familyOf(seed) === "crowd")
  .map(String);

/** Stories that reach the rarest of the states below. */
const RARE = ["243", "357", "378"];

const WORK = [
  ...["fuzzy", "snapshot", "sharp", "incremental"].map((mode) => `${mode} backup`),
  ...["commit", "read", "load", "hold", "shipment", "prune", "compaction", "fold", "restore"],
  ...["undo", "restore by time", "restore by mark"],
  ...["clear", "clear in pieces", "undo of a clear", "watched commit"],
];

/** Without these, a check of the model would hold for want of anything to check. */
const STATES = [
  ...["full copy in several parts", "resumed backup", "gap beside other work"],
  ...["a limit", "lack of room", "detach", "an unattached backup"].map((why) => `gap by ${why}`),
  ...[
    "gap after an interrupted backup",
    "increment after a gap",
    "increment by protect after a gap",
  ],
  ...["commit in several pieces", "piece pruned"],
  ...["stop in an outage", "only backup lost", "false marker"],
  ...["to the latest point", "to an earlier point", "of a copy", "of nothing", "cut short"].map(
    (how) => `replace ${how}`,
  ),
  ...[
    "take-over by a stranger",
    "take-over by a descendant",
    "two current timelines",
    "copy beside an idle original",
    "timeline removed",
  ],
  ...["by age", "by count", "by calendar", "of several histories"].map((how) => `prune ${how}`),
  ...["source", "pruner"].flatMap((whose) => [`${whose}'s clock ahead`, `${whose}'s clock behind`]),
  ...["time refused", "time answered after a wrong clock", "clock ahead for long"],
];

test("every promise holds, under every fault and beside every kind of work", () => {
  const { status, stderr, lines, totals } = simulate(
    ...(LONG ? ["1-5000"] : [...USUAL, ...RARE]),
    ...FINDERS,
  );
  expect({ status, stderr, lines }).toEqual({ status: 0, stderr: "", lines: [] });
  for (const what of [...FAULTS, ...WORK]) expect(totals.counts[what], what).toBeGreaterThan(3);
  for (const state of STATES) expect(totals.counts[state], state).toBeGreaterThan(1);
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
