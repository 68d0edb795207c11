import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Coordinator } from "@stillopen/core";
import { lookDuring, together } from "../race.js";
import type { Checks } from "../suite.js";
import { LONGEST_NAME, LONGEST_TEXT } from "./leases.js";

function timerAndWatcherCount(): number {
  const kinds = ["Timeout", "FSEventWrap", "StatWatcher"];
  return process.getActiveResourcesInfo().filter((kind) => kinds.includes(kind)).length;
}

export const hints: Checks<Coordinator> = {
  async "a topic has no hint until one is posted on it"({ open }) {
    const coordinator = await open();
    assert.equal(await coordinator.peek("a"), undefined);
    await coordinator.post("a-b", "x");
    await coordinator.post("b", "x", { durable: true });
    for (const each of [coordinator, await open()]) assert.equal(await each.peek("a"), undefined);
  },

  async "peek gives a whole hint that was posted, or none"({ open }) {
    const [first, second, reader] = [await open(), await open(), await open()];
    const posted = [LONGEST_TEXT, "short", "x".repeat(2000), "y"];
    async function postAll(coordinator: Coordinator, all: readonly string[]): Promise<void> {
      for (const hint of all) {
        await coordinator.post("a", hint);
        await look();
      }
    }
    async function look(): Promise<void> {
      for (const each of [reader, first]) {
        const hint = await each.peek("a");
        assert.ok(hint === undefined || posted.includes(hint), "peek gave a hint nobody posted.");
      }
    }
    await lookDuring(
      together([postAll(first, posted), postAll(second, posted.toReversed())]),
      look,
    );
    await look();
  },

  async "a handle that is opened later sees a durable hint, or a newer one"({ open }) {
    const [first, second] = [await open(), await open()];
    await first.post(LONGEST_NAME, "older");
    for (const [poster, hint] of [
      [first, LONGEST_TEXT],
      [second, "b"],
      [first, "a"],
    ] as const) {
      await poster.post(LONGEST_NAME, hint, { durable: true });
      assert.equal(await (await open()).peek(LONGEST_NAME), hint);
    }
    await second.post(LONGEST_NAME, "newer");
    assert.match((await (await open()).peek(LONGEST_NAME)) ?? "no hint", /^(a|newer)$/);
  },

  async "peekNow, if there is one, gives what peek does"({ open }) {
    const [poster, reader] = [await open(), await open()];
    if (!reader.peekNow) return;
    assert.equal(reader.peekNow("a"), undefined);
    for (const hint of ["first", "second"]) {
      await poster.post("a", hint, { durable: true });
      assert.equal(reader.peekNow("a"), await reader.peek("a"));
    }
  },

  async "a durable hint outlives every handle"({ open, close }) {
    const poster = await open();
    await poster.post("a", "kept", { durable: true });
    await close(poster);
    assert.equal(await (await open()).peek("a"), "kept");
  },

  async "a watch that was stopped wakes nobody"({ open }) {
    const [watcher, poster] = [await open(), await open()];
    let wakeCount = 0;
    watcher.watch("a", () => wakeCount++)();
    wakeCount = 0;
    for (const each of [poster, watcher]) await each.post("a", "x");
    await setTimeout(30);
    assert.equal(wakeCount, 0);
  },

  async "a watch does not keep the process alive"({ open, defer }) {
    const coordinator = await open();
    // Nothing else can run between the two counts.
    const before = timerAndWatcherCount();
    defer(coordinator.watch("a", () => {}));
    assert.ok(timerAndWatcherCount() <= before, "watch must unref its timer or file watcher.");
  },
};
