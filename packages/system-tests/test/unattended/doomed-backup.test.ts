import { backup, detach, list, prune, verify } from "@stillopen/backup";
import { expect, test } from "vitest";
import { gate } from "../../../store/test/stores.ts";
import { atStep, expectRestore, failure, guarding, skippingClock, world } from "./world.js";

/**
 * A backup after a gap, which a prune took for dead just before its manifest came. It is listed until
 * `finishPrune`. `onCopy` is called while it copies.
 */
async function doomed({ model, place }, onCopy = () => {}) {
  const skip = skippingClock();
  const [decided, goOn] = [gate(), gate()];
  const pruner = await place.open(async ({ method, name }) => {
    if (method !== "create" || !name.startsWith("abandoned/")) return;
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
