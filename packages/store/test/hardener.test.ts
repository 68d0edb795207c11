import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing } from "../../system-tests/harness/scratch.js";
import { Hardener } from "../dist/log/hardener.js";
import { refusal, scratch } from "./stores.js";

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
