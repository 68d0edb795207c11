import { backup, list, openRepository, protect, restore } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { DENIED, expectRestore, failure, guarding, HASTY, OUTAGE, world } from "./world.js";

const START_UP = { ifAbsent: true, ifBackedUp: true };

test("an app starts on its own data in an outage, and is protected once that ends", async () => {
  const { model, place } = await world();
  await backup(model.store, place.repository);
  let fault = OUTAGE;
  const driver = withFaults(place.driver, () => fault);
  await failure(openRepository(driver, HASTY), "UNAVAILABLE");

  const repository = await openRepository(driver, { ...HASTY, lazy: true });
  expect(await restore(repository, model.location, START_UP)).toMatchObject({ outcome: "skipped" });
  // Without its data it must not start empty.
  await failure(restore(repository, memory(), { ...HASTY, ...START_UP }), "UNAVAILABLE");
  const guard = await guarding(model.store, repository);
  await model.advance();
  await guard.next("problem");
  fault = undefined;
  await guard.sync();
  await expectRestore(repository, model);
});

test("the checks that a lazy opening leaves out are made by the first call", async () => {
  const { model } = await world();
  const driver = memory();
  await backup(model.store, await openRepository(driver, { passphrase: "right" }));
  const denying = withFaults(driver, () => DENIED);
  for (const [at, options, code] of [
    [driver, { passphrase: "wrong" }, "WRONG_PASSPHRASE"],
    [driver, {}, "PASSPHRASE_REQUIRED"],
    [denying, { passphrase: "right" }, "ACCESS_DENIED"],
  ]) {
    const repository = await openRepository(at, { ...options, lazy: true });
    await failure(protect(model.store, repository), code);
    await failure(backup(model.store, repository), code);
    await failure(list(repository), code);
  }
  const repository = await openRepository(driver, { passphrase: "right", lazy: true });
  await expectRestore(repository, model);
});
