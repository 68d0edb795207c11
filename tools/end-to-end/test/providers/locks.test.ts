import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import {
  asOfWarnings,
  backup,
  changePassphrase,
  compact,
  freshness,
  list,
  openRepository,
  protect,
  prune,
  restore,
  verify,
} from "@stillopen/backup";
import { azure } from "@stillopen/driver-azure";
import { memory, versionedMemoryObjects } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { s3 } from "@stillopen/driver-s3";
import { folder } from "@stillopen/folder";
import { objectDriver } from "@stillopen/objects";
import { azureStandIn, PROVIDERS, s3StandIn } from "@stillopen/test-servers";
import { describe, expect, test } from "vitest";
import { bytesOf, failure, listed, setEnv } from "../../../test-servers/test/cloud.ts";
import { scratch } from "../../harness/scratch.js";
import { Model } from "../backup/model.js";
import {
  eventually,
  expectRestore,
  guarding,
  ifLong,
  PLAIN,
  skippingClock,
} from "../unattended/world.js";
import { keysOf, moment, useGateway } from "./scene.js";

const DAY = 86_400_000;
const LOCK = { lockFor: "8d" };
const clouds = { s3: s3StandIn(PROVIDERS.aws), azure: azureStandIn() };
useGateway(Object.values(clouds));

async function worldOn(driver, options = PLAIN) {
  const model = await Model.open(scratch()("store"));
  await model.advance();
  const repository = await openRepository(driver, options);
  const ship = async (rounds, settings = LOCK) => {
    const guard = await guarding(model.store, repository, {
      ...settings,
      incrementalEvery: false,
      fullEvery: false,
      drillEvery: false,
      compactEvery: false,
    });
    for (let round = 0; round < rounds; round++) {
      await model.advance();
      await guard.sync();
    }
    await guard.close();
  };
  return {
    driver,
    model,
    repository,
    ship,
    asOf: (asOf) => openRepository(driver, { ...options, asOf }),
  };
}

const inMemory = (change = () => ({})) => {
  const objects = versionedMemoryObjects();
  return objectDriver({ ...objects, ...change(objects) });
};

/** A repository of only the objects that are still locked. */
async function lockedPartOf({ driver: { objects } }) {
  const left = memory();
  for (const name of await listed(objects)) {
    if ((await objects.lockedUntil(name, {})) > Date.now())
      await left.objects.create(name, await objects.read(name, {}), {});
  }
  return openRepository(left, PLAIN);
}

/** Takes weeks of increments and some log, and restores from what `wreck` leaves three days later. */
async function expectWeeksToSurvive(world, wreck) {
  const skip = skippingClock();
  const { model, repository, driver, ship } = world;
  // Taken with no lock, so the later ones have to lock it.
  const base = await backup(model.store, repository);
  const points = [];
  for (let day = 0; day < 20; day += 4) {
    skip(4 * DAY);
    await model.advance();
    const { position } = await backup(model.store, repository, { ...LOCK, incremental: true });
    points.push(position);
  }
  await ship(2);
  const before = await moment();
  const margin =
    (await driver.objects.lockedUntil(`copies/${base.id}/part-0`, {})) - before - 8 * DAY;
  expect(margin).toBeGreaterThan(0);
  expect(margin).toBeLessThan(2.1 * DAY);

  skip(3 * DAY);
  const left = await wreck(world, before);
  await expectRestore(left, model);
  for (let position = points.at(-2) - 1; position <= points.at(-1); position++)
    await expectRestore(left, model, { position });
}

describe.each(Object.keys(clouds))("on the stand-in for %s", (name) => {
  const { shelf, requests } = clouds[name];
  function world(options) {
    setEnv(keysOf(clouds.s3));
    return worldOn(
      name === "s3" ? s3(`s3://bucket/${randomUUID()}`) : azure(`az://container/${randomUUID()}`),
      options,
    );
  }

  test.runIf(ifLong(true, false))("every point of the period outlives a wrecking", async () => {
    await expectWeeksToSurvive(await world(), async ({ driver, asOf }, before) => {
      shelf.destroyUnlocked();
      await driver.objects.delete(await listed(driver.objects), { skipLocked: true });
      return asOf(before);
    });
  });

  test("a change of passphrase leaves one key object, which is locked", async () => {
    const { model, repository, driver } = await world({ passphrase: "old" });
    await backup(model.store, repository, LOCK);
    const [old] = await listed(driver.objects, "keys/");
    const until = await driver.objects.lockedUntil(old, {});
    const change = changePassphrase(repository, "new");
    await (name === "azure" ? failure(change, "LOCKED") : change);
    const [key, ...others] = await listed(driver.objects, "keys/");
    expect([key === old, others]).toEqual([name === "azure", []]);
    expect(await driver.objects.lockedUntil(key, {})).toBe(until);
    await backup(model.store, repository, LOCK);
    await expectRestore(repository, model);
  });

  test("prune and compaction leave locked objects alone, with no flag too, and take them later", async () => {
    const skip = skippingClock();
    const { model, repository, driver, ship, asOf } = await world();
    const first = await backup(model.store, repository, LOCK);
    await ship(3);
    await backup(model.store, repository, LOCK);
    const stored = await listed(driver.objects);
    const unaware = await openRepository(driver, PLAIN);
    expect(await compact(unaware)).toEqual({ written: 0, removed: 0 });
    expect(await prune(unaware, { keepLast: 1 })).toMatchObject({ removed: [], logObjects: 0 });
    expect(await listed(driver.objects)).toEqual(expect.arrayContaining(stored));

    skip(11 * DAY);
    await model.advance();
    await backup(model.store, repository, LOCK);
    const sent = requests.length;
    expect((await compact(unaware)).written).toBe(1);
    expect(JSON.stringify(requests.slice(sent).map(({ headers }) => headers))).not.toMatch(
      /until-date/,
    );
    const { removed } = await prune(repository, { keepLast: 1, ...LOCK });
    expect(removed).toMatchObject([{ id: first.id }]);
    expect(await listed(driver.objects, `copies/${first.id}/`)).toEqual([]);
    await verify(await asOf(await moment()));
    await expectRestore(repository, model);
  });
});

