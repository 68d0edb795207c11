import { setTimeout } from "node:timers/promises";
import {
  backup,
  detach,
  fold,
  list,
  openRepository,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { StillOpenError } from "@stillopen/core";
import { memory, withFaults } from "@stillopen/driver-kit";
import { describe, expect, test, vi } from "vitest";
import { seededBytes, seededRandom } from "../../../../packages/driver-kit/src/seeded.ts";
import { namesIn } from "../cloud/bucket.ts";
import { atStep, failure, KINDS, keyOf, PLAIN, placesOf, recordsOf, World } from "./world.js";

const INCREMENTAL = { incremental: true };
const gone = () => undefined;

describe.each(KINDS)("increments of a store in %s", (kind) => {
  test.each(["fuzzy", "snapshot"])(
    "five in a %s chain, with growth, shrinkage and regrowth, restore at every link, and fold",
    async (mode) => {
      const world = await World.open(placesOf(kind));
      await world.write("set", recordsOf(20));
      const links = [await world.backUp({ mode })];
      for (const change of [
        () =>
          world.write(
            "set",
            recordsOf(300, (index) => `grown ${index}`),
          ),
        () => world.write("set", recordsOf(290, gone)),
        () =>
          world.write(
            "set",
            recordsOf(400, (index) => (index % 3 ? "regrown" : undefined)),
          ),
        () => world.drop("set").then(() => world.write("set", recordsOf(7))),
        () => world.write("set", recordsOf(7, gone)),
      ]) {
        await change();
        const onProgress = atStep("copy", () => world.write("other", { during: links.length }));
        const link = await world.backUp({ mode, ...INCREMENTAL, onProgress });
        expect(link).toMatchObject({ parent: links.at(-1).id, fullBecause: undefined, mode });
        links.push(link);
      }
      for (const { id, position } of links) {
        expect(await world.expectRestore(position, { backup: id })).toMatchObject({ backup: id });
      }

      await world.store.close();
      const folded = await fold(world.repository);
      expect(folded).toMatchObject({ links: 6, parent: undefined, position: links[5].position });
      expect(await fold(world.repository)).toMatchObject({ id: folded.id, links: 1 });
      expect(await verify(world.repository)).toMatchObject({ backups: 7 });
      for (const { id } of links) await world.lose(`copies/${id}/`);
      expect(await world.expectRestore(folded.position, {})).toMatchObject({ backup: folded.id });

      await (await world.reopen()).write("set", { after: "the fold" });
      const next = await world.backUp({ mode, ...INCREMENTAL });
      expect(next.parent).toBe(folded.id);
      await world.expectRestore(next.position, {});
    },
  );

  test("each repository gets its own changes, across failures and a retired log", async () => {
    const world = await World.open(placesOf(kind));
    const other = await openRepository(memory("other"), PLAIN);
    await world.write("set", recordsOf(10));
    const first = [await world.backUp(), await world.backUp({}, other)];
    await world.write("set", { [keyOf(1)]: undefined, [keyOf(2)]: "changed" });
    // These move the archives past their parents' Recovery Times, so that the store lets go.
    const partial = { dataSets: ["set"] };
    for (const repository of [world.repository, other]) await world.backUp(partial, repository);
    await world.wearOutLog();
    await world.backUp(partial, other);
    await world.backUp(partial);
    await failure(world.store.undo(first[1].position + 1), "RETIRED");

    const stop = new AbortController();
    const onProgress = atStep("check", () => stop.abort());
    await failure(world.backUp({ ...INCREMENTAL, signal: stop.signal, onProgress }), "ABORTED");
    const here = await world.backUp(INCREMENTAL);
    await world.write("set", { [keyOf(3)]: undefined });
    const there = await world.backUp(INCREMENTAL, other);
    expect([here.parent, there.parent]).toEqual(first.map(({ id }) => id));
    await world.expectRestore(here.position, {});
    await world.expectRestore(there.position, {}, other);
    await world.expectRestore((await world.backUp(INCREMENTAL)).position, {});
  });

  test("a log that was let go still gives an increment, by comparing with the parent", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(3000));
    const full = await world.backUp();
    await detach(world.store, world.repository);
    const deleted = Array.from({ length: 1500 }, (_, index) => [keyOf(index * 2 + 1), undefined]);
    await world.write("set", { ...Object.fromEntries(deleted), [keyOf(2)]: "changed", new: 1 });
    await world.wearOutLog();
    const compared = await world.backUp(INCREMENTAL);
    expect(compared).toMatchObject({ parent: full.id, fullBecause: undefined });
    expect(compared.copyBytes).toBeLessThan(full.copyBytes / 2);
    await world.expectRestore(compared.position, {});
    await world.write("set", { [keyOf(4)]: undefined });
    const next = await world.backUp(INCREMENTAL);
    expect(next.parent).toBe(compared.id);
    await world.expectRestore(next.position, {});
  });
});

