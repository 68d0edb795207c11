import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { backup, prune } from "@stillopen/backup";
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

/** Each command runs as in a new container: the volume is mounted in a new place, and nothing else has lasted. */
async function volumeScene() {
  const scene = await sceneWith(FILES);
  const { at } = scene;
  fs.mkdirSync(at("volume/lost+found"), { recursive: true });
  const script = `mount --bind $OPTIONS volume "container/mounted here" && eval "$THEN" && exec "$@" --no-encryption --json`;
  function inContainer(line, env = {}) {
    fs.rmSync(at("container"), { recursive: true, force: true });
    fs.mkdirSync(at("container/mounted here"), { recursive: true });
    const words = line
      .split(" ")
      .map((word) => word.replace("VOLUME", "folder:container/mounted here"));
    const { stdout, status } = spawnSync(
      "unshare",
      [...PRIVATE_MOUNTS, "sh", "-c", script, "sh", process.execPath, COMMAND, ...words],
      { cwd: at(), env: { PATH: process.env.PATH, HOME: at("container/home"), ...env } },
    );
    return { code: status, ...(status === null ? {} : JSON.parse(stdout)) };
  }
  const inVolume = () => {
    const all = Object.entries(describeTree(at("volume")));
    expect(all.map(([path]) => path)).toContain("/lost+found");
    return Object.fromEntries(all.filter(([path]) => !/^.(lost|.stillopen-)/.test(path)));
  };
  return { ...scene, inContainer, inVolume };
}

test.runIf(canMount)(
  "one container after another restores, refreshes and backs up a volume",
  async () => {
    const { at, top, repository, expectRestore, inContainer, inVolume } = await volumeScene();
    await backup(folder(top), repository);
    expect(inContainer("restore repository VOLUME").code).toBe(0);
    expect(inVolume()).toEqual(describeTree(top));

    writeTree(top, { "locked/new": "c", a: "changed" });
    await backup(folder(top), repository);
    expect(inContainer("restore repository VOLUME --refresh").code).toBe(0);
    expect(inVolume()).toEqual(describeTree(top));

    writeTree(at("volume"), { uploaded: "later" });
    const first = inContainer("backup VOLUME repository");
    expect(first).toMatchObject({ code: 0, warnings: [] });
    writeTree(at("volume"), { uploaded: "still later" });
    const next = inContainer("backup VOLUME repository --incremental");
    expect(next).toMatchObject({ code: 0, parent: first.id, warnings: [] });
    await expectRestore({}, inVolume());

    // The host sees a plain folder, and goes on with the same history.
    fs.rmdirSync(at("volume/lost+found"));
    expect((await backup(folder(at("volume")), repository, { incremental: true })).parent).toBe(
      next.id,
    );
  },
);

test.runIf(canMount)("XDG_STATE_HOME keeps the state out of a volume", async () => {
  const { at, inContainer } = await volumeScene();
  writeTree(at("volume"), FILES);
  for (const _ of ["first", "next"])
    expect(inContainer("backup VOLUME repository", { XDG_STATE_HOME: at("state") }).code).toBe(0);
  expect(fs.readdirSync(at("volume")).sort()).toEqual(["a", "locked", "lost+found", "z"]);
});

const READ_ONLY = { OPTIONS: "-o ro" };

test.runIf(canMount)("a read-only volume keeps one history through its containers", async () => {
  const { at, repository, inContainer, inVolume, expectRestore } = await volumeScene();
  const backUp = () => inContainer("backup VOLUME repository", READ_ONLY);
  writeTree(at("volume"), FILES);
  expect(backUp().code).toBe(0);
  const [first, between] = [inVolume(), new Date()];
  for (const a of ["second", "third"]) {
    writeTree(at("volume"), { a });
    expect(backUp()).toMatchObject({ code: 0, warnings: [] });
  }
  await expectRestore({}, inVolume());
  await expectRestore({ at: between }, first);
  expect(await prune(repository, { keepLast: 1 })).toMatchObject({ displaced: [] });
  expect(backUp()).toMatchObject({ code: 0, warnings: [] });

  // The same files at the same path, in another folder.
  const last = inVolume();
  fs.renameSync(at("volume"), at("original"));
  fs.cpSync(at("original"), at("volume"), { recursive: true, preserveTimestamps: true });
  expect(backUp().error.code).toBe("FOREIGN_HISTORY");
  await expectRestore({}, last);

  // Nor does a folder take the repository back from one that was given it.
  expect(inContainer("backup VOLUME repository --take-over", READ_ONLY).code).toBe(0);
  fs.renameSync(at("volume"), at("successor"));
  fs.renameSync(at("original"), at("volume"));
  expect(backUp().error.code).toBe("FOREIGN_HISTORY");
});

