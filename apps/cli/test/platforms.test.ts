import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Database } from "../../../tools/end-to-end/harness/database.js";
import { linesOf, MAIN, scratch } from "./command-line.js";

function isInstalled(program, least) {
  const [version = "0"] = /\d+\.\d+/.exec(spawnSync(program, ["--version"]).stdout) ?? [];
  if (version.localeCompare(least, "en", { numeric: true }) >= 0) return true;
  process.stderr.write(`A test is skipped: ${program} ${least} or later is not on PATH.\n`);
  return false;
}

/** A database, some records to import, and the command as this runtime and its flags start it. */
function sceneOn(program, ...flags) {
  const env = { STILLOPEN_PASSPHRASE: "secret", DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const scene = scratch({ ...env, NODE_OPTIONS: "" });
  new Database(scene.path("app.db"))
    .exec("pragma journal_mode = wal; create table t (n); insert into t values (7)")
    .close();
  scene.write("records", linesOf(3));
  const run = (line) => scene.launch(program, [...flags, MAIN, ...line.split(" ")]).done;
  async function ok(line) {
    const { code, stdout, stderr } = await run(line);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  return { ...scene, run, ok };
}

/** Node, with a script that makes it look like another system. */
function disguised(script) {
  const scene = sceneOn(process.execPath, "--require", "./disguise.cjs");
  scene.write("disguise.cjs", script);
  return scene;
}

async function expectOneSentence({ run }, line, platform) {
  const { code, stderr } = await run(line);
  expect(code).toBe(1);
  expect(stderr).toContain(`cannot lock files on ${platform}`);
  expect(stderr).not.toMatch(/^\s+at /m);
}

test.runIf(isInstalled("bun", "1.5"))(
  "Bun backs up and restores a database and a store",
  async () => {
    const { ok, path } = sceneOn("bun", "--no-install");
    await ok("backup sqlite:app.db r");
    await ok("restore r sqlite:copy.db");
    const copy = new Database(path("copy.db"));
    expect(copy.prepare("select n from t").all()).toEqual([{ n: 7 }]);
    copy.close();
    await ok("import s d records");
    await ok("backup s other");
    await ok("restore other t");
    expect(await ok("export t d")).toBe(linesOf(3));
  },
);

describe.runIf(isInstalled("deno", "2.0"))("Deno is refused in a sentence", () => {
  test.each(["backup sqlite:app.db r", "import s d records"])("by %s", (line) =>
    expectOneSentence(sceneOn("deno", "run", "--allow-all", "--cached-only"), line, "Deno"),
  );
});

test.each([
  ["deno", "2.8.0", "Deno"],
  ["bun", "1.4.0", "Bun before 1.5"],
])("so is what only calls itself %s %s", (name, version, platform) => {
  const scene = disguised(`process.versions.${name} = "${version}";`);
  return expectOneSentence(scene, "import s d records", platform);
});

test("so is a system on which the binary for file locks does not load", () => {
  const scene = disguised(`
    const { dlopen } = process;
    process.dlopen = (module, file, ...rest) => {
      if (file.includes("fs-native-extensions")) throw new Error("Exec format error");
      return dlopen(module, file, ...rest);
    };`);
  return expectOneSentence(scene, "import s d records", "this system");
});

// The loader of the package for file locks goes by this file, and has no binary for that case.
test("what only looks like Alpine can lock files", async () => {
  const { ok, path, write } = disguised(`
    const fs = require("node:fs");
    const { existsSync } = fs;
    fs.existsSync = (path) => path === "/etc/alpine-release" || existsSync(path);`);
  mkdirSync(path("uploads"));
  write("uploads/a", "contents");
  await ok("backup folder:uploads r");
  await ok("restore r folder:copy");
  expect(readFileSync(path("copy/a"), "utf8")).toBe("contents");
});
