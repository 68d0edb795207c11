import { backup, list, prune, restore, verify } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { expect, test } from "vitest";
import { expectRestore, failure, guarding, PLAIN, skippingClock, vault, world } from "./world.js";

/** A backup each six hours, with a mark before each. */
async function longHistory(count) {
  const skip = skippingClock();
  const made = await world();
  const backups = [];
  for (let index = 0; index < count; index++) {
    skip(6 * 3_600_000);
    await made.model.advance(1);
    await made.model.store.mark(`mark ${index}`);
    backups.push(await backup(made.model.store, made.repository, { incremental: index % 5 > 0 }));
  }
  return { ...made, backups, skip };
}

/** A new handle, and the names that its listings have been given and that it has read. */
async function watched({ driver }) {
  const seen = { listed: [], read: [] };
  const { objects } = driver;
  const watching = {
    create: (...given) => objects.create(...given),
    stat: (...given) => objects.stat(...given),
    delete: (...given) => objects.delete(...given),
    read: (name, options) => seen.read.push(name) && objects.read(name, options),
    async *list(prefix, options) {
      for await (const info of objects.list(prefix, options))
        if (info.name > prefix + (options.after ?? "") && seen.listed.push(info.name)) yield info;
    },
  };
  const { repository } = await vault({ ...driver, objects: watching });
  const count = (what, folder) =>
    new Set(seen[what].filter((name) => name.startsWith(folder))).size;
  return { repository, count };
}

test("bundles save the reads of manifests and marks, and change no result", async () => {
  const { model, place, backups } = await longHistory(60);
  const { repository, count } = await watched(place);
  const listing = await list(repository);
  expect([listing.backups.length, listing.timelines[0].marks.length]).toEqual([60, 59]);
  expect(count("read", "backups/") + count("read", "marks/")).toBeLessThan(30);

  const bundles = await place.names("bundles/");
  const damaged = await place.clone();
  await damaged.remove(...bundles);
  for (const name of bundles) await damaged.driver.objects.create(name, Buffer.from("junk"), {});
  expect({ ...(await list(damaged.repository)), location: listing.location }).toEqual(listing);

  // Only `verify` is bound to read a manifest that a bundle has.
  const [manifest] = await place.names("backups/");
  await place.remove(manifest);
  expect((await list(await place.open())).problems.join()).toContain(manifest);
  const other = await place.clone();
  await other.driver.objects.create(manifest, Buffer.from("junk"), {});
  expect((await failure(verify(other.repository), "DAMAGED")).message).toContain(manifest);

  await prune(damaged.repository, { keepLast: 2 });
  expect(await damaged.names("bundles/")).toEqual([]);
  await expectRestore(repository, model, { position: backups[30].position });
  await expectRestore(damaged.repository, model);
});

test("backup, protect and a restore of the latest point list only the end of the log", async () => {
  const { model, place } = await longHistory(12);
  const { repository, count } = await watched(place);
  await expectRestore(repository, model);
  await backup(model.store, repository, { incremental: true });
  const guard = await guarding(model.store, repository, { compactEvery: false });
  await model.advance(1);
  await guard.close();
  await expectRestore(repository, model);
  expect(count("listed", "archive/")).toBeLessThanOrEqual(4);
});

test("a failure is explained by the whole log", async () => {
  const { model, place, repository, backups } = await longHistory(12);
  await place.remove(...(await place.names(`copies/${backups[10].id}/part`)));
  const { details } = await failure(restore(repository, memory(), PLAIN), "DAMAGED");
  expect(details.lastGoodPosition).toBe(backups[10].position - 1);
  const beyond = await failure(
    restore(repository, memory(), { ...PLAIN, position: 9999 }),
    "OUT_OF_RANGE",
  );
  expect(beyond.details.ranges).toMatchObject([{ from: { position: backups[0].position } }]);
  await expectRestore(repository, model, { position: details.lastGoodPosition });
});