test("whatever else leaves nothing to build on means a full backup, which says why", async () => {
  const world = await World.open(placesOf("memory"));
  async function expectFull(why, options) {
    await world.write("set", { why: why.source });
    const full = await world.backUp({ ...INCREMENTAL, ...options });
    expect(full.parent).toBeUndefined();
    expect(full.fullBecause).toMatch(why);
    await world.expectRestore(full.position, {});
    return full;
  }
  await world.write("set", recordsOf(10));
  await world.backUp({ dataSets: ["set"] });
  await expectFull(/no backup of the whole source/);
  const { id } = await expectFull(/More than 1 bytes of scratch/, { scratchBytes: 1 });
  await world.lose(`copies/${id}/part-`);
  const { position } = await expectFull(/part-0 is missing/);

  const restored = memory("restored");
  await restore(world.repository, restored, PLAIN);
  await world.become(restored, position);
  await expectFull(/this timeline has no backup/);
  await failure(world.backUp({ ...INCREMENTAL, dataSets: ["set"] }), "INVALID_ARGUMENT");
});

test.each(["fuzzy", "snapshot"])(
  "a %s increment of one record in 100 is under 0.015 of the full backup, and reads no record",
  async (mode) => {
    const COUNT = 20_000;
    const world = await World.open(placesOf("memory"));
    const account = (index, version) => ({
      name: `Customer ${index}`,
      status: "active",
      token: seededBytes(`${index} ${version}`, 24).toString("hex"),
    });
    await world.load(
      "set",
      recordsOf(COUNT, (index) => account(index, 1)),
    );
    const bytesOf = async ({ id }) => {
      let bytes = 0;
      for await (const { name, size } of world.repositoryAt.objects.list("", {}))
        if (name.includes(id) && !name.startsWith("archive/")) bytes += size;
      return bytes;
    };
    const full = await world.backUp({ mode });
    const [random, changes] = [seededRandom(mode), {}];
    while (Object.keys(changes).length < COUNT / 100) {
      const index = Math.floor(random() * COUNT);
      changes[keyOf(index)] = account(index, 2);
    }
    await world.write("set", changes);
    await world.reopen();

    const touched = [];
    const watched = withFaults(world.location, ({ name }) => void touched.push(name));
    const increment = await backup(watched, world.repository, { mode, ...INCREMENTAL, ...PLAIN });
    const runs = await namesIn(world.location, "data/runs/");
    expect(runs).not.toEqual([]);
    expect(touched.filter((name) => runs.includes(name))).toEqual([]);
    const share = (await bytesOf(increment)) / (await bytesOf(full));
    expect(share).toBeLessThan(0.015);
    await world.expectRestore(increment.position, {});
  },
);

test("a restore reads each object of a chain once, and a fold of damage publishes nothing", async () => {
  const reads = [];
  const repositoryAt = withFaults(memory(), ({ method, name }) => {
    if (method === "read" && name.includes("/part-")) reads.push(name);
  });
  const world = await World.open(placesOf("memory"), repositoryAt);
  const links = [];
  for (let link = 0; link < 4; link++) {
    await world.write(
      "set",
      recordsOf(10 + link, () => link),
    );
    links.push(await world.backUp(INCREMENTAL));
  }
  reads.length = 0;
  await world.expectRestore(links[3].position, {});
  expect(reads.sort()).toEqual(links.map(({ id }) => `copies/${id}/part-0`).sort());

  await world.lose(`copies/${links[2].id}/part-`);
  await failure(fold(world.repository), "DAMAGED");
  expect((await list(world.repository)).backups).toHaveLength(4);
  const folded = await fold(world.repository, { backup: links[1].id });
  await world.expectRestore(links[1].position, { backup: folded.id });
});

test("a fold that fails while another part is on its way leaves no rejection unhandled", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write(
    "set",
    recordsOf(60, () => "x".repeat(100_000)),
  );
  await world.backUp();
  await world.write("set", { more: 1 });
  const { position } = await world.backUp(INCREMENTAL);

  const driver = world.repositoryAt;
  const create = driver.objects.create.bind(driver.objects);
  const spy = vi.spyOn(driver.objects, "create").mockImplementation(async (name, ...rest) => {
    if (name.endsWith("part-1")) throw new StillOpenError("DISK_FULL", "No room.");
    if (name.endsWith("part-0")) await setTimeout(300);
    return create(name, ...rest);
  });
  await failure(fold(await openRepository(driver, PLAIN)), "DISK_FULL");
  spy.mockRestore();
  await world.expectRestore(position, {});
});

test("a backup that is published before the oldest, as a prune of that one dies, is no damage", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write("set", { a: 1 });
  let [reached, goOn] = [];
  const [isHeld, held] = [new Promise((r) => (reached = r)), new Promise((r) => (goOn = r))];
  const onProgress = atStep("recovery-time", () => Promise.resolve(reached()).then(() => held));
  const late = backup(world.store, world.repository, { mode: "snapshot", onProgress });
  await isHeld;
  for (const a of [2, 3]) {
    await world.write("set", { a });
    await world.backUp();
  }

  const { objects } = world.repositoryAt;
  const create = objects.create.bind(objects);
  const spy = vi.spyOn(objects, "create").mockImplementation(async (name, ...rest) => {
    if (!name.startsWith("removals/final-")) return create(name, ...rest);
    goOn();
    await late;
    await create(name, ...rest);
    throw new StillOpenError("ACCESS_DENIED", "It gets no further.", { hint: "Try again." });
  });
  await failure(prune(world.repository, { keepLast: 1 }), "ACCESS_DENIED");
  spy.mockRestore();
  await verify(world.repository);
  await world.expectRestore((await late).position);
});