test.runIf(canMount)("a volume that was restored goes on read-only", async () => {
  const { top, repository, inContainer } = await volumeScene();
  await backup(folder(top), repository);
  expect(inContainer("restore repository VOLUME").code).toBe(0);
  for (const _ of ["first", "next"])
    expect(inContainer("backup VOLUME repository", READ_ONLY)).toMatchObject({ code: 0 });
});

test.runIf(canMount).for([
  { target: "VOLUME", top: "container/mounted here" },
  { target: "folder:volume", top: "volume" },
])("a mount deep within $top is not set aside", async ({ target, top }) => {
  const { at, inContainer, inVolume } = await volumeScene();
  writeTree(at("volume"), { ...FILES, "deep/other disk/hidden": "" });
  expect(inContainer(`backup ${target} repository`).code).toBe(0);
  const before = inVolume();
  const { error } = inContainer(`restore repository ${target} --replace`, {
    THEN: `mount --bind uploads "${top}/deep/other disk"`,
  });
  expect(error.message).toMatch(/^"deep\/other disk" in .* is a mount point/);
  expect(inVolume()).toEqual(before);
});

test
  .runIf(canMount)
  .for([
    { kill: undefined },
    { kill: "/.stillopen-arriving", isUndone: true },
    { kill: "/.stillopen-leaving/z" },
    { kill: "mounted here/z" },
  ])("a volume is replaced, with a kill at $kill", async ({ kill, isUndone }) => {
  const { at, inContainer, inVolume, expectRestore } = await volumeScene();
  writeTree(at("volume"), FILES);
  expect(inContainer("backup VOLUME repository").code).toBe(0);
  const good = inVolume();
  writeTree(at("volume"), { a: "spoilt", "new/file": "unsaved" });
  const spoilt = inVolume();

  const replaced = inContainer(
    "restore repository VOLUME --replace",
    kill && { NODE_OPTIONS: killedAt(kill) },
  );
  expect(replaced.code).toBe(kill ? null : 0);
  if (kill) expect(inContainer("backup VOLUME repository").code).toBe(0);
  // Only a restore that runs to its end sets the time of the folder itself.
  const sameTop = kill && { "": inVolume()[""] };
  expect(inVolume()).toEqual({ ...(isUndone ? spoilt : good), ...sameTop });
  await expectRestore({}, inVolume());
  const asides = fs.readdirSync(at("volume")).filter((name) => name.includes("replaced"));
  expect(asides).toHaveLength(isUndone ? 0 : 1);
  for (const name of asides)
    expect({ ...describeTree(at("volume", name, "mounted here")), "": 0 }).toEqual({
      ...spoilt,
      "": 0,
    });
  if (!kill) expect(replaced.setAside).toBe(at("container/mounted here", asides[0]));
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

  const { code, setAside } = await run("restore repository folder:fixed/uploads --replace", user);
  expect(code).toBe(0);
  for (const tree of [target, join(setAside, "uploads")])
    expect(describeTree(join(tree, "locked"))).toEqual(describeTree(join(top, "locked")));
});

