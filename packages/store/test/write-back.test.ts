import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { local } from "@stillopen/driver-local";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeNote } from "../../../drivers/local/modules/note-file.js";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { Disk } from "./disk.js";
import { gate, open, scratch } from "./stores.js";

test("an updater whose buffer is full waits for another's write-back, and makes none of its own", async () => {
  // With the clock stopped, it never takes the other for stuck.
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
  const disk = new Disk(scratch()("store"));
  const [begun, isWaiting, mayEnd] = [gate(), gate(), gate()];
  const slow = await open(
    disk.driver({
      apply: (proceed) => {
        begun.open();
        return mayEnd.opened.then(() => proceed());
      },
    }),
  );
  const value = Buffer.alloc(2 ** 20);
  for (let key = 0; key < 22; key++) await slow.set.put(key, value);
  await begun.opened;

  let [batches, looksSinceCommit] = [0, 0];
  const other = await open(
    disk.driver({
      apply: (proceed) => {
        batches++;
        isWaiting.open();
        return proceed();
      },
      snapshot: (proceed) => {
        if (++looksSinceCommit > 30) isWaiting.open();
        return proceed();
      },
    }),
  );
  const writing = (async () => {
    for (let key = 22; key < 40; key++, looksSinceCommit = 0) await other.set.put(key, value);
  })();
  await isWaiting.opened;
  const batchesMeanwhile = batches;
  mayEnd.open();
  await writing;
  expect([batchesMeanwhile, await slow.set.count()]).toEqual([0, 40]);
});

test("a turn of the earlier release, which leaves only its holder's name, never passes for no turn", async () => {
  const path = scratch()("store");
  const coordinator = closing(await local(path).openCoordinator());
  (await coordinator.takeTurn(20_000)).end();
  expect(coordinator.lastTurn()).toEqual(expect.any(Number));
  const fd = openSync(join(path, "log", "turn"), "r+");
  writeNote(fd, "process 1 on elsewhere");
  closeSync(fd);
  expect(coordinator.lastTurn()).toBeUndefined();
});