describe("lockFor", () => {
  test("after weeks of increments, every point of the period outlives all that is not locked", async () => {
    await expectWeeksToSurvive(await worldOn(inMemory()), lockedPartOf);
  });

  test("log that a backup soon follows is locked by its own write alone", async () => {
    const skip = skippingClock();
    const extended = [];
    const { model, repository, ship } = await worldOn(
      inMemory((objects) => ({
        lock: (name, ...rest) => extended.push(name) && objects.lock(name, ...rest),
      })),
    );
    await backup(model.store, repository, LOCK);
    for (let quarter = 0; quarter < 3; quarter++) {
      await ship(2);
      skip(DAY / 4);
      await backup(model.store, repository, { ...LOCK, incremental: true });
    }
    expect(extended).toEqual([]);
  });

  test("an idle protect goes on extending the newest point, and a later call locks nothing", async () => {
    const { model, repository, driver } = await worldOn(inMemory());
    const guard = await guarding(model.store, repository, { lockFor: "1s" });
    await guard.ready;
    const needed = (await listed(driver.objects)).filter((name) =>
      /^(keys|copies|backups|published)/.test(name),
    );
    const later = Date.now() + 3000;
    await eventually(async () => {
      for (const name of needed)
        expect(await driver.objects.lockedUntil(name, {})).toBeGreaterThan(later);
    });
    await guard.close();
    const { id } = await backup(model.store, repository);
    expect(await driver.objects.lockedUntil(`copies/${id}/control`, {})).toBe(0);
  });

  test("goes by the server's clock", async () => {
    const { model, repository, driver } = await worldOn(
      inMemory(() => ({ checkLocks: async () => ({ now: Date.now() + 100 * DAY }) })),
    );
    const { id } = await backup(model.store, repository, LOCK);
    expect(await driver.objects.lockedUntil(`copies/${id}/control`, {})).toBeGreaterThan(
      Date.now() + 108 * DAY,
    );
  });

  test("a folder and a store that are backed up together outlive all that is not locked", async () => {
    const skip = skippingClock();
    const path = scratch();
    const driver = inMemory();
    const repository = await openRepository(driver, PLAIN);
    const model = await Model.open(path("store"));
    mkdirSync(path("uploads"));
    const files = [];
    for (let day = 0; day < 20; day += 4) {
      skip(4 * DAY);
      await model.advance(1);
      files.push(`file-${files.length}`);
      writeFileSync(path("uploads", files.at(-1)), files.at(-1));
      // The first has no lock, so the later ones have to lock it.
      const options = { incremental: true, ...(day > 0 && LOCK) };
      await backup([model.store, folder(path("uploads"))], repository, options);
    }
    skip(7 * DAY);
    const target = memory();
    const results = await restore(
      await lockedPartOf({ driver }),
      ({ kind }) => (kind === "folder" ? folder(path("back")) : target),
      { all: true, ...PLAIN },
    );
    expect(results.flatMap(({ warnings }) => warnings)).toEqual([]);
    await model.expectAt(target, Infinity, PLAIN);
    const restored = readdirSync(path("back")).sort();
    expect(restored.map((name) => readFileSync(path("back", name), "utf8"))).toEqual(files);
  });

  test("a timeline is not removed while it is locked", async () => {
    const { model, repository } = await worldOn(inMemory());
    const { timeline } = await backup(model.store, repository, LOCK);
    const other = await Model.open(scratch()("other"));
    await other.advance();
    await backup(other.store, repository, { takeOver: true });
    await failure(prune(repository, { removeTimelines: [timeline] }), "LOCKED");
  });

  test("a place that cannot lock, or only pretends to, is refused", async () => {
    const { model } = await worldOn(memory());
    const pretends = inMemory((objects) => ({
      create: (name, bytes) => objects.create(name, bytes, {}),
    }));
    for (const driver of [local(scratch()("r")), memory(), pretends]) {
      const repository = await openRepository(driver, PLAIN);
      await failure(backup(model.store, repository, LOCK), "UNSUPPORTED");
      expect(await listed(driver.objects, "backups/")).toEqual([]);
    }
    const repository = await openRepository(memory(), PLAIN);
    await failure(protect(model.store, repository, LOCK), "UNSUPPORTED");
    await failure(prune(repository, { keepLast: 1, ...LOCK }), "UNSUPPORTED");
  });

  test.each(["6m", "30", 30, "100y", "0s", "soon"])("%j is refused", async (lockFor) => {
    const { model, repository } = await worldOn(inMemory());
    await failure(backup(model.store, repository, { lockFor }), "INVALID_ARGUMENT");
  });
});

