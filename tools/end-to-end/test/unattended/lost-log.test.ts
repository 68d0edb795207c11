import { list, restore, status, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import {
  expectRestore,
  failure,
  guarding,
  listedPoints,
  PLAIN,
  skippingClock,
  world,
} from "./world.js";

async function shipped() {
  const made = await world();
  const guard = await guarding(made.model.store, made.repository);
  await guard.ready;
  for (let round = 0; round < 3; round++) await made.model.advance(1).then(() => guard.sync());
  const lose = async (index) => made.place.remove((await made.place.names("archive/")).at(index));
  return { ...made, guard, lose };
}

test("after a clean stop, the loss of the newest log object fails a restore", async () => {
  const { model, repository, guard, lose } = await shipped();
  await guard.close();
  await lose(-1);
  const { details } = await failure(restore(repository, memory(), PLAIN), "DAMAGED");
  expect(details.lastGoodPosition).toBe(model.position - 1);
  await failure(verify(repository), "DAMAGED");
  expect((await status(model.store, { repository })).healthy).toBe(false);

  await (await guarding(model.store, repository)).ready;
  expect(await verify(repository)).toMatchObject({ backups: 1 });
  await expectRestore(repository, model);
});

test.each(["a commit", "a minute", "close"])("protect ships lost log again at %s", async (when) => {
  const skip = skippingClock();
  const { model, repository, guard, lose } = await shipped();
  await lose(-1);
  expect((await status(model.store, { repository })).problems.join()).toContain(
    "now restores only",
  );
  if (when === "a commit") await model.advance(1).then(() => guard.sync());
  if (when === "a minute") skip(61_000);
  if (when === "close") await guard.close();
  await guard.next("problem", { error: expect.objectContaining({ code: "DAMAGED" }) });
  await guard.next("recovered");
  expect((await status(model.store, { repository })).healthy).toBe(true);
  expect((await list(repository)).backups).toHaveLength(1);
  for (const point of await listedPoints(repository)) await expectRestore(repository, model, point);
  await expectRestore(repository, model);
});

test("lost log that the source has retired takes a new backup", async () => {
  const { model, repository, guard, lose } = await shipped();
  await model.wearOutLog();
  await guard.sync();
  await model.wearOutLog();
  await guard.close();
  await lose(1);
  await (await guarding(model.store, repository)).ready;
  expect((await list(repository)).backups).toHaveLength(2);
  await expectRestore(repository, model);
});

test("a repository that is emptied gets a first backup again", async () => {
  const { model, repository, guard, place } = await shipped();
  await place.remove(...(await place.names()));
  await model.advance(1);
  await guard.sync();
  await expectRestore(await place.open(), model);
  expect((await list(repository)).backups).toHaveLength(1);
});
