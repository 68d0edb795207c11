import { rmSync } from "node:fs";
import { backup, freshness, list, openRepository, protect, restore } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { sqlite } from "@stillopen/sqlite";
import { openStore } from "@stillopen/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { insert, valuesIn, valuesOf } from "../../../../apps/cli/test/tenants.js";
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

test("commits that are made while a database waits for its first backup are restore points", async () => {
  const path = scratch();
  const { repository } = await vault();
  const names = ["a.db", "b.db", "c.db", "d.db", "e.db"];
  for (const name of names) insert(path("tenants", name), "before");
  let letGo = () => {};
  const held = new Promise((resolve) => (letGo = resolve));
  onTestFinished(letGo);
  const fleet = await protecting(await sqlite(path("tenants/*.db")), repository, {
    concurrency: 1,
    onProgress: ({ step }) => (step === "recovery-time" ? held : undefined),
  });
  await eventually(() => expect(fleet.told("added")).toHaveLength(names.length));
  for (const name of names) insert(path("tenants", name), 1, 2);
  letGo();
  await fleet.close();

  for (const source of names) {
    const [{ from, to }, ...others] = (await list(repository, { source })).timelines[0].ranges;
    expect(others).toEqual([]);
    const seen = new Set();
    for (let { position } = from; position <= to.position; position++) {
      const copy = path("copies", `${position}-${source}`);
      await restore(repository, await sqlite(copy), { source, position });
      seen.add(valuesOf(copy).join());
    }
    expect([...seen], source).toEqual(["before", "before,1", "before,1,2"]);
  }
});

test("a fleet hears by its heartbeat of a copy that was backed up in a database's place", async () => {
  const path = scratch();
  const place = await vault();
  insert(path("tenants/a.db"), "real");
  // The copy comes between two heartbeats, however short the pause between them is.
  let [isHeld, hasBeaten, letGo] = [false, false, undefined];
  const held = new Promise((resolve) => (letGo = resolve));
  onTestFinished(letGo);
  const originals = await place.open(({ method, name }) => {
    if (method !== "create" || !name.startsWith("heartbeats/")) return;
    [isHeld, hasBeaten] = [hasBeaten, true];
    return isHeld ? held : undefined;
  });
  const fleet = await protecting(await sqlite(path("tenants/*.db")), originals, {
    heartbeatEvery: 200,
  });
  await eventually(() => expect(isHeld).toBe(true));
  const stopped = vi
    .spyOn(Date, "now")
    .mockReturnValue((await freshness(place.repository)).heartbeatAt + 1);
  onTestFinished(() => stopped.mockRestore());
  await restore(place.repository, await sqlite(path("staging.db")));
  insert(path("staging.db"), "staged");
  await backup(await sqlite(path("staging.db")), place.repository, { source: "a.db" });
  stopped.mockRestore();
  expect(await place.names("notices/")).toHaveLength(1);
  letGo();
  await eventually(() => expect(fleet.told("backup")).toHaveLength(2));
  await failure(restore(place.repository, await sqlite(path("out.db"))), "AMBIGUOUS_TIMELINE");
});
