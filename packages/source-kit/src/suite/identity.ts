import assert from "node:assert/strict";
import { cpSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { type Cases, expectRefusal, type Running } from "./bench.js";

const timelineOf = (running: Running): Promise<string> =>
  running.inSession("watch", ({ identity }) => identity.timeline);

export const identity: Cases = {
  async "the timeline outlives a restart"(bench) {
    let running = await bench.backedUp();
    const timeline = await timelineOf(running);
    running = await running.restart();
    assert.equal(await timelineOf(running), timeline, "The timeline changed.");
    await running.change(5, 5);
    await running.backUp();
    await bench.expectRestore(running.contents);
  },

  async "notes are created once, listed in order, deleted, and kept over a restart"(bench) {
    let running = await bench.backedUp();
    await running.inSession("backup", async ({ state: { notes } }) => {
      for (const name of ["c", "a", "b"]) await notes.create(`suite/${name}`, { name });
      await notes.create("suite/a", { name: "another" });
      await notes.delete(["suite/b", "suite/never-made"]);
    });
    running = await running.restart();
    await running.inSession("watch", async ({ state: { notes } }) => {
      assert.deepEqual(await notes.list("suite/"), ["suite/a", "suite/c"]);
      assert.deepEqual(await notes.read("suite/a"), { name: "a" });
      assert.equal(await notes.read("suite/b"), undefined);
    });
    await bench.expectRestore(running.contents);
  },

  async "another database has another timeline, and is refused"(bench) {
    const running = await bench.backedUp();
    const other = await bench.open();
    await other.change(100, 5);
    await expectRefusal("Its backup", other.backUp(), "FOREIGN_HISTORY");
    assert.notEqual(await timelineOf(other), await timelineOf(running), "They have one timeline.");
    await bench.expectRestore(running.contents);
  },

  async "a folder that is moved goes on"(bench) {
    const before = await bench.backedUp();
    await before.close();
    const path = bench.newPath();
    renameSync(dirname(before.path), dirname(path));
    const moved = await bench.open(path, before.contents);
    await moved.change(5, 5);
    await moved.backUp();
    await bench.expectRestore(moved.contents);
  },

  async "a copy that went its own way is refused"(bench) {
    const before = await bench.backedUp();
    await before.close();
    const path = bench.newPath();
    cpSync(dirname(before.path), dirname(path), { recursive: true });
    const original = await before.restart();
    await original.change(5, 5);
    await original.backUp();
    const copy = await bench.open(path, before.contents);
    await copy.change(10, 5);
    await expectRefusal("The copy's backup", copy.backUp(), "FOREIGN_HISTORY");
    await bench.expectRestore(original.contents);
  },
};
