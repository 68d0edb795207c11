import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { Hardener } from "../modules/log/hardener.js";
import { Disk, ioError } from "./disk.js";
import { gate, keysOf, open, refusal, scratch } from "./stores.js";

/** Another writer's batch at position 12, which is gone, while the note has gone back to 11. */
async function vanished(nextBase) {
  const driver = local(scratch()("store"));
  const sink = closing(await driver.openLogSink());
  const coordinator = closing(await driver.openCoordinator());
  const segment = await sink.create(1, "other");
  await sink.create(nextBase, "other");
  await sink.retire(nextBase);
  await coordinator.post("durable", "11");
  const hardener = new Hardener(sink, coordinator);
  hardener.add({ segment, offset: 0, length: 100, last: 12, own: false });
  return hardener;
}

test("a batch that was retired was durable, whatever the note says", async () => {
  const hardener = await vanished(13);
  await hardener.harden(12);
  expect(hardener.durable).toBe(12);
});

test("one that is gone before a later generation has begun is damage", async () => {
  const hardener = await vanished(12);
  await refusal(() => hardener.harden(12), "DAMAGED");
});

test("a write that is reported only after a sync has failed is made again before it counts", async () => {
  const disk = new Disk(scratch()("store"));
  const hooks = {};
  const handle = await open(disk.driver(hooks));
  const [syncing, written, failed] = [gate(), gate(), gate()];
  hooks.sync = async (_, segment) => {
    hooks.sync = undefined;
    syncing.open();
    await written.opened;
    return disk.failSync(segment);
  };
  const first = handle.set.put(1, "saved by another");
  await syncing.opened;
  const other = await open(disk.driver({ apply: () => Promise.reject(ioError()) }));
  await other.set.get(1);
  hooks.apply = () => Promise.reject(ioError());
  hooks.write = async (proceed) => {
    hooks.write = undefined;
    await proceed();
    written.open();
    await failed.opened;
  };
  const second = handle.set.put(2, "acknowledged");
  await first;
  failed.open();
  await second;
  await disk.cutPower([handle, other]);
  expect(await keysOf((await open(disk.path)).set.scan())).toEqual([1, 2]);
});
