import { cpSync } from "node:fs";
import { backup, list, protect, prune, restore, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { Model } from "../backup/model.js";
import { gate } from "../cloud/bucket.ts";
import { atStep, DENIED, expectRestore, failure, guarding, PLAIN, world } from "./world.js";

/** A protected store that was stopped, and a copy of its folder. */
async function forked() {
  const made = await world();
  const { model, path, repository } = made;
  await (await guarding(model.store, repository)).close();
  await model.store.close();
  cpSync(path("store"), path("copy"), { recursive: true });
  return { ...made, model: await model.reopen(), copy: await model.branch(path("copy")) };
}

async function restoredPod({ model, path, repository }) {
  const { position } = await restore(repository, local(path("new")));
  return model.branch(path("new"), position);
}

test("a fresh store is refused, until it is told to take over", async () => {
  const { path, repository, model } = await forked();
  const fresh = await Model.open(path("fresh"));
  await fresh.advance();
  await failure(protect(fresh.store, repository), "FOREIGN_HISTORY");
  await expectRestore(repository, model);
  // Every process of the app has the option, and at every start.
  for (let start = 0; start < 2; start++) {
    const guards = await Promise.all(
      [0, 1].map(() => guarding(fresh.store, repository, { takeOver: true })),
    );
    await Promise.all(guards.map(({ ready }) => ready));
    for (const guard of guards) await guard.close();
  }
  expect((await list(repository)).backups).toHaveLength(2);
  await expectRestore(repository, fresh);
});

test.each([1, 2, 3])("a forked copy with %i commits of its own is refused", async (commits) => {
  const { model, copy, repository, place } = await forked();
  await model.advance(2);
  await (await guarding(model.store, repository)).close();
  await copy.advance(commits);
  await failure(protect(copy.store, await place.open()), "FOREIGN_HISTORY");
  expect((await status(copy.store, { repository })).healthy).toBe(false);
  await expectRestore(repository, model);
});

test.each([
  ["one after the other", false],
  ["together", true],
])("of two forked copies that upload one position %s, one is kept whole", async (_, together) => {
  const { model, copy, place, repository } = await forked();
  const sides = [];
  for (const each of [model, copy]) {
    const held = gate("create", "archive/");
    const guard = await guarding(each.store, await place.open(held.rule), { shipEvery: "1h" });
    await guard.ready;
    await each.advance(sides.length * 2 + 1);
    const synced = guard.sync().then(
      () => "synced",
      ({ code }) => code,
    );
    await held.reached;
    sides.push({ model: each, held, guard, synced });
  }
  for (const { held, synced } of sides) {
    held.release();
    if (!together) await synced;
  }
  const outcomes = await Promise.all(sides.map(({ synced }) => synced));
  expect(outcomes.toSorted()).toEqual(["FOREIGN_HISTORY", "synced"]);
  const [winner, loser] = outcomes[0] === "synced" ? sides : sides.toReversed();
  expect((await status(loser.model.store)).healthy).toBe(false);
  await expectRestore(repository, winner.model);
  await winner.model.advance();
  await winner.guard.sync();
  await prune(repository, { keepLast: 1 });
  expect((await place.removals()).filter(({ of }) => of === "upload")).toEqual([]);
  await verify(repository);
  await expectRestore(repository, winner.model);
});

test("a new pod that restored while the old one shipped on is refused, and told why", async () => {
  const made = await world();
  const { model, repository } = made;
  const old = await guarding(model.store, repository);
  await old.ready;
  const pod = await restoredPod(made);
  await model.advance();
  await old.sync();
  const { message } = await failure(protect(pod.store, repository), "FOREIGN_HISTORY");
  expect(message).toContain("has moved on since this store was restored");
  expect((await status(pod.store)).healthy).toBe(false);
  await expectRestore(repository, model);
});

test("an old pod that ships after the new one has begun is unhealthy, and hides nothing", async () => {
  const made = await world();
  const { model, repository, place } = made;
  const old = await guarding(model.store, repository);
  await old.ready;
  const pod = await restoredPod(made);
  const young = await guarding(pod.store, await place.open());
  await pod.advance().then(() => young.sync());
  await model.advance().then(() => old.sync());
  await old.next("problem", { task: "timeline" });
  expect((await status(model.store)).problems.join()).toContain(pod.store.timeline);
  expect((await status(pod.store, { repository })).problems.join()).toContain(model.store.timeline);
  await failure(restore(repository, memory(), PLAIN), "AMBIGUOUS_TIMELINE");
  await failure(prune(repository, { keepLast: 1 }), "AMBIGUOUS_TIMELINE");
  for (const each of [model, pod])
    await expectRestore(repository, each, { timeline: each.store.timeline });

  await Promise.all([old.close(), young.close()]);
  await (await guarding(pod.store, repository, { takeOver: true })).close();
  expect((await status(pod.store, { repository })).healthy).toBe(true);
  await expectRestore(repository, pod);
});

test.each([3, 9])(
  "the %i commits of a forked copy's failed backup do the original no harm",
  async (count) => {
    const { model, path, place, repository } = await world();
    await model.store.close();
    cpSync(path("store"), path("copy"), { recursive: true });
    await model.reopen();
    const copy = await model.branch(path("copy"));
    const cutOff = await place.open(({ method, name }) =>
      method === "create" && name.startsWith("backups/") ? DENIED : undefined,
    );
    const onProgress = atStep("copy", () => copy.advance(count));
    await failure(backup(copy.store, cutOff, { onProgress }), "ACCESS_DENIED");
    await backup(model.store, repository);
    // Otherwise a shipper that gave way to that log would go round for good. One record is its term's.
    let records = 0;
    place.rule = ({ method, name }) =>
      method === "create" && name.startsWith("removals/") && ++records > 1 ? DENIED : undefined;
    const guard = await guarding(model.store, repository);
    await model.advance(1);
    await guard.close();
    expect((await place.removals()).filter(({ of }) => of === "upload")).toEqual([]);
    await expectRestore(repository, model);
    await model.advance(1);
    await backup(model.store, repository);
    await expectRestore(repository, model);
  },
);
