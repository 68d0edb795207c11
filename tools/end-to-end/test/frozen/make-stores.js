import { rejects } from "node:assert/strict";
import { cpSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { backup, openRepository, protect, prune, restore } from "@stillopen/backup";
import { memory, versionedMemoryObjects, withFaults } from "@stillopen/driver-kit";
import { objectDriver } from "@stillopen/objects";
import { openStore } from "@stillopen/store";
import { PLAIN, textOf } from "./record.js";
import { STEPS } from "./steps.js";
import { at, bucket, freeze } from "./workshop.js";

/** Commits steps, and returns their record. Only the positions in it come from the store. */
async function commit(store, from, to) {
  const record = [];
  for (const { create, set, load, drop, mark, clear, changes } of STEPS.slice(from, to)) {
    const dataSet = (create ?? set) && (await store.dataSet(create ?? set));
    if (drop) await store.dropDataSet(drop);
    if (mark) await store.mark(mark);
    if (clear) await dataSet.clear(clear);
    if (load)
      await store.loadUnlogged(
        load,
        changes.map(([key, value]) => ({ key, value })),
      );
    const { position } = await store.transaction((tx) => {
      for (const [key, value] of set && !clear ? changes : []) {
        if (value === undefined) tx.delete(dataSet, key);
        else tx.put(dataSet, key, value);
      }
    });
    const texts = changes?.map((change) => change.map(textOf));
    record.push({ position, mark, drop, set: create ?? set ?? load, changes: texts });
  }
  return record;
}

/** As a kill leaves it: the last commits are only in the logs of two updaters. */
export async function freezeStore(name, driver, options) {
  const first = await openStore(driver, options);
  const record = await commit(first, 0, 10);
  await first.close();
  const updaters = [await openStore(driver, options), await openStore(driver, options)];
  for (let step = 10; step < STEPS.length; step++)
    record.push(...(await commit(updaters[step % 2], step, step + 1)));
  freeze(name, record);
  for (const updater of updaters) await updater.close();
}

/** A full backup, an increment, shipped log with a mark, and then a second timeline. */
export async function freezeRepository(name, options) {
  const repository = await openRepository(bucket(name), options);
  const store = await openStore(memory(), PLAIN);
  const record = await commit(store, 0, 6);
  await backup(store, repository);
  record.push(...(await commit(store, 6, 10)));
  await backup(store, repository, { incremental: true });
  const guard = await protect(store, repository, { drillEvery: false });
  await guard.ready;
  record.push(...(await commit(store, 10, 14)));
  await guard.close();
  await store.close();

  const place = memory();
  await restore(repository, place, PLAIN);
  const restored = await openStore(place, PLAIN);
  record.push(...(await commit(restored, 14)));
  await backup(restored, repository);
  await restored.close();
  freeze(name, record);
}

/**
 * A store that was restored, protected and held, and whose last backup failed; its repository, which
 * was pruned; and the copy of its data that was made under the hold.
 */
export async function freezeUsed() {
  let failing = false;
  const faulty = withFaults(bucket("used-repository"), ({ method, name }) =>
    failing && method === "create" && name.endsWith("contents")
      ? { kind: "fail", error: "final" }
      : undefined,
  );
  const repository = await openRepository(faulty, PLAIN);
  const original = await openStore(memory(), PLAIN);
  const record = await commit(original, 0, 2);
  await backup(original, repository);
  await original.close();

  await restore(repository, bucket("used-store"), PLAIN);
  const store = await openStore(bucket("used-store"), PLAIN);
  const guard = await protect(store, repository, { drillEvery: false });
  await guard.ready;
  record.push(...(await commit(store, 2, 9)));
  await guard.close();
  await backup(store, repository);
  // Log is retired only once it is some seconds old.
  await setTimeout(5000);
  const filter = (path) => !path.endsWith("log");
  const copy = () => cpSync(at("used-store"), at("held-copy"), { recursive: true, filter });
  await store.hold(copy, { copyAt: "nightly" });
  await prune(repository, { keepLast: 1 });
  record.push(...(await commit(store, 9)));
  failing = true;
  await rejects(backup(store, repository), { code: "STORAGE_FAILED" });
  await store.close();
  record.at(-1).time = Date.now();
  for (const name of ["used-store", "used-repository", "held-copy"]) freeze(name, record);
}

/** A repository with locks, and with enough marks for a bundle. */
export async function freezeLocked(name) {
  const objects = versionedMemoryObjects();
  const location = `frozen://${name}`;
  const repository = await openRepository(objectDriver(objects, { location }), PLAIN);
  const store = await openStore(memory(), PLAIN);
  const record = await commit(store, 0, 2);
  await backup(store, repository, { lockFor: "8d" });
  for (let number = 0; number < 48; number++) await store.mark(`mark ${number}`);
  record.push(...(await commit(store, 2, 7)));
  await backup(store, repository, { lockFor: "8d" });
  await prune(repository, { keepLast: 2, lockFor: "8d" });
  await store.close();
  for await (const each of objects.list("", {}))
    await bucket(name).objects.create(each.name, await objects.read(each.name, {}), {});
  record.at(-1).time = Date.now();
  freeze(name, record);
}
