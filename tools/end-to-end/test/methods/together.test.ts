import { backup, list, openRepository, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { closing, scratch } from "../../harness/scratch.js";
import { startHalted } from "./jobs.js";
import { failure, PLAIN, placesOf, readAt, World } from "./world.js";

test.each(["folder", "memory"])(
  "a folder and a store in %s are captured at one point, while transfers go between them",
  async (kind) => {
    const locations = [placesOf("folder")("left"), placesOf(kind)("right")];
    const stores = await Promise.all(locations.map((each) => openStore(each, PLAIN).then(closing)));
    const sets = await Promise.all(stores.map((store) => store.dataSet("set")));
    // Each transfer reaches the left first. So at any instant the left is level, or one ahead.
    let [transfers, stopping] = [0, false];
    const transferring = (async () => {
      for (; !stopping; transfers++) for (const set of sets) await set.put("count", transfers);
    })();
    const repository = await openRepository(memory(), PLAIN);
    const groups = [];
    try {
      for (let round = 0; round < (kind === "folder" ? 4 : 2); round++) {
        const before = transfers;
        await expect.poll(() => transfers, { timeout: 60_000 }).toBeGreaterThan(before + 2);
        groups.push(await backup(stores, repository, { incremental: round > 0 }));
      }
    } finally {
      stopping = true;
      await transferring;
    }

    for (const [round, results] of groups.entries()) {
      const counts = [];
      for (const { source, group, mode, parent } of results) {
        expect([group, mode, Boolean(parent)]).toEqual([results[0].group, "snapshot", round > 0]);
        const target = memory();
        await restore(repository, target, { ...PLAIN, source, backup: group });
        counts.push((await readAt(target)).set.count);
      }
      expect(counts[0] - counts[1]).toBeOneOf([0, 1]);
    }
    await failure(restore(repository, memory(), PLAIN), "AMBIGUOUS_TIMELINE");
    await failure(backup(stores, repository, { mode: "fuzzy" }), "INVALID_ARGUMENT");
    await failure(backup([stores[0], locations[0]], repository), "INVALID_ARGUMENT");
  },
);

test("a backup that is killed while it holds commits lets go of them", async () => {
  const path = scratch();
  const place = placesOf("folder");
  const left = await World.open(() => place("left"), local(path("repository")));
  const right = await World.open(() => place("right"));
  for (const world of [left, right]) await world.write("set", { before: true });
  const job = await startHalted({
    job: "together",
    store: left.location.location,
    other: right.location.location,
    repository: path("repository"),
  });
  for (const { location } of [left, right]) {
    const hasty = closing(await openStore(location, { turnTimeoutMs: 20 }));
    await failure((await hasty.dataSet("set")).put("held", true), "LOCKED");
  }
  const writes = Promise.all([left, right].map((world) => world.write("set", { after: true })));
  await job.kill();
  await writes;

  const results = await backup([left.store, right.store], left.repository);
  expect((await list(left.repository)).backups).toHaveLength(2);
  await left.expectRestore(results[0].position, { source: "left" });
  await right.expectRestore(results[1].position, { source: "right" }, left.repository);
  // One of them can go on by itself.
  await right.write("set", { alone: true });
  const alone = await right.backUp({ incremental: true }, left.repository);
  expect(alone.parent).toBe(results[1].id);
  await right.expectRestore(alone.position, { source: "right" }, left.repository);
});

test("a bucket's commits go on by themselves after a backup that prepared it is gone", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write("set", { before: true });
  const session = closing(await world.store.openSession("backup"));
  const prepared = await session.prepare();
  const other = closing(await openStore(world.location, PLAIN));
  await (await other.dataSet("set")).put("after", true);
  expect(await prepared.confirm()).toBe(false);
});
