import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { pathWithCommand } from "../../../../apps/cli/test/docs-page.js";
import { PASSPHRASE } from "../../harness/locations.js";
import { scratchProject } from "../../harness/pages.js";
import { BLOCKS, contentsOf, PROGRAMS } from "./guide.js";

/** A project that holds the page's programs. `run` gives what a command prints there. */
function project() {
  const path = scratchProject();
  for (const [name, code] of PROGRAMS) writeFileSync(path(name), code);
  const env = { STILLOPEN_PASSPHRASE: PASSPHRASE, PATH: pathWithCommand(path("bin")) };
  const run = async (program, ...rest) =>
    (await promisify(execFile)(program, rest, { cwd: path(), env })).stdout;
  return { path, run };
}

test("the guide joins LevelDB and backs it up in under 60 lines", () => {
  expect([...PROGRAMS.keys()]).toEqual(["level.mjs", "app.mjs", "check.mjs"]);
  expect((PROGRAMS.get("level.mjs") + PROGRAMS.get("app.mjs")).split("\n").length).toBeLessThan(60);
});

test("its LevelDB passes the suite", async () => {
  const report = await project()
    .run(process.execPath, "--test-reporter=tap", "check.mjs")
    .catch((error) => error.stdout);
  expect(report).toMatch(/^# pass [1-9]\d\n# fail 0\n/m);
});

test("its app and its commands work, in their order", async () => {
  const { path, run } = project();
  await run(process.execPath, "app.mjs");
  const { code } = BLOCKS.find(({ heading }) => heading === "Use the command");
  const printed = await run("bash", "--norc", "-euc", code);
  expect(printed).toMatch(/is healthy/);
  expect(await contentsOf(path("restored"))).toEqual({ a: "first", b: "second" });
  expect(await contentsOf(path("data"))).toEqual({ a: "first" });
  const aside = readdirSync(path()).find((name) => name.startsWith("data-replaced-"));
  expect(await contentsOf(path(aside, "data"))).toEqual({ a: "first", b: "second" });
});

test("the kit loads no store, LMDB or MessagePack", async () => {
  const { path, run } = project();
  const refuse = `export function resolve(name, context, next) {
    if (/^(lmdb|msgpackr|@stillopen.store)/.test(name)) throw new Error("It loaded " + name);
    return next(name, context);
  }`;
  writeFileSync(path("hooks.mjs"), refuse);
  writeFileSync(
    path("watch.mjs"),
    '(await import("node:module")).register("./hooks.mjs", import.meta.url);',
  );
  await run(process.execPath, "--import=./watch.mjs", "app.mjs");
  const control = run(process.execPath, "--import=./watch.mjs", "-e", 'import("@stillopen/store")');
  await expect(control).rejects.toThrow("It loaded");
  await run("stillopen", "restore", "./backups", "level:restored", "--plugin", "./level.mjs");
  expect(await contentsOf(path("restored"))).toEqual({ a: "first", b: "second" });
});
