import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { restore } from "@stillopen/backup";
import type { RestoreTarget, TargetWriter } from "@stillopen/core";
import { type Cases, expectRefusal } from "./bench.js";

/** The same target, with other methods for its writers. */
function withWriter(
  target: RestoreTarget,
  change: (writer: TargetWriter) => Partial<TargetWriter>,
): RestoreTarget {
  return {
    kind: target.kind,
    location: target.location,
    inspect: () => target.inspect(),
    async openWriter(signal, options) {
      const writer = await target.openWriter(signal, options);
      return {
        load: (block) => writer.load(block),
        editor: writer.editor,
        finish: (state, ancestry) => writer.finish(state, ancestry),
        close: () => writer.close(),
        ...change(writer),
      };
    },
  };
}

export const restoring: Cases = {
  async "a writer keeps none of a block's memory"(bench) {
    const running = await bench.backedUp();
    const path = bench.newPath();
    const target = withWriter(await bench.target(path), (writer) => ({
      async load(block) {
        await writer.load(block);
        block.fill(0xa5);
      },
    }));
    await restore(bench.repository, target);
    await bench.expectAt(path, running.contents);
  },

  async "an unfinished restore counts as absent, and leaves nothing to the next"(bench) {
    const running = await bench.backedUp();
    const path = bench.newPath();
    const target = await bench.target(path);
    const stop = new Error("The suite stopped this restore.");
    const stopped = withWriter(target, () => ({ finish: () => Promise.reject(stop) }));
    await assert.rejects(restore(bench.repository, stopped), stop);
    assert.equal(await target.inspect(), "absent");
    await running.change(5, 5);
    await running.backUp();
    await bench.expectRestore(running.contents, {}, path);
  },

  async "a database that is there is never written over"(bench) {
    const running = await bench.backedUp();
    const other = await bench.open();
    await other.change(100, 5);
    await other.close();
    const target = await bench.target(other.path);
    assert.equal(await target.inspect(), "present");
    const opening = target.openWriter().then((writer) => writer.close());
    await expectRefusal("openWriter", opening, "NOT_EMPTY");
    await bench.expectAt(other.path, other.contents);
    await bench.expectRestore(running.contents);
  },

  async "what is restored has a new timeline, knows its ancestry, and is backed up in turn"(bench) {
    const lost = await bench.backedUp();
    const parent = await lost.inSession("watch", ({ identity }) => identity.timeline);
    await lost.close();
    const path = bench.newPath();
    const { timeline, position } = await bench.expectRestore(lost.contents, {}, path);
    const heir = await bench.open(path, lost.contents);
    const identity = await heir.inSession("watch", (session) => session.identity);
    assert.notEqual(identity.timeline, parent, "It has its parent's timeline.");
    assert.equal(identity.timeline, timeline, "It lacks the timeline that finish returned.");
    const [fork] = identity.ancestry.ancestors;
    assert.deepEqual(
      [fork?.timeline, fork?.position],
      [parent, position],
      "It lacks the ancestry that finish got.",
    );
    await heir.change(5, 5);
    await heir.backUp();
    await bench.expectRestore(heir.contents);
  },
};

export const replacing: Cases = {
  async "a replacement sets the old files aside, and becomes the current timeline"(bench) {
    const running = await bench.open();
    await running.change(0, 20);
    const [{ id }, { contents }] = [await running.backUp(), running];
    await running.change(5, 5);
    await running.backUp();
    await running.close();
    const { setAside } = await bench.expectRestore(
      contents,
      { backup: id, replace: true },
      running.path,
    );
    assert.ok(setAside && existsSync(setAside), "The old files are not where swap said.");
    await bench.expectRestore(contents);
  },
};

export const locking: Cases = {
  async "a replacement is refused while the database is open"(bench) {
    const running = await bench.backedUp();
    const replacing = restore(bench.repository, await bench.target(running.path), {
      replace: true,
    });
    await expectRefusal("The replacement", replacing, "STORE_OPEN");
    await running.change(5, 5);
    await running.backUp();
    await bench.expectRestore(running.contents);
  },
};
