import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { codeBlocksOf, scratchProject } from "../../harness/pages.js";

const programs = new Map(
  codeBlocksOf("docs/reference/drivers.md")
    .filter(({ language }) => language === "js")
    .map(({ code }) => [/^\/\/ (\S+)/.exec(code)[1], code]),
);

/** Runs one of the page's programs in a project that holds them all, and gives what it prints. */
async function run(program) {
  const path = scratchProject();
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
