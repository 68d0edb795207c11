import { setImmediate } from "node:timers/promises";
import { backup, restore, status } from "@stillopen/backup";
import { memory, withFaults } from "@stillopen/driver-kit";
import { openStore } from "@stillopen/store";
import { expect, test, vi } from "vitest";
import { contentsOf, fakeTime, namesIn } from "../cloud/bucket.ts";
import { atStep, guarding, HASTY, vault } from "./world.js";

const HOUR_MS = 3_600_000;

/** A store in a bucket, with the clocks stopped. */
async function bucketWorld() {
  fakeTime();
  const place = await vault();
  const { calls } = place;
  const watched = () => withFaults(memory(), (call) => void calls.push(call));
  const driver = watched();
  /** Lets requests finish, then goes to the next timer, until the check passes. */
  async function until(check) {
    for (;;) {
      for (let seen = -1, turn = 0; turn < 6; turn++) {
        if (seen !== calls.length) [seen, turn] = [calls.length, 0];
        await setImmediate();
      }
      if (check()) return;
      vi.advanceTimersToNextTimer();
    }
  }
  const pass = (ms, end = Date.now() + ms) => until(() => Date.now() >= end);
  async function run(promise) {
    let done = false;
    const result = promise.finally(() => (done = true));
    await Promise.allSettled([result, until(() => done)]);
    return result;
  }
  async function restored() {
    const target = watched();
    await restore(place.repository, target, HASTY);
    const opened = await openStore(target, { ...HASTY, readOnly: true });
    return contentsOf(opened).finally(() => opened.close());
  }
  const store = await run(openStore(driver, HASTY));
  const set = await run(store.dataSet("set"));
  return { place, calls, driver, store, set, until, pass, run, restored };
}

test("an idle day lists nothing, and writes only heartbeats and scheduled work", async () => {
  const { place, calls, driver, store, set, pass, run, until, restored } = await bucketWorld();
  const options = { shipEvery: "1s", drillEvery: "32h" };
  const guards = [
    await run(guarding(store, place.repository, options)),
    await run(
      guarding(driver, await place.open((call) => void calls.push(call)), { ...options, ...HASTY }),
    ),
  ];
  for (let key = 0; key < 4; key++) await run(set.put(key, key).then(() => guards[key % 2].sync()));
  await pass(7 * HOUR_MS);
  const told = (type) => guards.flatMap((guard) => guard.told(type));
  expect(told("backup")).toHaveLength(2);
  expect(told("compact")).not.toEqual([]);

  calls.length = 0;
  await pass(24 * HOUR_MS);
  const reads = calls.filter(({ method }) => method === "read" || method === "stat");
  const isOfHeartbeat = ({ method, name }) => method !== "list" && name.startsWith("heartbeats/");
  expect(calls.filter((call) => !reads.includes(call) && !isOfHeartbeat(call))).toEqual([]);
  const written = calls.filter(({ method }) => method === "create");
  expect(written.length / guards.length).toBeLessThanOrEqual(24 * 60 + 1);
  expect(reads.length / guards.length / (24 * 60)).toBeLessThanOrEqual(5.1);
  await pass(2 * HOUR_MS);
  expect(told("drill")).toHaveLength(1);

  const { position, time } = await run(store.transaction((tx) => tx.put(set, "late", 1)));
  await until(() => guards[0].position >= position);
  expect(Date.now() - time).toBeLessThanOrEqual(1000);
  expect(told("problem")).toEqual([]);
  for (const handle of [...guards, store]) await run(handle.close());
  expect(await run(restored())).toEqual({ 0: 0, 1: 1, 2: 2, 3: 3, late: 1 });
});

test("an idle sidecar notices commits though a backup has let their log be retired", async () => {
  const { place, driver, store, set, pass, run, until, restored } = await bucketWorld();
  const guard = await run(guarding(driver, place.repository, { ...HASTY, shipEvery: "1min" }));
  await run(guard.ready);
  await pass(5 * 60_000 + 1);
  await run(set.put("a", 1));
  await run(set.put("b", 1));
  await run(backup(store, await place.open()));
  await pass(10_000);
  const { position } = await run(store.transaction((tx) => tx.put(set, "c", 1)));
  await run(store.close());
  const committedAt = Date.now();
  await until(() => guard.position >= position);
  expect(Date.now() - committedAt).toBeLessThanOrEqual(60_000);
  expect(await run(status(driver, HASTY))).toMatchObject({
    healthy: true,
    repositories: [{ backlog: 0 }],
  });
  await run(guard.close());
  expect(await run(restored())).toEqual({ a: 1, b: 1, c: 1 });
});

test.each(["during", "after"])(
  "idle handles that wake %s a replacement leave the new store alone",
  async (when) => {
    const { place, driver, store, set, pass, run, until } = await bucketWorld();
    const { repository } = place;
    // So that time passes in steps.
    (function tick() {
      setTimeout(tick, 2000);
    })();
    const options = { ...HASTY, shipEvery: "10min", compactEvery: false };
    const stale = await run(guarding(driver, repository, options));
    await run(stale.ready);
    const { position } = await run(store.transaction((tx) => tx.put(set, "a", "good")));
    await run(stale.sync());
    for (const value of ["bad", "worse"]) await run(set.put("a", value));
    await pass(120_000);
    expect(stale.leading).toBe(false);

    const codes = () => stale.told("problem").map(({ error }) => error.code);
    const onProgress = atStep("forward-recovery", async () => {
      while (when === "during" && !codes().includes("LOCKED"))
        await new Promise((resolve) => setTimeout(resolve, 2000));
    });
    await run(restore(repository, driver, { ...HASTY, replace: true, position, onProgress }));
    const lasting = async () => (await namesIn(driver)).filter((name) => !name.includes("leases/"));
    const before = await lasting();
    await until(() => codes().includes("STORE_NOT_FOUND"));
    await expect(run(set.put("a", "worst"))).rejects.toThrow();
    await run(store.close());
    expect(await lasting()).toEqual(before);

    const guard = await run(guarding(driver, repository, options));
    await run(guard.ready);
    expect([stale.leading, guard.told("lead")[0]?.leading]).toEqual([false, true]);
    await expect(run(stale.close())).rejects.toThrow();
    await run(guard.close());
    expect((await run(status(driver, { ...HASTY, repository }))).problems).toEqual([]);
    const opened = await run(openStore(driver, { ...HASTY, readOnly: true }));
    expect(await run(opened.dataSet("set").then((each) => each.get("a")))).toBe("good");
    await run(opened.close());
  },
);