describe("asOf", () => {
  const overwrite = async ({ objects }, name) => {
    await objects.delete([name], {});
    await objects.create(name, bytesOf("junk"), {});
  };

  test.each([
    ["is emptied", "", "REPOSITORY_NOT_FOUND"],
    ["loses its key", "keys/", "DAMAGED"],
    ["loses its parts", "copies/", "DAMAGED"],
    ["loses every backup", /^(backups|published|archive)/, "OUT_OF_RANGE"],
  ])(
    "a repository that %s says so, does not pass for new, and reads as it was",
    async (_, lost, code) => {
      const { model, repository, driver, asOf } = await worldOn(inMemory());
      await backup(model.store, repository);
      const before = await moment();
      await driver.objects.delete(
        (await listed(driver.objects)).filter((name) => name.search(lost) === 0),
        {},
      );
      const opened = () => openRepository(driver, { ...PLAIN, lazy: true });
      for (const read of [(each) => restore(each, memory(), PLAIN), verify])
        expect((await failure(read(await opened()), code)).message).toMatch(
          /older versions.*--as-of/,
        );
      await failure(restore(await opened(), memory(), { ...PLAIN, ifBackedUp: true }), "DAMAGED");
      if (code === "OUT_OF_RANGE") expect((await list(await opened())).problems).toHaveLength(1);
      await expectRestore(await asOf(before), model);
    },
  );

  test("passes over junk and overwrites, and writes nothing", async () => {
    const { model, repository, driver, asOf } = await worldOn(inMemory());
    await backup(model.store, repository);
    const before = await moment();
    for (const name of [...(await listed(driver.objects)), "keys/0000000000000009"])
      await overwrite(driver, name);
    const past = await asOf(new Date(before).toISOString());
    await verify(past);
    await expectRestore(past, model);
    for (const write of [
      backup(model.store, past),
      prune(past, { keepLast: 1 }),
      restore(past, memory(), { replace: true }),
    ].map((call) => failure(call, "READ_ONLY")))
      await write;
    await failure(restore(past, local(scratch()("r")), { follow: true }), "INVALID_ARGUMENT");
    await failure(list(await asOf(before - DAY)), "REPOSITORY_NOT_FOUND");
    await failure(asOf(Date.now() + DAY), "INVALID_ARGUMENT");
    await failure(openRepository(memory(), { asOf: before }), "UNSUPPORTED");
  });

  test("a restore, a status and any reader are warned if the last versions of that time may have expired", async () => {
    const skip = skippingClock();
    let expired = /^$/;
    const expiring = (objects) => ({
      async *listVersions(prefix, options) {
        for await (const each of objects.listVersions(prefix, options))
          if (!expired.test(each.name)) yield each;
      },
    });
    const { model, repository, ship, asOf } = await worldOn(inMemory(expiring));
    await backup(model.store, repository, { attach: true });
    skip(DAY);
    await ship(1, {});
    const before = await moment();
    const target = local(scratch()("standby"));
    const restored = async (to, options) =>
      restore(await asOf(before), to, { ...PLAIN, ...options });
    const whole = { position: model.position, warnings: [] };
    expect(await restored(memory())).toMatchObject(whole);
    const copy = local(scratch()("copy"));
    await restored(copy, { position: model.position - 1 });
    expect(await restored(copy, { refresh: true })).toMatchObject(whole);
    await model.expectAt(copy);
    const ofReaders = async () => [
      await asOfWarnings(await asOf(before)),
      (await freshness(await asOf(before))).warnings,
    ];
    expect(await ofReaders()).toEqual([[], []]);

    expired = /^(archive|heartbeats)\/|\/log-/;
    const warnings = [expect.stringMatching(/shows nothing of this source after.*expired/)];
    expect(await restored(memory())).toMatchObject({ warnings });
    expect(await ofReaders()).toEqual([warnings, warnings]);
    for (const outcome of ["restored", "refreshed"])
      expect(await restored(target, { refresh: true })).toMatchObject({ outcome, warnings });
  });

  test("where deletes have no date, what prune has removed stays removed", async () => {
    const undated = (objects) => ({
      async *listVersions(prefix, options) {
        for await (const each of objects.listVersions(prefix, options))
          if (each.size !== undefined) yield each;
      },
    });
    const { model, repository, asOf } = await worldOn(inMemory(undated));
    for (let count = 0; count < 12; count++) {
      await model.advance();
      await backup(model.store, repository);
    }
    await prune(repository, { keepLast: 1 });
    const past = await asOf(await moment());
    expect(await verify(past)).toMatchObject({ backups: 1 });
    await expectRestore(past, model);
  });
});
