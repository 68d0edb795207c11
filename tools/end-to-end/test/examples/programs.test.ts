import { execFile, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PASSPHRASE } from "../../harness/locations.js";
import { ROOT, scratchProject } from "../../harness/pages.js";
import { createAppDatabase } from "./app-database.js";
import { BLOCKS } from "./pages.js";

const PACKAGES = [
  "core",
  "objects",
  "driver-kit",
  "store",
  "backup",
  "sqlite",
  "folder",
  "driver-local",
  "driver-s3",
  "driver-azure",
];
const UNKNOWN_NAME = /error TS(2304|2552|18004)/;

// The driver guide's programs import each other, and have a test of their own.
const EXAMPLES = BLOCKS.filter(({ language }) => ["js", "ts"].includes(language))
  .filter(({ code }) => !/^\/\/ \S+\.mjs/.test(code))
  .map((block) => ({ ...block, name: `${block.page.replaceAll("/", "_")}_${block.line}` }));

/** Compiles the examples in a project. Returns what the compiler finds wrong. */
function compile(path, examples, ...declarations) {
  for (const { name, code } of examples) {
    const isMethods = /^\w+\(\) \{/.test(code);
    const source = isMethods ? `class Example extends Region {${code}}` : code;
    writeFileSync(path(`${name}.mts`), source);
  }
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [
      join(ROOT, "node_modules/typescript/bin/tsc"),
      ...["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023"],
      ...["--lib", "es2024,esnext.disposable", "--types", "node"],
      ...["--typeRoots", join(ROOT, "node_modules/@types")],
      ...examples.map(({ name }) => `${name}.mts`),
      ...declarations,
    ],
    { cwd: path(), encoding: "utf8" },
  );
  expect(stderr).toBe("");
  return stdout.split("\n").filter((line) => line.includes("error TS"));
}

test("every TypeScript example has the right types, and every JavaScript one the right names", async () => {
  const path = scratchProject();
  const globals = new Map();
  for (const from of PACKAGES.map((name) => `@stillopen/${name}`)) {
    for (const name of Object.keys(await import(from)).filter((each) => each !== "default"))
      globals.set(name, `declare const ${name}: typeof import("${from}").${name};`);
  }
  writeFileSync(path("exports.d.ts"), [...globals.values()].join("\n"));
  copyFileSync(new URL("context.d.ts", import.meta.url), path("context.d.ts"));
  // This shows that the context gives real types.
  const planted = { name: "planted", code: "await backup(store, repository, { mood: 1 });" };
  const scripts = EXAMPLES.filter(({ language }) => language === "js").map(({ name }) => name);
  const errors = compile(path, [...EXAMPLES, planted], "exports.d.ts", "context.d.ts").filter(
    (error) =>
      !scripts.includes(error.split(".mts")[0]) ||
      UNKNOWN_NAME.test(error) ||
      /TS(1\d{3}|2305):/.test(error),
  );
  expect(errors).toEqual([expect.stringMatching(/^planted/)]);
});

test("every example that stands alone runs", async () => {
  const path = scratchProject();
  // Those that name a bucket or an absolute path would reach outside the test's folder.
  const confined = EXAMPLES.filter(
    ({ code }) => /^import /m.test(code) && !/:\/\/|["'`]\//.test(code),
  );
  const errors = compile(path, confined).filter((error) => UNKNOWN_NAME.test(error));
  const programs = confined.filter(
    ({ name }) => !errors.some((error) => error.startsWith(`${name}.`)),
  );
  expect(programs.map(({ page }) => page)).toEqual(
    expect.arrayContaining([
      "README.md",
      "packages/store/README.md",
      "packages/backup/README.md",
      "docs/reference/store.md",
    ]),
  );
  for (const { name } of programs) {
    mkdirSync(path(name));
    createAppDatabase(path(name));
    const env = { STILLOPEN_PASSPHRASE: PASSPHRASE, NODE_OPTIONS: process.env.NODE_OPTIONS };
    const options = { cwd: path(name), env };
    await promisify(execFile)(process.execPath, [path(`${name}.mjs`)], options);
  }
});