test("a restore whose writes are cut short fails, and installs nothing", async () => {
  const { at, top, repository } = await sceneWith({ large: Buffer.alloc(400_000, "x") });
  await backup(folder(top), repository);
  // The limit lets a write through in part, as a full disk does. Shells count it in 512 or 1,024 bytes.
  const words = [process.execPath, COMMAND, "restore", "repository", "folder:copy"];
  const script = `trap "" XFSZ; ulimit -f 300; exec "$@" --no-encryption --json`;
  const { stdout } = spawnSync("sh", ["-c", script, "sh", ...words], { cwd: at() });
  expect(JSON.parse(stdout).error.message).toContain("EFBIG");
  expect(fs.existsSync(at("copy"))).toBe(false);
});

test.runIf(isRoot)(
  "the state that root's restore leaves in a volume serves the app's user",
  async () => {
    const { at, run } = await sceneWith(FILES);
    const user = { uid: 65534, gid: 65534 };
    execFileSync("chown", ["-R", "65534:65534", at()]);
    expect((await run("backup folder:uploads repository", user)).code).toBe(0);
    // That name has a plain folder treated as a volume's top.
    fs.mkdirSync(at("volume/.stillopen-state"), { recursive: true, mode: 0o700 });
    expect((await run("restore repository folder:volume")).code).toBe(0);
    expect((await run("backup folder:volume repository", user)).code).toBe(0);
    expect(fs.existsSync(at("volume-stillopen"))).toBe(false);
  },
);

test("a half restored folder whose state is lost is not backed up", async () => {
  const { top, repository } = await sceneWith({ a: "a", ".stillopen-arriving/b": "b" });
  await expect(backup(folder(top), repository)).rejects.toThrow("was cut short");
  expect(namesIn(top)).toEqual([".stillopen-arriving", ".stillopen-arriving/b", "a"]);
});

test.runIf(isRoot)("another user's folder stops a replacement before anything moves", async () => {
  const { at, run } = await sceneWith();
  const [target, user] = [at("fixed/uploads"), { uid: 65534, gid: 65534 }];
  writeTree(target, FILES);
  execFileSync("chown", ["-R", "65534:65534", at()]);
  fs.chmodSync(at("fixed"), 0o555);
  // With no home either, the state goes within the folder, and is in no backup.
  const homeless = { ...user, env: { PATH: process.env.PATH, HOME: "/dev" } };
  expect(await run("backup folder:fixed/uploads repository", homeless)).toMatchObject({
    code: 0,
    warnings: [],
  });
  expect(fs.readdirSync(target)).toContain(".stillopen-state");
  expect((await run("restore repository folder:copy", homeless)).code).toBe(0);
  expect(namesIn(at("copy"))).toEqual(["a", "locked", "locked/file", "z"]);

  fs.mkdirSync(Buffer.from(`${target}/root's \xff`, "latin1"), 0o755);
  const before = namesIn(target).filter((name) => !name.startsWith(".stillopen-state"));
  const { error } = await run("restore repository folder:fixed/uploads --replace", homeless);
  expect(error).toMatchObject({
    code: "ACCESS_DENIED",
    message: expect.stringContaining("root's"),
  });
  expect(namesIn(target).filter((name) => !name.startsWith(".stillopen-state"))).toEqual(before);
});

test.runIf(process.platform === "linux")(
  "a restore fails if a background sync tells of a lost write, and not if it cannot sync",
  async () => {
    const { at, top, repository, run } = await sceneWith({
      large: Buffer.alloc(34 * 2 ** 20, "x"),
    });
    await backup(folder(top), repository);
    const restoreWhenSyncSays = (words) => {
      writeTree(at("bin"), { sync: `#!/bin/sh\necho "sync: ${words}" >&2; : > synced; exit 1` });
      fs.chmodSync(at("bin/sync"), 0o755);
      return run("restore repository folder:copy", { env: { PATH: at("bin"), HOME: at("home") } });
    };
    const { error } = await restoreWhenSyncSays("error syncing 'copy': Input/output error");
    expect(error.message).toContain("has failed to write");
    expect(fs.existsSync(at("copy"))).toBe(false);

    fs.rmSync(at("synced"));
    expect((await restoreWhenSyncSays("invalid option -- 'f'")).code).toBe(0);
    expect(fs.existsSync(at("synced"))).toBe(true);
    expect(describeTree(at("copy"))).toEqual(describeTree(top));
  },
);
