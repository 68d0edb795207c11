import { fold, restore, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { closing } from "../../harness/scratch.js";
import { startHalted } from "./jobs.js";
import { storedAt } from "./stored.js";
import {
  atStep,
  entriesOf,
  failure,
  KINDS,
  keyOf,
  PLAIN,
  placesOf,
  readAll,
  readAt,
  recordsOf,
  World,
} from "./world.js";

/** One of these ends a chunk of a load. */
const CHUNK = "x".repeat(8 * 2 ** 20);

describe.each(KINDS)("an unlogged load into a store in %s", (kind) => {
  test("replaces a data set in one step, which running handles follow", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(3));
    await world.backUp();
    const other = closing(await openStore(world.location, PLAIN));
    const set = await other.dataSet("set");
    const scan = set.scan();
    await scan.next();

    const records = [
      { key: "b", value: 1 },
      { key: "z", value: CHUNK },
      ...entriesOf({ z: 2, a: 3 }),
    ];
    const seen = [];
    await other.transaction(async (tx) => {
      seen.push(await tx.get(set, "a"));
      tx.put(set, "seen", seen.length);
      if (seen.length > 1) return;
      const onProgress = async () => expect(await readAll(world.store)).toEqual(world.contents);
      const loaded = await world.store.loadUnlogged("set", records, { onProgress });
      expect(loaded.count).toBe(3);
      world.note(loaded, "set", { a: 3, b: 1, z: 2, seen: 2 });
    });
    expect(seen).toEqual([undefined, 3]);
    expect((await scan.next()).value).toEqual({ key: keyOf(1), value: "value 1" });
    await scan.return();
    expect(await set.get(keyOf(0))).toBeUndefined();

    const { position, logBytes } = await world.backUp({ incremental: true });
    expect(logBytes).toBeLessThan(2000);
    await world.expectRestore(position, {});
    expect((await storedAt(world.location)).ids).toHaveLength(1);
  });

  test("that fails changes nothing, and leaves nothing", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(3));
    const { store } = world;
    const badKey = [{ key: "a", value: CHUNK }, { key: null }];
    for (const records of [badKey, 7, [null]])
      await failure(store.loadUnlogged("set", records), "INVALID_ARGUMENT");
    const signal = AbortSignal.abort();
    await failure(store.loadUnlogged("set", entriesOf({ a: 1 }), { signal }), "ABORTED");
    expect(await readAll(store)).toEqual(world.contents);
    expect((await storedAt((await world.reopen()).location)).ids).toHaveLength(1);
  });

  test("is restored from a later image copy, taken back to the target", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(3));
    const first = await world.backUp();
    await world.load(
      "set",
      recordsOf(6, () => "loaded"),
    );
    await world.write("set", { [keyOf(0)]: undefined, [keyOf(1)]: "changed", new: 1 });
    await world.write("set", { [keyOf(0)]: "back", [keyOf(2)]: undefined, new: 2 });
    const onProgress = atStep("control-record", async () => {
      await world.write("set", { [keyOf(3)]: "during the copy" });
      await world.reopen();
    });
    const image = await world.backUp({ dataSets: ["set"], onProgress });
    for (let position = first.position; position <= image.position; position++)
      expect(await world.expectRestore(position)).toMatchObject({ backup: first.id });
  });

  test("that no backup has is recovery-pending, and the rest is restored", async () => {
    const world = await World.open(placesOf(kind));
    for (const name of ["set", "other"]) await world.write(name, recordsOf(3));
    await world.backUp();
    const loaded = await world.load("set", { stale: "never" });
    await world.write("set", { logged: "later" });
    await world.write("other", { logged: "later" });

    const target = world.place("restored");
    const options = { ...PLAIN, survivingLogs: world.location };
    const error = await failure(restore(world.repository, target, options), "RECOVERY_PENDING");
    expect(error.details).toMatchObject({
      dataSets: ["set"],
      result: { position: world.position },
    });
    await world.expectRestore(loaded - 1, { ...options, position: loaded - 1 });
    const chosen = memory();
    await restore(world.repository, chosen, { ...options, dataSets: ["other"] });
    expect(await readAt(chosen)).toEqual({ other: world.contents.other });

    await world.become(target, world.position);
    expect(await readAll(world.store)).toEqual({ ...world.contents, set: "pending" });
    const set = await world.store.dataSet("set");
    for (const use of [() => set.get("logged"), () => set.put("a", 1), () => set.scan().next()])
      expect((await failure(use(), "RECOVERY_PENDING")).hint).toContain("Load it again");
    // It stays pending through a backup, until it is loaded again.
    expect((await world.backUp()).warnings).toEqual([
      expect.stringContaining('"set" is recovery-'),
    ]);
    await failure(restore(world.repository, memory(), PLAIN), "RECOVERY_PENDING");
    await world.load("set", { fresh: true });
    expect(await set.get("fresh")).toBe(true);
    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
  });

  test("during a fuzzy backup is copied before that backup ends", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(3));
    for (const incremental of [false, true]) {
      const onProgress = atStep("copy", async () => {
        await world.load("set", { replaced: "again" });
        await world.load(
          "set",
          recordsOf(4, () => incremental),
        );
        await world.load(`new ${incremental}`, recordsOf(2));
        await world.write("set", { [keyOf(0)]: undefined });
      });
      const { position } = await world.backUp({ incremental, onProgress });
      expect(position).toBe(world.position);
      await world.expectRestore(position, {});
    }
    await world.expectRestore(world.position, { backup: (await fold(world.repository)).id });
    await world.expectRestore((await world.backUp({ incremental: true })).position, {});
    await verify(world.repository);
  });
});

test("a killed load changes nothing, and the next opening frees its space", async () => {
  const world = await World.open(placesOf("folder"));
  await world.write("set", recordsOf(3));
  const job = await startHalted({ job: "load", store: world.location.location, halts: ["load"] });
  // A live loader is left alone, and its records are in no backup.
  await world.reopen();
  await world.expectRestore((await world.backUp()).position, {});
  expect((await storedAt(world.location)).ids).toHaveLength(2);
  await job.kill();
  expect(await readAll(world.store)).toEqual(world.contents);
  await world.reopen();
  await world.reopen();
  expect((await storedAt(world.location)).ids).toHaveLength(1);
  await world.expectRestore((await world.backUp({ incremental: true })).position, {});
});
