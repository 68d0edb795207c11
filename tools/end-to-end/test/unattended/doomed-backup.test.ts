import { backup, detach, list, prune, restore, verify } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { gate } from "../../../../packages/store/test/stores.ts";
import { atStep, DENIED, expectRestore, failure, guarding, skippingClock, world } from "./world.js";

/**
 * A backup after a gap, which a prune took for dead just before its manifest came. It is listed until
 * `finishPrune`. `onCopy` is called while it copies.
 */
async function doomed({ model, place }, onCopy = () => {}) {
  const skip = skippingClock();
  const [decided, goOn] = [gate(), gate()];
  const pruner = await place.open(async ({ method, name }) => {
    if (method !== "create" || !name.startsWith("removals/final-")) return;
    decided.open();
    await goOn.opened;
  });
  let pruned = Promise.resolve();
  const slow = await place.open(({ method, name }) => {
    if (method !== "create" || !name.startsWith("backups/")) return undefined;
    pruned = prune(pruner, { keepLast: 9, abandonedAfter: "10min" });
    return decided.opened;
  });
  const onProgress = atStep("copy", () => {
    skip(20 * 60_000);
    return model.advance().then(onCopy);
  });
  await failure(backup(model.store, slow, { onProgress }), "RETIRED");
  return () => goOn.open() ?? pruned;
}

async function expectSound(repository) {
  expect((await list(repository)).problems).toEqual([]);
  await verify(repository);
}

test("a backup records the gap that only a doomed one explained", async () => {
  const made = await world();
  const { model, repository } = made;
  const first = await backup(model.store, repository);
  await detach(model.store, repository);
  await model.wearOutLog();
  const finishPrune = await doomed(made);
  await model.advance();
  const last = await backup(model.store, repository);
  await finishPrune();
  await expectSound(repository);
  for (const { position } of [first, last]) await expectRestore(repository, model, { position });
});

test("a backup takes none of its log from a doomed one", async () => {
  const made = await world();
  const { model, repository } = made;
  const [copying, goOn] = [gate(), gate()];
  const onProgress = atStep("copy", () => copying.open() ?? goOn.opened);
  let overlapping = Promise.resolve();
  const finishPrune = await doomed(made, async () => {
    overlapping = backup(model.store, repository, { onProgress });
    await copying.opened;
    await model.advance();
  });
  goOn.open();
  const outcome = await overlapping;
  await finishPrune();
  await expectSound(repository);
  await expectRestore(repository, model, { backup: outcome.id });
});

test("protect does not ship onto a doomed backup", async () => {
  const made = await world();
  const { model, repository } = made;
  const finishPrune = await doomed(made);
  const guard = await guarding(model.store, repository);
  await model.advance();
  await guard.sync();
  await guard.close();
  await finishPrune();
  await expectSound(repository);
  await expectRestore(repository, model);
});

test("a store that was restored from a doomed backup takes its place", async () => {
  const made = await world();
  const { model, path, repository } = made;
  const finishPrune = await doomed(made);
  const { position } = await restore(repository, local(path("new")));
  const child = await model.branch(path("new"), position);
  await child.advance();
  await backup(child.store, repository);
  // A prune that was killed never finishes.
  await expectRestore(repository, child);
  await finishPrune();
  await expectRestore(repository, child);
});

test("a second prune keeps the timeline that only a doomed backup has replaced", async () => {
  const { model, path, place, repository } = await world();
  const { position } = await backup(model.store, repository);
  await restore(repository, local(path("new")));
  const finishPrune = await doomed({ model: await model.branch(path("new"), position), place });
  await prune(repository, { keepLast: 1 });
  await finishPrune();
  await expectRestore(repository, model);
});

test("a second prune keeps a first backup that lacks its receipt, beside a doomed one", async () => {
  const made = await world();
  const { model, place, repository } = made;
  const cutOff = await place.open(({ method, name }) =>
    method === "create" && name.startsWith("published/") ? DENIED : undefined,
  );
  await failure(backup(model.store, cutOff, { mode: "snapshot" }), "ACCESS_DENIED");
  const guard = await guarding(model.store, repository);
  await model.advance();
  const { position } = await guard.sync();
  await guard.close();
  await model.advance();
  const finishPrune = await doomed(made);
  await prune(repository, { keepLast: 1 });
  await finishPrune();
  await expectRestore(repository, model, { position });
});

test("nobody joins a dead backup's log, though a published backup overlaps it", async () => {
  const { model, place, repository } = await world();
  const skip = skippingClock();
  const [started, checked, decided] = [gate(), gate(), gate()];
  const [archive, publish, sweep] = [gate(), gate(), gate()];
  const cutOff = await place.open(({ method, name }) =>
    method === "create" && name.startsWith("backups/") ? DENIED : undefined,
  );
  const dead = backup(model.store, cutOff, {
    onProgress: atStep("copy", () => started.open() ?? archive.opened),
  });
  await started.opened;
  await model.advance();
  skip(20 * 60_000);
  const running = backup(model.store, repository, {
    onProgress: atStep("check", () => checked.open() ?? publish.opened),
  });
  await checked.opened;
  await model.advance();
  archive.open();
  await failure(dead, "ACCESS_DENIED");

  const pruner = await place.open(({ method, name }) =>
    method === "create" && name.startsWith("removals/final-")
      ? (decided.open() ?? sweep.opened)
      : undefined,
  );
  const pruned = prune(pruner, { keepLast: 9, abandonedAfter: "10min" });
  await decided.opened;
  publish.open();
  await running;
  await model.advance();
  await backup(model.store, repository);
  sweep.open();
  await pruned;
  await expectSound(repository);
  await expectRestore(repository, model, { position: model.position - 4 });
});

test("an increment is a full backup where a killed prune left its parent's tombstone", async () => {
  const { model, place, repository } = await world();
  const { id } = await backup(model.store, repository);
  await place.writeMarker(`tombstones/${id}-${Date.now()}-0123456789abcdef`);
  await model.advance();
  const { parent, fullBecause } = await backup(model.store, repository, { incremental: true });
  expect({ parent, fullBecause }).toEqual({ fullBecause: expect.stringContaining("a prune") });
  await expectRestore(repository, model);
});
