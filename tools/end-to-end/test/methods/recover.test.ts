import { recover } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { describe, expect, onTestFinished, test } from "vitest";
import { startHalted } from "./jobs.js";
import {
  copyPlace,
  failure,
  KINDS,
  keyOf,
  PLAIN,
  placesOf,
  readAt,
  recordsOf,
  World,
} from "./world.js";

/** Copies that are made under one hold. By default they are of the data alone. */
async function heldCopies(world, count, withLogs = false) {
  const copies = Array.from({ length: count }, (_, index) => world.place(`copy-${index}`));
  const copyAll = () =>
    Promise.all(copies.map((copy) => copyPlace(world.location, copy, { withLogs })));
  await world.store.hold(copyAll, { copyAt: "shelf" });
  return copies;
}

async function expectRecovery(world, copy, position, options) {
  const outcome = await recover(copy, { ...PLAIN, ...options });
  expect(outcome.position).toBe(position);
  expect(await readAt(copy)).toEqual(world.at(position));
  return outcome;
}

describe.each(KINDS)("a copy of the data of a store in %s", (kind) => {
  test("rolls forward to a position, a time or a mark, through creates and drops", async () => {
    const world = await World.open(placesOf(kind));
    const { repository, location: survivingLogs, store } = world;
    await world.write("dropped", recordsOf(3));
    await world.write("set", recordsOf(5));
    await world.backUp();
    const early = await store.mark("before the hold");
    const copies = await heldCopies(world, 5);
    const created = await world.write("created", recordsOf(4));
    await world.drop("dropped");
    const marked = await store.mark("here");
    await expect.poll(() => Date.now()).toBeGreaterThan(marked.time);
    await world.write("set", { [keyOf(0)]: undefined });
    await world.backUp();
    await world.write("set", { only: "in the live logs" });

    await failure(recover(copies[0], PLAIN), "INVALID_ARGUMENT");
    for (const goal of [{ position: 1 }, { position: 99 }, { mark: "none" }, { at: 1 }])
      await failure(recover(copies[0], { ...PLAIN, survivingLogs, ...goal }), "OUT_OF_RANGE");
    const tooEarly = recover(copies[0], { ...PLAIN, survivingLogs, position: 1 });
    expect((await failure(tooEarly, "OUT_OF_RANGE")).message).toContain(`to ${world.position}.`);
    await expectRecovery(world, copies[0], created, { survivingLogs, position: created });
    await failure(recover(copies[0], { ...PLAIN, survivingLogs }), "STORE_NOT_FOUND");
    await expectRecovery(world, copies[1], marked.position, { repository, mark: "here" });
    await expectRecovery(world, copies[2], marked.position, { survivingLogs, at: marked.time });
    await expectRecovery(world, copies[3], early.position, { repository, mark: "before the hold" });
    await expectRecovery(world, copies[4], world.position, { repository, survivingLogs });

    await world.become(copies[4], world.position);
    await world.write("set", { on: "the new timeline" });
    await world.expectRestore((await world.backUp()).position, {});
  });

  test("has a load from before the hold, takes a later one from a backup, or leaves it pending", async () => {
    const world = await World.open(placesOf(kind));
    const { repository, location: survivingLogs } = world;
    await world.write("set", recordsOf(3));
    await world.backUp();
    await world.load("early", recordsOf(3));
    // The hold comes when a part of this load is in storage.
    const records = { a: "x".repeat(8 * 2 ** 20), b: "second chunk" };
    let copies = [];
    const onProgress = async () => {
      copies = await heldCopies(world, 2);
    };
    await world.load("late", records, { onProgress });
    const position = await world.write("late", { a: undefined, c: "logged" });
    await world.write("late", { b: "after the target" });
    await world.backUp({ mode: "snapshot" });

    await expectRecovery(world, copies[0], position, { repository, position });
    const error = await failure(
      recover(copies[1], { ...PLAIN, survivingLogs }),
      "RECOVERY_PENDING",
    );
    expect(error.details.dataSets).toEqual(["late"]);
    expect(await readAt(copies[1])).toEqual({ ...world.contents, late: "pending" });
  });
});

