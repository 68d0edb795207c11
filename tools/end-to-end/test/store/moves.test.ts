import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { backup, protect, status } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore, storeSource } from "@stillopen/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { readAt, run, World } from "../methods/world.js";

async function backedUpWorld() {
  const at = scratch();
  const world = await World.open((name) => local(at(name)), local(at("repository")));
  await world.write("set", { a: 1 });
  await world.backUp();
  await world.write("set", { b: 2 });
  await world.store.close();
  return { at, world };
}

async function fingerprintOf(location) {
  const session = await storeSource(location, {}).openSession("watch");
  return session.state.fingerprint().finally(() => session.close());
}

test("a store that is copied to a new disk goes on, and the original is then a fork", async () => {
  const { at, world } = await backedUpWorld();
  await run("cp", ["-a", at("store"), at("new")]);
  const original = world.location;
  await world.become(local(at("new")), world.position);
  await world.write("set", { c: 3 });
  expect(await world.backUp({ incremental: true })).toMatchObject({
    parent: expect.any(String),
    warnings: [],
  });
  await expect(backup(original, world.repository)).rejects.toMatchObject({
    code: "FOREIGN_HISTORY",
  });
  rmSync(at("store"), { recursive: true });
  const guard = closing(await protect(world.store, world.repository));
  await world.write("set", { d: 4 });
  await guard.sync();
  await guard.close();
  await world.expectRestore(world.position);
});

test("a fingerprint outlasts a chmod, and differs in a copy, even at the same path", async () => {
  const { at, world } = await backedUpWorld();
  const own = await fingerprintOf(world.location);
  chmodSync(at("store", "store"), 0o640);
  expect(await fingerprintOf(world.location)).toBe(own);
  await run("cp", ["-a", at("store"), at("copy")]);
  expect(await fingerprintOf(local(at("copy")))).not.toBe(own);
  await run("mv", [at("store"), at("old")]);
  await run("mv", [at("copy"), at("store")]);
  expect(await fingerprintOf(world.location)).not.toBe(own);
});

test("a commit after a clock was ahead for a moment has its own time", async () => {
  const set = await closing(await openStore(local(scratch()("store")))).dataSet("set");
  const now = Date.now();
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const times = [];
  for (const offset of [1000, 86_400_000, 3000, 2500]) {
    clock.mockReturnValue(now + offset);
    times.push((await set.put("a", offset)).time - now);
  }
  expect(times).toEqual([1000, 86_400_000, 3000, 3000]);
});

test("stray files and links in every folder are passed over, and stay", async () => {
  const { at, world } = await backedUpWorld();
  await world.reopen();
  await world.store.hold(() => {});
  const folders = ["store", "repository"].flatMap((top) => [
    at(top),
    ...readdirSync(at(top), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ parentPath, name }) => join(parentPath, name)),
  ]);
  const files = ["Thumbs.db", ".DS_Store", "desktop.ini"];
  for (const folder of folders) {
    for (const name of files) writeFileSync(join(folder, name), "x");
    for (const [name, target] of [
      ["dangling", "nowhere"],
      ["loop", "loop"],
      ["here", "."],
    ])
      symlinkSync(target, join(folder, name));
  }
  await world.reopen();
  await world.wearOutLog();
  await world.store.hold(() => run("cp", ["-a", at("store"), at("copy")]));
  expect(await readAt(local(at("copy")), { encryption: undefined })).toEqual(world.contents);
  const { position } = await world.backUp({ incremental: true });
  expect(await status(world.location)).toMatchObject({ healthy: true });
  await world.expectRestore(position, {});
  expect(
    folders
      .flatMap((folder) => files.map((name) => join(folder, name)))
      .filter((path) => !existsSync(path)),
  ).toEqual([]);
});
