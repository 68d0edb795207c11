import assert from "node:assert/strict";
import {
  endOf,
  follows,
  type Point,
  type SourceLog,
  type SourceSession,
} from "@stillopen/core/internal";
import { randomId, wait } from "@stillopen/objects/internal";
import { type Cases, type Contents, expectRefusal } from "./bench.js";

function logOf({ log }: SourceSession): SourceLog {
  return log ?? assert.fail("The session has no log.");
}

/** Where the log ends, once it has been seen to have no break. */
async function follow(log: SourceLog, after: Point, through: number): Promise<Point> {
  let point = after;
  for await (const batch of log.read(after, through)) {
    assert.ok(
      follows(batch, point),
      `The batch after position ${point.position} does not follow it.`,
    );
    point = endOf(batch);
  }
  return point;
}

async function pointOf(session: SourceSession): Promise<Point> {
  return (await session.capture({ backup: randomId(), mode: "snapshot" })).state.point;
}

export const withoutLog: Cases = {
  async "each capture has a higher position, also after a restart"(bench) {
    let running = await bench.backedUp();
    const first = await running.inSession("backup", pointOf);
    running = await running.restart();
    const second = await running.inSession("backup", pointOf);
    assert.ok(
      second.position > first.position,
      `Position ${second.position} came after ${first.position}.`,
    );
    await bench.expectRestore(running.contents);
  },

  async "a time restores the last backup at or before it"(bench) {
    const running = await bench.open();
    const points: [number, Contents][] = [];
    for (const first of [0, 5, 10]) {
      await running.change(first, 10);
      await running.backUp({ incremental: true });
      const { contents } = running;
      await running.change(100, 1);
      const at = Date.now();
      points.push([at, contents]);
      while (Date.now() <= at) await wait(1);
    }
    for (const [at, contents] of points) await bench.expectRestore(contents, { at: new Date(at) });
  },
};

export const withLog: Cases = {
  async "every commit between two backups restores, also after a restart"(bench) {
    let running = await bench.backedUp({ attach: true });
    const points: [number, Contents][] = [];
    await running.inSession("protect", async (session) => {
      for (const first of [5, 18, 6]) {
        await running.change(first, 5);
        points.push([await logOf(session).head(), running.contents]);
      }
      await logOf(session).retire?.();
    });
    running = await running.restart();
    await running.backUp();
    for (const [position, contents] of points) await bench.expectRestore(contents, { position });
  },
};

/** For a source that learns of each commit as it is made. */
export const withLiveLog: Cases = {
  async "a fuzzy copy is brought forward to one position"(bench) {
    const running = await bench.open();
    await running.change(0, 600, 5000);
    let writes = 0;
    await running.backUp({
      mode: "fuzzy",
      async onProgress({ step }) {
        // One of the two keys has been copied, and the other has not.
        if (step !== "copy") return;
        await running.change(++writes, 1);
        await running.change(600 - writes, 1);
      },
    });
    await bench.expectRestore(running.contents);
  },

  async "the log goes on from a capture, and refuses a point of another history"(bench) {
    const running = await bench.backedUp();
    await running.inSession("backup", async (session) => {
      const [log, point] = [logOf(session), await pointOf(session)];
      await running.change(5, 5);
      const head = await log.head();
      assert.ok(head > point.position, "The head did not move with a commit.");
      assert.equal(
        (await follow(log, point, head)).position,
        head,
        "The log stops short of the head.",
      );
      const foreign = follow(log, { ...point, stamp: randomId() }, head);
      await expectRefusal("A read after a foreign point", foreign, "FOREIGN_HISTORY");
    });
    await running.backUp();
    await bench.expectRestore(running.contents);
  },

  async "a prepared state, where offered, is the next Recovery Time"(bench) {
    const running = await bench.backedUp();
    await running.inSession("backup", async (session) => {
      const prepared = await session.prepare?.();
      if (!prepared) return;
      const isHead = await prepared.confirm().finally(() => prepared.release());
      assert.ok(isHead, "It was not confirmed, though nothing was written.");
      await running.change(5, 5);
      const { state } = await session.capture({
        backup: randomId(),
        mode: "snapshot",
        prepared: prepared.state,
      });
      assert.deepEqual(state.point, prepared.state.point, "The capture is of another point.");
    });
    await running.backUp();
    await bench.expectRestore(running.contents);
  },
};
