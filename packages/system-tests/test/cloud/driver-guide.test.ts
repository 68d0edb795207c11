import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { scratch } from "../../harness/scratch.js";

const page = readFileSync(new URL("../../../../docs/drivers.md", import.meta.url), "utf8");
const programs = new Map(
  [...page.matchAll(/```js\r?\n(\/\/ (\S+).*?)```/gs)].map(([, code, name]) => [name, code]),
);

/** Runs one of the page's programs in a project that holds them all, and gives what it prints. */
async function run(program) {
  const path = scratch();
  symlinkSync(
    fileURLToPath(new URL("../../node_modules", import.meta.url)),
    path("node_modules"),
    "junction",
  );
  for (const [name, code] of programs) writeFileSync(path(name), code);
  const env = { STILLOPEN_PASSPHRASE: PASSPHRASE };
  return (await promisify(execFile)(process.execPath, [program], { cwd: path(), env })).stdout;
}

test("the guide's driver has under 100 lines", () => {
  expect([...programs.keys()]).toEqual(["folder-driver.mjs", "check.mjs", "use.mjs"]);
  expect(programs.get("folder-driver.mjs").split("\n").length).toBeLessThan(100);
});

test("it passes the kit", async () => {
  expect(await run("check.mjs")).toMatch(
    /^folder:.* will do for a repository and for a store\.\n$/,
  );
});

test("it holds a store, its backup and the restore", async () => {
  expect(await run("use.mjs")).toBe("{ balance: 100 }\n");
});