test("a copy does not keep its original's floor, which would pass its lost log off as retired", async () => {
  const world = await World.open(placesOf("folder"));
  const position = await world.write("set", recordsOf(3));
  const [copy] = await heldCopies(world, 1, true);
  const coordinator = await copy.openCoordinator();
  onTestFinished(() => coordinator.close());
  await coordinator.post("floor", "1");
  await expectRecovery(world, copy, position, {});
  expect(await coordinator.peek("floor")).toBe("0");
});

test("a repository that is behind never costs a copy the commits in its own logs", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write("set", recordsOf(3));
  await world.backUp();
  const copies = [memory(), memory()];
  await world.store.hold(async () => {
    await world.write("set", { under: "the hold" });
    for (const copy of copies) await copyPlace(world.location, copy);
  });
  const { repository } = world;
  await expectRecovery(world, copies[0], world.position, { repository });
  await world.write("set", { only: "in the archive" });
  await expectRecovery(world, copies[1], (await world.backUp()).position, { repository });
});

test("another store's logs or repository, or an archive that starts too late, is refused", async () => {
  const [world, other] = await Promise.all([1, 2].map(() => World.open(placesOf("memory"))));
  for (const each of [world, other]) await each.write("set", recordsOf(3));
  const [copy] = await heldCopies(world, 1);
  await world.write("set", { never: "archived" });
  await Promise.all([world.backUp(), other.backUp()]);
  await failure(recover(copy, { ...PLAIN, survivingLogs: other.location }), "FOREIGN_HISTORY");
  await failure(recover(copy, { ...PLAIN, repository: other.repository }), "FOREIGN_HISTORY");
  await failure(recover(copy, { ...PLAIN, repository: world.repository }), "RETIRED");
  await expectRecovery(world, copy, world.position + 1, { survivingLogs: world.location });
});

test("a recovery that is killed half-way will not open, and a second one finishes", async () => {
  const world = await World.open(placesOf("folder"));
  await world.write("set", recordsOf(5));
  const [copy] = await heldCopies(world, 1);
  const early = await world.write("set", { [keyOf(0)]: undefined });
  // Enough to make the recovery write before its end.
  await world.write("set", { a: "a".repeat(9 * 2 ** 20), b: "b".repeat(9 * 2 ** 20) });
  const position = await world.write("set", { a: undefined, b: undefined });
  await world.write("set", { last: true });

  const job = await startHalted({
    job: "recover",
    store: copy.location,
    other: world.location.location,
    options: { position },
    halts: ["forward-recovery", "forward-recovery", "forward-recovery"],
  });
  await job.next();
  await job.next();
  await job.kill();
  await failure(openStore(copy), "RESTORE_INCOMPLETE");
  const survivingLogs = world.location;
  await failure(recover(copy, { survivingLogs, position: early }), "OUT_OF_RANGE");
  await expectRecovery(world, copy, world.position, { survivingLogs });
});

test("a recovery that is cut off at any write is finished by the next, or by opening", async () => {
  const world = await World.open(placesOf("memory"));
  await world.write("dropped", recordsOf(3));
  await world.write("set", recordsOf(3));
  const master = memory();
  await world.store.hold(async () => {
    await world.write("set", { under: "the hold" });
    await copyPlace(world.location, master);
  });
  await world.drop("dropped");
  await world.write("set", { [keyOf(0)]: undefined });
  const options = { ...PLAIN, survivingLogs: world.location };

  for (let allowed = 0, cut = true; cut; allowed++) {
    const copy = memory();
    await copyPlace(master, copy);
    let writes = 0;
    // Leases go through, or the next recovery would wait for this one's to lapse.
    const dying = withFaults(copy, ({ method, name }) =>
      /create|delete/.test(method) && !name.includes("leases/") && ++writes > allowed
        ? { kind: "fail", error: "final" }
        : undefined,
    );
    await recover(dying, options).catch((error) => expect(error.code).toBe("STORAGE_FAILED"));
    cut = writes > allowed;
    await recover(copy, options).catch((error) => expect(error.code).toBe("STORE_NOT_FOUND"));
    const store = await openStore(copy, PLAIN);
    await (await store.dataSet("set")).put("still", "works");
    await store.close();
    expect(store.ancestors).toMatchObject([{ position: world.position }]);
    expect(await readAt(copy)).toEqual({ set: { ...world.contents.set, still: "works" } });
  }
});
