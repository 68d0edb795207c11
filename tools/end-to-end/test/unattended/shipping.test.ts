import { once } from "node:events";
import { cpSync } from "node:fs";
import { backup, compact, protect, prune, verify } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { describe, expect, test } from "vitest";
import { gate } from "../cloud/bucket.ts";
import {
  DENIED,
  eventually,
  expectRestore,
  failure,
  guarding,
  listedPoints,
  skippingClock,
  world,
} from "./world.js";

/** One commit, which the guard ships with nobody waiting. */
async function ship(model, guard) {
  await model.advance(1);
  while (guard.position < model.position) await once(guard, "shipped");
}

async function established(model, repository, options = {}) {
  const guard = await guarding(model.store, repository, { shipEvery: 1, ...options });
  await guard.ready;
  await model.advance(1);
  await guard.sync();
  return guard;
}

test.each([1, 3])(
  "with a commit each %i s, a shipment takes no more than 1.2 requests, compaction included",
  async (seconds) => {
    const skip = skippingClock();
    const { model, place, repository } = await world();
    const guard = await established(model, repository, { scrubEvery: false, shipEvery: 10 });
    const shipments = 660 / seconds;
    place.calls.length = 0;
    for (let count = 0; count < shipments; count++) {
      skip(seconds * 1000);
      await ship(model, guard);
    }
    await guard.next("compact");
    expect(place.calls.length / shipments).toBeLessThanOrEqual(1.2);
    expect(guard.told("problem")).toEqual([]);
    await guard.close();
    await verify(repository);
    await expectRestore(repository, model);
  },
);

describe.each([
  ["honours", () => memory()],
  [
    "ignores",
    () =>
      withFaults(memory(), ({ method }) =>
        method === "create" ? { kind: "ignore-condition" } : undefined,
      ),
  ],
])("on a server that %s conditional writes", (_, driverOf) => {
  /** A leader that ships with single writes, and a copy of its store whose guard has yet to ship. */
  async function forked() {
    const made = await world(driverOf());
    const { model, path, place } = made;
    const [original, other] = [{}, {}];
    original.guard = await established(model, await place.open((call) => original.rule?.(call)));
    await ship(model, original.guard);
    cpSync(path("store"), path("copy"), { recursive: true });
    const copy = await model.branch(path("copy"));
    other.guard = await guarding(copy.store, await place.open((call) => other.rule?.(call)));
    await other.guard.ready;
    return { ...made, copy, original, other };
  }

  async function expectOnly(repository, model) {
    await verify(repository);
    for (const point of await listedPoints(repository))
      await expectRestore(repository, model, point);
    await expectRestore(repository, model);
  }

  test("a copy that ships second gives way", async () => {
    const { model, copy, original, other, repository } = await forked();
    await ship(model, original.guard);
    await copy.advance(2);
    await failure(other.guard.sync(), "FOREIGN_HISTORY");
    await original.guard.sync();
    await expectOnly(repository, model);
  });

  test("what a copy has synced stays, though the original ships on and is never heard of again", async () => {
    const { model, copy, original, other, repository } = await forked();
    await copy.advance(1);
    await other.guard.sync();
    for (let count = 0; count < 4; count++) await ship(model, original.guard);
    original.rule = () => DENIED;
    await expectOnly(repository, copy);
    for (let count = 0; count < 2; count++) await copy.advance(1).then(() => other.guard.sync());
    await compact(repository);
    await expectOnly(repository, copy);
    await prune(repository, { keepLast: 1 });
    await expectOnly(repository, copy);

    original.rule = undefined;
    await failure(original.guard.sync(), "FOREIGN_HISTORY");
    await expectOnly(repository, copy);
  });

  test("an original that no longer has the log to compare does not take a copy's for its own", async () => {
    const { model, copy, original, other, place, repository } = await forked();
    await copy.advance(1);
    await other.guard.sync();
    await model.write("notes", { ballast: "ballast ".repeat(9 * 2 ** 16) });
    await model.write("notes", { ballast: undefined });
    await ship(model, original.guard);
    original.rule = () => DENIED;
    await original.guard.close();
    await model.reopen();
    expect(await model.logStart()).toBeGreaterThan(copy.position);
    await prune(repository, { keepLast: 1 });
    await failure(protect(model.store, await place.open()), "FOREIGN_HISTORY");
    await failure(backup(model.store, await place.open()), "FOREIGN_HISTORY");
    await expectOnly(repository, copy);
  });

  test("the original is not acknowledged while a copy's term is about to take its log back", async () => {
    const { model, copy, original, other, repository } = await forked();
    const held = gate("create", "removals/");
    other.rule = held.rule;
    await copy.advance(1);
    const synced = other.guard.sync();
    await held.reached;
    await model.advance(3);
    await failure(original.guard.sync(), "FOREIGN_HISTORY");
    held.release();
    await synced;
    await expectOnly(repository, copy);
  });

  test("the original learns of a copy's backup with nobody waiting, and gives way", async () => {
    const skip = skippingClock();
    const { model, copy, original, other, place, repository } = await forked();
    await other.guard.close();
    await backup(copy.store, await place.open());
    for (let count = 0; count < 3; count++) await ship(model, original.guard);
    skip(121_000);
    await original.guard.next("problem", {
      error: expect.objectContaining({ code: "FOREIGN_HISTORY" }),
    });
    await expectOnly(repository, copy);
  });
});

test("a process that does not lead acknowledges only what it has seen in the repository", async () => {
  const { model, place, repository } = await world();
  const leader = await established(model, repository);
  const follower = await guarding(model.store, await place.open());
  await follower.ready;
  await ship(model, leader);
  await eventually(() => expect(follower.position).toBe(model.position));
  await place.remove((await place.names("archive/")).at(-1));
  await follower.sync();
  await expectRestore(repository, model);
});

test("what was shipped into a repository that had been emptied is no damage in the new one", async () => {
  const { model, place, repository } = await world();
  const guard = await established(model, repository);
  await place.remove(...(await place.names()));
  await ship(model, guard);
  await guard.sync();
  await verify(await place.open());
  await expectRestore(await place.open(), model);
});
