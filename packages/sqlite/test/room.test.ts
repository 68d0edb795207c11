import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { backup, detach, list, openRepository, restore, status, verify } from "@stillopen/backup";
import { withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { bytesIn } from "../../../tools/end-to-end/test/backup/scene.js";
import { failure, PLAIN, scene, until } from "./scene.js";
import { fillUp, freeBytesAt, MAY_MOUNT, MIB, mount, setEnv, smallVolume } from "./volumes.js";

/** Rewrites so many bytes. The checkpoint returns once the follower has dealt with them. */
function churn(app, bytes) {
  app.db.exec(`CREATE TABLE IF NOT EXISTS churn (id INTEGER PRIMARY KEY, bytes);
    REPLACE INTO churn VALUES (1, randomblob(${bytes}))`);
  app.commit();
  app.db.pragma("wal_checkpoint(TRUNCATE)");
}

async function guardedThenAway({ path, source, guarding }, options) {
  const outage = { isOn: false };
  const driver = withFaults(local(path("repository")), () =>
    outage.isOn ? { kind: "fail", error: "final" } : undefined,
  );
  const guard = await guarding(options, source, await openRepository(driver, PLAIN));
  outage.isOn = true;
  return { guard, outage };
}

test("a backlog that passes a small limit is given up, and protect goes on with an increment", async () => {
  const here = await scene();
  const { app, file, source, repository, restored, ranges } = here;
  app.db.exec("CREATE TABLE still AS SELECT randomblob(2e6)");
  const { guard, outage } = await guardedThenAway(here, { maxBacklog: MIB });
  const [record, { position }] = [[...app.record], guard];
  // This process is busy throughout, so only the follower can hold to the limit.
  for (let round = 0; round < 12; round++) churn(app, 2e5);
  await source.mark("all seen");
  expect(bytesIn(`${file}-stillopen`)).toBeLessThan(1.6 * MIB);
  expect((await status(source)).problems.join()).toContain("limit");

  outage.isOn = false;
  await guard.close();
  const increment = (await list(repository)).backups.at(-1);
  expect(increment.parent).toBeDefined();
  expect(increment.copyBytes).toBeLessThan(1e6);
  expect(await ranges()).toHaveLength(2);
  expect(await restored({ position })).toEqual(record);
  expect(await restored()).toEqual(app.record);
});

test("a backup leaves nothing to grow, and its increment still holds only what changed", async () => {
  const { app, file, path, source, guarding, restored } = await scene();
  app.db.exec("CREATE TABLE still AS SELECT randomblob(2e6)");
  const guard = await guarding();
  const other = await openRepository(local(path("other")), PLAIN);
  const full = await backup(source, other);
  for (let round = 0; round < 12; round++) churn(app, 1e6);
  await guard.close();
  expect(bytesIn(`${file}-stillopen`)).toBeLessThan(6 * MIB);
  const { parent, copyBytes } = await backup(source, other, { incremental: true });
  expect([parent, copyBytes < 2.5e6]).toEqual([full.id, true]);
  expect(await restored({}, other)).toEqual(app.record);
});

test("what a killed backup or restore left in the state folder is removed", async () => {
  const { app, file, source, repository, restored } = await scene([]);
  mkdirSync(`${file}-stillopen/restoring`, { recursive: true });
  const left = ["copy-of-backup-3", "restoring/database"].map(
    (name) => `${file}-stillopen/${name}`,
  );
  for (const path of left) writeFileSync(path, "pages");
  await backup(source, repository);
  expect(left.filter(existsSync)).toEqual([]);
  expect(await restored()).toEqual(app.record);
});

describe.runIf(MAY_MOUNT)("on a small volume", () => {
  test.each([undefined, "never"])(
    "the app writes on while the repository is away, with maxBacklog %s",
    async (maxBacklog) => {
      const volume = smallVolume(12);
      const here = await scene(undefined, volume);
      const { app, restored } = here;
      const { guard, outage } = await guardedThenAway(here, { maxBacklog });
      for (let round = 0; round < 30; round++) churn(app, 5e5);
      outage.isOn = false;
      await guard.close();
      expect(await restored()).toEqual(app.record);
    },
  );

  test("a transaction that there is no room to spool becomes a gap", async () => {
    const { app, guarding, restored, ranges } = await scene(undefined, smallVolume(12));
    app.db.exec("CREATE TABLE churn (id INTEGER PRIMARY KEY, bytes)");
    churn(app, 4 * MIB);
    const guard = await guarding({ maxBacklog: "never" });
    app.db.exec("UPDATE churn SET bytes = randomblob(length(bytes))");
    app.commit();
    await guard.close();
    expect(await ranges()).toHaveLength(2);
    expect(await restored()).toEqual(app.record);
  });

  test("a backup that stalls gives up its log, and the next one is right", async () => {
    const { app, source, repository, restored } = await scene(undefined, smallVolume(8));
    function onProgress({ step }) {
      if (step !== "control-record") return;
      for (let round = 0; round < 20; round++) churn(app, 5e5);
    }
    await failure(backup(source, repository, { onProgress }), "RETIRED");
    await backup(source, repository);
    expect(await restored()).toEqual(app.record);
  });

  test.each(["status", "detach", "backup", "protect"])(
    "%s frees a spool that has filled it",
    async (command) => {
      const volume = smallVolume(16);
      const { app, file, source, repository, guarding, restored } = await scene(undefined, volume);
      await backup(source, repository, { attach: true });
      app.db.exec("CREATE TABLE filler AS SELECT randomblob(1e6)");
      app.commit();
      await source.mark("spooled");
      app.close();
      // As the first release leaves it.
      rmSync(`${file}-stillopen/reserve`);
      fillUp(volume);
      if (command === "status") expect((await status(source)).healthy).toBe(false);
      if (command === "detach") expect((await detach(source, repository)).remaining).toEqual([]);
      if (command === "protect") await (await guarding()).close();
      else await backup(source, repository, { incremental: true });
      expect(freeBytesAt(volume())).toBeGreaterThan(5e5);
      expect(await restored()).toEqual(app.record);
    },
  );

  test("protect resumes by itself after another program has filled it", async () => {
    const volume = smallVolume(8);
    const { app, file, source, guarding, restored } = await scene(undefined, volume);
    const guard = await guarding();
    fillUp(volume);
    await until(() => !existsSync(`${file}-stillopen/reserve`));
    // The app's commit takes what the follower has given back.
    app.commit();
    fillUp(volume);
    expect((await status(source)).location).toBe(source.location);
    rmSync(volume("ballast"));
    app.commit(2);
    await guard.close();
    expect(await restored()).toEqual(app.record);
  });

  test("a first backup works when it is full, and its state moves in once there is room", async () => {
    const [volume, home] = [smallVolume(4), scratch()];
    setEnv("XDG_STATE_HOME", home());
    const { app, source, repository, restored } = await scene(undefined, volume);
    app.close();
    fillUp(volume);
    const first = await backup(source, repository);
    expect(await restored()).toEqual(app.record);
    rmSync(volume("ballast"));
    app.commit();
    expect((await backup(source, repository, { incremental: true })).parent).toBe(first.id);
    expect(readdirSync(home("stillopen"))).toEqual([]);
    expect(await restored()).toEqual(app.record);
  });

  test("in rollback-journal mode, a backup makes no copy that does not fit", async () => {
    const volume = smallVolume(8);
    const { app, file, source, repository, restored } = await scene([], volume);
    app.db.exec("CREATE TABLE filler AS SELECT zeroblob(5e6)");
    const onProgress = ({ step }) => step === "copy" && app.commit();
    const error = await failure(backup(source, repository, { onProgress }), "DISK_FULL");
    expect(error.message).toContain(`a copy of ${file}`);
    await backup(source, repository);
    expect(await restored()).toEqual(app.record);
  });

  test("a restore and a drill stop short of filling it", async () => {
    const volume = smallVolume(8);
    const { app, source, repository, restored } = await scene();
    app.db.exec("CREATE TABLE filler AS SELECT zeroblob(7.7e6)");
    await backup(source, repository);
    await failure(restore(repository, await sqlite(volume("app.db"))), "DISK_FULL");
    expect(freeBytesAt(volume())).toBeGreaterThan(7 * MIB);
    setEnv("TMPDIR", volume());
    await failure(verify(repository, { drill: true }), "DISK_FULL");
    expect(await restored()).toEqual(app.record);
  });
});

describe.runIf(MAY_MOUNT)("on a read-only volume", () => {
  const remount = (volume, how) => mount("-o", `remount,${how}`, volume());

  test.each(["WAL", "DELETE"])(
    "a closed database in journal mode %s is backed up, and goes on when it is writable",
    async (mode) => {
      const [volume, home] = [smallVolume(8), scratch()];
      setEnv("XDG_STATE_HOME", home());
      const { app, source, repository, restored } = await scene([`journal_mode = ${mode}`], volume);
      const first = await backup(source, repository);
      app.commit();
      app.close();
      remount(volume, "ro");
      const second = await backup(source, repository, { incremental: true });
      expect(await restored()).toEqual(app.record);
      await backup(source, repository, { mode: "sharp" });
      remount(volume, "rw");
      app.commit();
      const last = await backup(source, repository, { incremental: true });
      expect([second.parent, last.fullBecause]).toEqual([first.id, undefined]);
      expect(await restored()).toEqual(app.record);
    },
  );

  test("protect, and a backup of a database that is in use, name the cause", async () => {
    const [view, home] = [scratch(), scratch()];
    setEnv("XDG_STATE_HOME", home());
    const { app, path, repository, guarding, restored } = await scene();
    mount("--bind", "-o", "ro", path(), view());
    const source = await sqlite(view("app.db"));
    const error = await failure(backup(source, repository), "ACCESS_DENIED");
    expect(error.message).toMatch(/read-only.*in use/);
    app.close();
    expect((await failure(guarding({}, source), "ACCESS_DENIED")).message).toContain("read-only");
    await backup(source, repository);
    expect(await restored()).toEqual(app.record);
  });
});
