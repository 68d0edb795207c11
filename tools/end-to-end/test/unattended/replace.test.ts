import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { backup, list, restore, verify } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { subfolderOf } from "@stillopen/objects/internal";
import { openStore } from "@stillopen/store";
import { expect, test } from "vitest";
import { startChild } from "../../harness/child.js";
import { Model } from "../backup/model.js";
import { scene } from "../backup/scene.js";
import { namesIn } from "../cloud/bucket.ts";
import {
  atStep,
  expectRestore,
  failure,
  guarding,
  HASTY,
  ifLong,
  loadInto,
  OUTAGE,
  PLAIN,
  skippingClock,
  vault,
} from "./world.js";

/** A closed store whose last commits, a mistake among them, were never shipped. */
async function mistaken(optionsOf = undefined) {
  const made = await scene(optionsOf);
  const { model, repository } = made;
  await backup(model.store, repository);
  const { position: good } = await model.advance();
  await model.advance();
  await model.store.close();
  return { ...made, good, old: model.store.timeline };
}

async function valueIn(driver) {
  const opened = await openStore(driver, { ...PLAIN, readOnly: true });
  return (await opened.dataSet("set")).get("a").finally(() => opened.close());
}

test.each(["with", "apart from"])(
  "replace mends a store whose logs are %s its data",
  async (where) => {
    const apart = where !== "with";
    const { model, repository, path, good, old } = await mistaken((path) =>
      apart ? { logs: path("logs") } : {},
    );
    const logs = apart ? local(path("logs")) : undefined;
    writeFileSync(path("store", "readme.txt"), "The user's.");
    const options = { replace: true, position: good, logs };
    expect(await restore(repository, model.location, { ...options, dryRun: true })).toMatchObject({
      outcome: "planned",
      position: good,
    });
    expect((await list(repository)).timelines[0].ranges[0].to.position).toBeLessThan(good);

    const { setAside, timeline, warnings } = await restore(repository, model.location, options);
    expect(warnings).toEqual([]);
    await model.expectAt(path("store"), good, { logs });
    await model.expectAt(setAside, model.position, { logs: logs?.under(basename(setAside)) });
    expect(readFileSync(path("store", "readme.txt"), "utf8")).toBe("The user's.");
    await expectRestore(repository, model, { timeline: old });

    // A container that starts on a new volume, and one that starts on the old.
    expect(await restore(repository, local(path("volume")), { ifAbsent: true })).toMatchObject({
      fromTimeline: timeline,
    });
    await model.expectAt(path("volume"), good);
    expect(await restore(repository, model.location, { ifAbsent: true, logs })).toMatchObject({
      outcome: "skipped",
    });
    model.states = model.states.filter(({ position }) => position <= good);
    await model.reopen();
    const guard = await guarding(model.store, repository);
    await model.advance().then(() => guard.close());
    await expectRestore(repository, model);
  },
);

test("it refuses a target that is open, if only in protect", async () => {
  const { model, repository, good } = await mistaken();
  const replace = () => restore(repository, model.location, { replace: true, position: good });
  await model.reopen();
  await failure(replace(), "STORE_OPEN");
  const guard = await guarding(model.store, repository);
  await model.store.close();
  await failure(replace(), "STORE_OPEN");
  await guard.close();
  await model.expectAt(model.location);
});

test("a time after the last commit is a target, and one out of range changes nothing", async () => {
  const { model, repository } = await mistaken();
  await failure(
    restore(repository, model.location, { replace: true, position: 999 }),
    "OUT_OF_RANGE",
  );
  await model.expectAt(model.location);
  expect(
    await restore(repository, model.location, { replace: true, at: Date.now() }),
  ).toMatchObject({ position: model.position });
});

test("another store, or a load that no backup has, is replaced only with takeOver", async () => {
  const { model, repository, path } = await mistaken();
  const other = await Model.open(path("other"));
  await other.advance().then(() => other.store.close());
  await failure(restore(repository, other.location, { replace: true }), "FOREIGN_HISTORY");
  await other.expectAt(other.location);
  await loadInto(await model.reopen(), "cities", { a: 1 });
  await model.store.close();
  await failure(restore(repository, model.location, { replace: true }), "RECOVERY_PENDING");
  await model.expectAt(model.location);

  const { position } = (await list(repository)).backups[0];
  const { setAside } = await restore(repository, other.location, {
    replace: true,
    takeOver: true,
    position,
  });
  await model.expectAt(other.location, position);
  await other.expectAt(setAside);
});

test("killed at each stage, the target is old, new or shut, and a second run ends well", async () => {
  const { model, path, good, old } = await mistaken();
  // Each round's copy stands for the original, so it must not know that it is a copy.
  rmSync(path("store", "log", "notes", "claims"), { recursive: true });
  for (const name of ["store", "repository"])
    cpSync(path(name), path(`${name}-was`), { recursive: true });
  const seen = new Set();
  const stages = ["forward-recovery", "move 4", "control-record"];
  for (const stage of [...stages, ...ifLong(["move 1", "move replacement/", "delete swap/"], [])]) {
    for (const name of ["store", "repository"]) {
      rmSync(path(name), { recursive: true });
      cpSync(path(`${name}-was`), path(name), { recursive: true });
    }
    const input = { store: path("store"), repository: path("repository"), position: good, stage };
    expect(await startChild(new URL("./replacer.js", import.meta.url), input).exited).toBe(
      "SIGKILL",
    );
    const state = await openStore(model.location, { readOnly: true }).then(
      (store) => store.close().then(() => (store.timeline === old ? "old" : "new")),
      ({ code }) => code,
    );
    seen.add(state);
    if (state !== "RESTORE_INCOMPLETE")
      await model.expectAt(model.location, state === "old" ? Infinity : good);

    const { repository } = await vault(local(path("repository")));
    const { setAside } = await restore(repository, model.location, {
      replace: true,
      position: good,
    });
    await model.expectAt(model.location, good);
    if (state !== "new") await model.expectAt(setAside);
    await expectRestore(repository, model, { timeline: old });
    const latest = memory();
    await restore(repository, latest, PLAIN);
    await model.expectAt(latest, good, PLAIN);
  }
  expect(seen).toEqual(new Set(["old", "RESTORE_INCOMPLETE", "new"]));
});

