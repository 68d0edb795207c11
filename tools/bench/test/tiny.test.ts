import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
// With none named, all of them run.
const SUITES = process.env.STILLOPEN_LONG
  ? []
  : ["commits", "everyday", "recovery", "shipping", "folder", "history", "rows"];

test("the benchmarks run at a tiny size, and their results check", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, "--tiny", ...SUITES]);
  for (const work of [
    "Transfers, 4 × 32",
    "Forward recovery",
    "Memory",
    "on two years",
    "one-row commits",
  ])
    expect(stdout).toContain(work);
  expect(stdout).not.toContain("NaN");
}, 400_000);
