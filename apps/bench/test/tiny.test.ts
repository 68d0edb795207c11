import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

test("every benchmark runs at a tiny size, and its results check", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, "--tiny"]);
  for (const work of ["Transfers, 4 × 32", "Forward recovery", "Memory", "ten times the data"])
    expect(stdout).toContain(work);
  expect(stdout).not.toContain("NaN");
}, 400_000);
