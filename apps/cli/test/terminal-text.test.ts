import { expect, test } from "vitest";
import { linesOfListing } from "../modules/output/listing.js";
import { linesOf, scratch } from "./command-line.js";

test("a listing shows the gaps between ranges", () => {
  const range = (from, to) => ({
    from: { position: from, time: 0 },
    to: { position: to, time: 0 },
    until: 0,
  });
  const timelines = [
    {
      id: "a",
      ranges: [range(2, 5), range(9, 9), range(10, 12)],
      marks: [{ position: 10, time: 0 }],
    },
    { id: "b", ranges: [range(12, 12)], marks: [], parent: { position: 5 }, current: true },
  ];
  const lines = linesOfListing({
    location: "r",
    sources: [{ name: "s" }],
    timelines: timelines.map((each) => ({ ...each, source: "s", kind: "store" })),
    backups: [],
    problems: [],
  });
  expect(lines.filter((line) => line.includes("Gap"))).toEqual([
    "  Gap: positions 6 to 8 cannot be restored",
  ]);
  expect(lines.slice(3, 7)).toEqual([
    'Source "s" (store)',
    "  Position          2       5       6       9       10      12",
    "  a                 ━━━━━━━━━┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄━━━━━━━━◆━━━━━━━━",
    "  b                         └┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄━ current",
  ]);
});

test.each([
  "nonsense",
  "driver",
  "list",
  "list r extra",
  "list r --passphrase=hunter2",
  "list gs://user:hunter2@bucket",
  "backup s r --mode blurry",
  "backup s",
  "backup a b r --logs l",
  "undo s 5..3",
  "protect s r --ship-every 5",
  "restore r t --take-over",
  "restore r t --position 1.5",
  "restore r t --position 1 --at 2026-01-01",
  "restore r t --at yesterday",
  "import ftp://bucket d",
  "import s d --logs gs:bucket",
  "list r --driver ./missing.js",
])("%s is wrong usage", async (line) => {
  const { run, names } = scratch();
  const { code, stdout, stderr } = await run(`${line} --json`);
  expect([code, JSON.parse(stdout).error.code]).toEqual([2, "INVALID_ARGUMENT"]);
  expect(stderr).toMatch(/^Error: .*\nHint: .*\n$/m);
  expect(stdout + stderr).not.toMatch(/hunter2|\n +at /);
  expect(names()).toEqual([]);
});

test("names, paths and input cannot drive the terminal", async () => {
  const { run } = scratch();
  const evil = "a\u001b[2J\u009b\u202e\rb\nforged";
  const results = [
    await run(["import", evil, evil], { input: linesOf(1) }),
    await run(["import", evil, evil, "--json"], { input: linesOf(1) }),
    await run(["import", evil, evil], { input: `{${evil}` }),
    await run(["export", evil, "other"]),
    await run(["backup", evil, `r${evil}`, "--no-encryption"]),
    await run(["list", `r${evil}`]),
    await run([evil]),
  ];
  expect(results.map(({ code }) => code)).toEqual([0, 0, 1, 1, 0, 0, 2]);
  expect(JSON.parse(results[1].stdout).dataSet).toBe(evil);
  for (const { stdout, stderr } of results) {
    expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}|\u202e|^forged/mu);
  }
});
