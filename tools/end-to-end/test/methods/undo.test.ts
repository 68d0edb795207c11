import { list, restore, undo } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { closing } from "../../harness/scratch.js";
import { failure, KINDS, PLAIN, placesOf, readAll, readAt, World } from "./world.js";

describe.each(KINDS)("in a store in %s", (kind) => {
  test("undo reverses a commit or a range as one new commit, which can be undone", async () => {
    const world = await World.open(placesOf(kind));
    const { store } = world;
    await world.write("other", { z: 1 });
    const start = await world.write("set", { a: 1, b: 2, c: 3 });
    await world.backUp();
    const from = await world.write("set", { a: 10, b: undefined, d: 4, brief: 1 });
    await world.write("other", { z: 2 });
    const to = await world.write("set", { a: 100, brief: undefined });

    const records = [
      { dataSet: "set", key: "a", action: "put" },
      { dataSet: "set", key: "b", action: "put" },
      { dataSet: "set", key: "d", action: "delete" },
      { dataSet: "other", key: "z", action: "put" },
    ];
    const reader = closing(await openStore(world.location, { ...PLAIN, readOnly: true }));
    expect(await reader.undo({ from, to }, { dryRun: true })).toEqual({ count: 4, records });
    await failure(reader.undo({ from, to }), "READ_ONLY");
    expect(await readAll(store)).toEqual(world.contents);
    expect(await store.undo({ from, to })).toEqual({ position: to + 1, count: 4, records });
    expect(await readAll(reader)).toEqual(world.at(start));
    expect(await store.undo(to + 1)).toMatchObject({ position: to + 2 });
    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
  });

  test("undo refuses, and names them, if later commits changed its records", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", { a: 1, b: 1, c: 1 });
    const mistake = await world.write("set", { a: 2, b: 2, c: 2 });
    const later = await world.write("set", { a: 3, c: undefined });
    await world.write("set", { a: 2 });
    for (const dryRun of [true, false]) {
      const error = await failure(world.store.undo(mistake, { dryRun }), "CONFLICT");
      expect(error.details.records).toEqual(
        ["a", "c"].map((key) => ({ dataSet: "set", key, position: later })),
      );
      expect(error.message).toContain(`"c" in "set" (at ${later})`);
    }
    expect(await readAll(world.store)).toEqual(world.contents);
  });

  test("undo reads the archive where the store's own log is gone, also after a restore", async () => {
    const world = await World.open(placesOf(kind));
    const { repository } = world;
    await world.write("set", { a: 1, b: 1 });
    await world.backUp();
    const mistakes = [await world.write("set", { a: 2 }), await world.write("set", { b: 2 })];
    await world.wearOutLog();
    await world.backUp();
    await failure(world.store.undo(mistakes[0]), "RETIRED");
    await failure(undo(world.store, 2, { repository }), "RETIRED");
    world.note(await undo(world.store, mistakes[0], { repository }), "set", { a: 1, b: 2 });
    expect(await readAll(world.store)).toEqual(world.contents);

    const restored = world.place("restored");
    await world.backUp();
    await world.become(restored, (await restore(repository, restored, PLAIN)).position);
    await failure(undo(world.store, mistakes[0], { repository }), "CONFLICT");
    world.note(await undo(world.store, mistakes[1], { repository }), "set", { a: 1, b: 1 });
    await world.expectRestore((await world.backUp()).position, {});
  });

  test("a mark names a restore point, and the last of one name counts", async () => {
    const world = await World.open(placesOf(kind));
    const name = 'before "the" ../migration\n';
    await world.write("set", { a: 1 });
    await world.backUp();
    const marks = [];
    for (const a of [2, 3]) {
      await world.write("set", { a });
      marks.push(await world.store.mark(name));
      await world.write("set", { a: "broken" });
      if (a === 2) await world.backUp();
    }
    await world.expectRestore(marks[0].position, { mark: name });
    await world.expectRestore(marks[1].position, { mark: name, survivingLogs: world.location });
    await world.backUp();
    await world.expectRestore(marks[1].position, { mark: name });
    const { timelines } = await list(world.repository);
    expect(timelines[0].marks).toEqual(marks.map((mark) => ({ ...mark, name })));
    await failure(restore(world.repository, memory(), { ...PLAIN, mark: "none" }), "OUT_OF_RANGE");
    await failure(world.store.mark(""), "INVALID_ARGUMENT");
  });

  test("chosen data sets restore alone, as they were at a position", async () => {
    const world = await World.open(placesOf(kind));
    for (const name of ["a", "b"]) await world.write(name, { first: name });
    const whole = await world.backUp();
    await world.drop("a");
    await world.write("a", { second: true });
    await world.write("c", { created: "later" });
    await failure(world.backUp({ dataSets: ["none"] }), "DATA_SET_NOT_FOUND");
    const partial = await world.backUp({ dataSets: ["a"], mode: "snapshot" });
    expect(partial).toMatchObject({ partial: true, dataSets: [{ name: "a", count: 1 }] });
    const untouched = memory();
    for (const options of [
      { dataSets: ["a", "mistyped"], dryRun: true },
      { dataSets: ["c"], position: whole.position + 1 },
    ]) {
      await failure(
        restore(world.repository, untouched, { ...PLAIN, ...options }),
        "DATA_SET_NOT_FOUND",
      );
    }
    await failure(readAt(untouched), "STORE_NOT_FOUND");
    for (const [dataSets, { position }, from] of [
      [["a"], whole, whole],
      [["a"], partial, partial],
      [["a", "c"], partial, whole],
    ]) {
      const target = memory();
      const result = await restore(world.repository, target, { ...PLAIN, dataSets, position });
      expect(result.backup).toBe(from.id);
      const expected = dataSets.map((name) => [name, world.at(position)[name]]);
      expect(await readAt(target)).toEqual(Object.fromEntries(expected));
    }
    expect(await world.expectRestore(partial.position, {})).toMatchObject({ backup: whole.id });
  });
});

test("undo refuses what it cannot reverse, and a change that comes while it reads", async () => {
  const world = await World.open(placesOf("memory"));
  const { store } = world;
  const written = await world.write("dropped", { a: 1 });
  const dropped = await world.drop("dropped");
  const loaded = await world.load("set", { a: 1 });
  for (const commits of [0, 99, { from: 3, to: 2 }])
    await failure(store.undo(commits), "OUT_OF_RANGE");
  for (const commits of ["1", 1.5, undefined])
    await failure(store.undo(commits), "INVALID_ARGUMENT");
  for (const position of [dropped, loaded]) await failure(store.undo(position), "UNSUPPORTED");
  await failure(store.undo(written), "CONFLICT");
  expect(await store.undo((await store.mark("nothing")).position)).toEqual({
    count: 0,
    records: [],
  });

  const mistake = await world.write("set", { a: 2 });
  const [undone] = await Promise.allSettled([store.undo(mistake), world.write("set", { a: 3 })]);
  // Either may come first, and the write must never be lost.
  expect(undone.reason?.code ?? undone.value.position).toBeOneOf(["CONFLICT", mistake + 1]);
  expect(await readAll(store)).toEqual(world.contents);
});
