import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { backup } from "@stillopen/backup";
import { folder } from "@stillopen/folder";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, describeTree, namesIn, sceneWith, writeTree } from "./trees.js";

const isRoot = process.getuid() === 0;
const PRIVATE_MOUNTS = ["--map-root-user", "--mount"];
const canMount =
  spawnSync("unshare", [...PRIVATE_MOUNTS, "mount", "--bind", ".", "."]).status === 0;
const FILES = { a: "a", "locked/file": "b", z: "z" };

/** Makes a process kill itself as it is about to give something this name. */
const killedAt = (name) =>
  `--import=data:text/javascript,${encodeURIComponent(`import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const { renameSync } = fs;
    fs.renameSync = (from, to) =>
      String(to).endsWith(${JSON.stringify(name)}) ? process.kill(process.pid, 9) : renameSync(from, to);
    syncBuiltinESMExports();`)}`;

test.runIf(canMount)("a mount point is restored to, refreshed and backed up", async () => {
  const { at, top, repository, expectRestore } = await sceneWith(FILES);
  for (const path of ["volume/lost+found", "mounted here"])
    fs.mkdirSync(at(path), { recursive: true });
  const script = `mount --bind volume "mounted here" && exec "$@" "--no-encryption"`;
  const run = (...words) =>
    execFileSync(
      "unshare",
      [...PRIVATE_MOUNTS, "sh", "-c", script, "sh", process.execPath, COMMAND, ...words],
      {
        cwd: at(),
        env: { PATH: process.env.PATH, HOME: at("home") },
        stdio: "pipe",
      },
    );
  const inVolume = () => {
    const { "/lost+found": own, ...rest } = describeTree(at("volume"));
    expect(own).toBeDefined();
    return rest;
  };
  await backup(folder(top), repository);
  run("restore", "repository", "folder:mounted here");
  expect(inVolume()).toEqual(describeTree(top));

  writeTree(top, { "locked/new": "c", a: "changed" });
  await backup(folder(top), repository);
  run("restore", "repository", "folder:mounted here", "--refresh");
  expect(inVolume()).toEqual(describeTree(top));

  writeTree(at("volume"), { uploaded: "later" });
  run("backup", "folder:mounted here", "repository");
  await expectRestore({}, inVolume());
});

test("a folder that cannot be renamed is filled, and the next command mends what a kill has left", async () => {
  const { at, top, run } = await sceneWith(FILES);
  const user = isRoot ? { uid: 65534, gid: 65534 } : {};
  const target = at("fixed/uploads");
  fs.mkdirSync(target, { recursive: true });
  fs.chmodSync(join(top, "locked"), 0o555);
  if (isRoot) execFileSync("chown", ["-R", "65534:65534", at()]);
  fs.chmodSync(at("fixed"), 0o555);
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", at()]));
  expect((await run("backup folder:uploads repository", user)).code).toBe(0);
  const line = "restore repository folder:fixed/uploads --if-absent";
  const kill = async (name) => {
    const env = { PATH: process.env.PATH, HOME: at("home"), NODE_OPTIONS: killedAt(name) };
    expect((await run(line, { ...user, env })).code).toBe(null);
    return fs.readdirSync(target).sort();
  };

  expect(await kill("/.stillopen-arriving")).toEqual([".stillopen-restoring"]);
  expect(await kill("fixed/uploads/z")).toContain("a");
  expect(await run(line, user)).toMatchObject({ code: 0, outcome: "skipped" });
  expect({ ...describeTree(target), "": 0 }).toEqual({ ...describeTree(top), "": 0 });
  expect((await run("backup folder:fixed/uploads repository", user)).code).toBe(0);
  expect(fs.readdirSync(at("fixed"))).toEqual(["uploads"]);
});

test("a half restored folder whose state is lost is not backed up", async () => {
  const { top, repository } = await sceneWith({ a: "a", ".stillopen-arriving/b": "b" });
  await expect(backup(folder(top), repository)).rejects.toThrow("was cut short");
  expect(namesIn(top)).toEqual([".stillopen-arriving", ".stillopen-arriving/b", "a"]);
});
