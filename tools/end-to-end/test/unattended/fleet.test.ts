import { rmSync } from "node:fs";
import { backup, list, openRepository, protect, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test } from "vitest";
import { insert, valuesIn } from "../../../../apps/cli/test/tenants.js";
import { scratch } from "../../harness/scratch.js";
import { eventually, failure, OUTAGE, PLAIN, vault } from "./world.js";

async function protecting(sources, repository, options) {
  const events = [];
  const fleet = await protect(sources, repository, {
    ...options,
    onEvent: (each) => events.push(each),
  });
  onTestFinished(() => fleet.close({ signal: AbortSignal.abort() }).catch(() => {}));
  return Object.assign(fleet, { told: (type) => events.filter((each) => each.type === type) });
}

async function put(location, value) {
  const store = await openStore(location);
  try {
    const set = await store.dataSet("set");
    const before = await set.get("key");
    await set.put("key", value);
    return before;
  } finally {
    await store.close();
  }
}

test("restoreIfAbsent restores a store that is absent, and leaves one that is there alone", async () => {
  const path = scratch();
  const [location, repository] = [local(path("store")), await openRepository(memory(), PLAIN)];
  const options = { restoreIfAbsent: true };
  await failure(protect(location, repository, options), "STORE_NOT_FOUND");
  await put(location, "first");
  const { position } = await backup(location, repository);
  rmSync(path("store"), { recursive: true });

  const guard = await protecting(location, repository, options);
  expect(guard.told("restored")).toMatchObject([{ position }]);
  await guard.following;
  expect(await put(location, "second")).toBe("first");
  await guard.close();
  await put(location, "third");
  const again = await protecting(location, repository, options);
  await again.close();
  expect(again.told("restored")).toEqual([]);
  await restore(repository, local(path("copy")));
  expect(await put(local(path("copy")), "")).toBe("third");
});

test("a fleet's backups are bounded, one heartbeat vouches for all, and sync finds a new database", async () => {
  const path = scratch();
  const place = await vault(memory(), { ...PLAIN, retry: { attempts: 1 } });
  const expected = Object.fromEntries([..."abcdef"].map((name) => [`${name}.db`, [name]]));
  for (const [name, values] of Object.entries(expected)) insert(path("tenants", name), ...values);
  let [running, most] = [0, 0];
  const onProgress = ({ step }) => {
    running += { "recovery-time": 1, publish: -1 }[step] ?? 0;
    most = Math.max(most, running);
  };
  const pattern = await sqlite(path("tenants/*.db"));
  const fleet = await protecting(pattern, place.repository, {
    concurrency: 1,
    heartbeatEvery: 50,
    onProgress,
  });
  await fleet.ready;
  expect(fleet.told("backup")).toHaveLength(6);
  expect(most).toBeOneOf([1, 2]);

  const at = Date.now();
  await eventually(async () => {
    const { timelines } = await list(place.repository);
    expect(timelines.filter(({ ranges }) => ranges[0].until > at)).toHaveLength(6);
  });
  insert(path("tenants/a.db"), "later");
  insert(path("tenants/new.db"), "new");
  expect(Object.keys((await fleet.sync()).positions)).toHaveLength(7);
  await restore(place.repository, await sqlite(path("then/*")), { all: true, at });
  expect(valuesIn(path("then"))).toEqual(expected);
  await fleet.close();

  // In an outage, a folder that has been protected before goes on, and an empty one must wait.
  place.rule = () => OUTAGE;
  const absent = await sqlite(path("new-volume/*.db"));
  await failure(protect(absent, place.repository, { restoreIfAbsent: true }), "UNAVAILABLE");
  const second = await protecting(pattern, place.repository, { restoreIfAbsent: true });
  await second.following;
  insert(path("tenants/b.db"), "in the outage");
  place.rule = undefined;
  await second.close({ signal: new AbortController().signal });
  await restore(place.repository, await sqlite(path("now/**")), { all: true });
  expect(valuesIn(path("now"))).toEqual({
    ...expected,
    "a.db": ["a", "later"],
    "b.db": ["b", "in the outage"],
    "new.db": ["new"],
  });
});