test("a store in a bucket is replaced, though its host is lost at any write", async () => {
  const skip = skippingClock();
  const [data, place] = [await vault(), await vault()];
  const store = await openStore(data.driver, PLAIN);
  const set = await store.dataSet("set");
  await backup(store, place.repository);
  const { position } = await store.transaction((tx) => tx.put(set, "a", "good"));
  await failure(restore(place.repository, data.driver, { ...PLAIN, replace: true }), "STORE_OPEN");
  await set.put("a", "bad");
  await store.close();

  // Each round's clone stands for the original, so it must not know that it is a copy.
  await data.driver.objects.delete(await data.names("log/notes/claims/"), {});
  const options = { ...HASTY, replace: true, position };
  for (let writes = 0, done = false; !done; writes += ifLong(3, 11)) {
    const [{ driver, names }, { repository }] = [await data.clone(), await place.clone()];
    let left = writes;
    const dying = withFaults(driver, ({ method }) => {
      if (method === "create" || method === "delete") left--;
      return left < 0 ? OUTAGE : undefined;
    });
    done = await restore(repository, dying, options).then(
      () => true,
      () => false,
    );
    // Its leases lapse.
    skip(60_000);
    if (!done) await restore(repository, driver, options);
    expect(await valueIn(driver)).toBe("good");
    const asides = new Set((await names("replaced-")).map((name) => name.split("/")[0]));
    const kept = await Promise.all([...asides].map((name) => valueIn(subfolderOf(driver, name))));
    // A second run sets aside the result of a first one that got as far as the swap.
    expect([["bad"], ["bad", "good"]]).toContainEqual(kept.sort());
    expect(await names("replacement/")).toEqual([]);
    const latest = memory();
    await restore(repository, latest, PLAIN);
    expect(await valueIn(latest)).toBe("good");
    await verify(repository);
  }
});

test("a mistyped target does not take the place of a store that goes on", async () => {
  const { model, repository, path } = await scene();
  const guard = await guarding(model.store, repository);
  const goOn = () => model.advance().then(() => guard.sync());
  await guard.ready.then(goOn);
  const onProgress = atStep("forward-recovery", goOn);
  const mistyped = restore(repository, local(path("stroe")), { replace: true, onProgress });
  expect((await mistyped).warnings.join()).toContain("There was no store");
  await expectRestore(repository, model);
  expect((await list(repository)).timelines).toHaveLength(1);
});

test.each(["with", "apart from"])(
  "in a bucket, with the logs %s the data, no write of a replacement harms the new store by landing late",
  async (where) => {
    const { repository } = await vault();
    const [data, logs] = [memory(), where === "with" ? undefined : memory()];
    const options = { ...PLAIN, logs };
    const put = async (value) => {
      await using store = await openStore(data, options);
      return await (await store.dataSet("set")).put("a", value);
    };
    const get = async () => {
      await using store = await openStore(data, { ...options, readOnly: true });
      return await (await store.dataSet("set")).get("a");
    };
    await put("good");
    await backup(data, repository, { ...options, mode: "snapshot" });
    const good = (await list(repository)).backups[0].id;

    for (const round of ["first", "second"]) {
      await put(`${round} mistake`);
      // Each write of the swap is sent once more, and arrives when the new store is in use.
      const late = [];
      let isSwapping = false;
      const sentTwice = (driver) => {
        const send = (method, name, ...rest) => {
          isSwapping ||= method === "create" && name.startsWith("swap/");
          if (isSwapping) late.push(() => driver.objects[method](name, ...rest.slice(0, -1), {}));
          isSwapping &&= !(method === "delete" && name[0]?.endsWith("-aside"));
          return driver.objects[method](name, ...rest);
        };
        const { objects } = withFaults(driver, () => {});
        const create = (...request) => send("create", ...request);
        return {
          ...driver,
          objects: { ...objects, create, delete: (...all) => send("delete", ...all) },
        };
      };
      const how = { ...PLAIN, logs: logs && sentTwice(logs), replace: true, backup: good };
      await restore(repository, sentTwice(data), how);
      expect(await get()).toBe("good");
      await put(round);
      expect(late.length).toBeGreaterThan(10);
      for (const land of late.toReversed()) await land();
      expect(await get()).toBe(round);
    }
    const claims = (await namesIn(data, "")).filter((name) => /(^|\/)store$/.test(name));
    expect(claims.map((name) => name.split("-")[0]).sort()).toEqual([
      "live",
      "replaced",
      "replaced",
    ]);
    const { message } = await failure(list((await vault(data)).repository), "REPOSITORY_NOT_FOUND");
    expect(message).toContain("holds a store");
  },
);
