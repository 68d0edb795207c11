import { cpSync, linkSync, readdirSync, renameSync, rmSync } from "node:fs";
import { backup, detach, list, openRepository, recover, status } from "@stillopen/backup";
import { local } from "@stillopen/driver-local";
import { openStore } from "@stillopen/store";
import { describe, expect, test } from "vitest";
import { Bank } from "../../harness/bank.js";
import { openSpec } from "../../harness/locations.js";
import { closing, scratch } from "../../harness/scratch.js";
import { fingerprint } from "../backup/scene.js";
import { BATCHES, batchAt, closeLater, namesIn } from "../cloud/bucket.ts";
import { startHalted } from "./jobs.js";
import { storedAt } from "./stored.js";
import { TOOLS } from "./tools.js";
import {
  copyPlace,
  failure,
  KINDS,
  keyOf,
  PLAIN,
  placesOf,
  readAll,
  readAt,
  recordsOf,
  World,
} from "./world.js";

async function openedAt(spec, original) {
  const store = await openSpec({ ...spec, create: false });
  await store.close();
  expect(store.timeline).not.toBe(original.timeline);
  expect(store.ancestors).toMatchObject([{ timeline: original.timeline }]);
  return store.ancestors[0].position;
}

test.each([
  ["with the data", false],
  ["apart", true],
])("cp and tar copy a store that processes commit to, with its logs %s", async (_, apart) => {
  const path = scratch();
  const specOf = (name) => ({ data: path(name), logs: apart ? path(`${name}-logs`) : undefined });
  const live = specOf("live");
  const bank = await Bank.create(live, path("diaries"));
  const tellers = await bank.startTellers(2, { pauseMs: 10 });
  const store = closing(await openSpec({ ...live, readOnly: true }));
  await bank.progress(20);
  const before = bank.acknowledged().at(-1).position;
  const held = await store.hold(
    async () => {
      const { revision } = await storedAt(local(live.data));
      await bank.progress(10);
      for (const [name, tool] of Object.entries(TOOLS)) {
        await tool(live.data, path(name));
        await bank.progress(10);
        if (apart) await tool(live.logs, path(`${name}-logs`));
      }
      await TOOLS.cp(live.data, path("data-only"));
      rmSync(path("data-only", "log"), { recursive: true, force: true });
      await tellers.pop().stop();
      expect(await storedAt(local(live.data))).toMatchObject({ revision });
    },
    { copyAt: "tape 7" },
  );
  expect(held.position).toBeGreaterThanOrEqual(before);
  await bank.progress(10);
  await tellers.pop().stop();

  const position = await openedAt(specOf("cp"), store);
  expect(position).toBeGreaterThan(held.position);
  await bank.expectAt(specOf("cp"), position);

  await failure(openSpec(specOf("data-only")), "RESTORE_INCOMPLETE");
  const logs = local(live.logs ?? live.data);
  const untouched = fingerprint(logs.location);
  await failure(openStore(local(path("data-only")), { logs }), "WRONG_PAIRING");
  await failure(recover(local(path("data-only")), { logs, survivingLogs: logs }), "WRONG_PAIRING");
  const newLogs = apart ? local(path("data-only-logs")) : undefined;
  await recover(local(path("data-only")), { logs: newLogs, survivingLogs: logs });
  expect(fingerprint(logs.location)).toEqual(untouched);
  await bank.expectAt(specOf("data-only"));
  await bank.expectAt(live);

  // The original is lost, and a copy takes its place.
  await store.close();
  for (const side of apart ? ["data", "logs"] : ["data"]) {
    rmSync(live[side], { recursive: true });
    renameSync(specOf("tar")[side], live[side]);
  }
  await bank.expectAt(live, await openedAt(live, store));
});

describe.each(KINDS)("a hold on a store in %s", (kind) => {
  test("lets commits go on, while write-back and the catalog wait", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("dropped", { a: 1 });
    const before = await world.write("set", recordsOf(5));
    await world.backUp();
    const copy = world.place("copy");
    const { value, position } = await world.store.hold(async ({ logAfter }) => {
      await failure(world.store.hold(expect.unreachable), "LOCKED");
      const other = closing(await openStore(world.location, PLAIN));
      const waiting = [
        other.dataSet("created"),
        other.dropDataSet("dropped"),
        other.loadUnlogged("loaded", [{ key: "a", value: 1 }]),
      ];
      for (let count = 0; count < 3; count++) await world.write("set", { count });
      await world.reopen();
      expect(await readAll(world.store)).toEqual(world.contents);
      expect(await storedAt(world.location)).toMatchObject({ watermark: logAfter });
      await copyPlace(world.location, copy);
      return waiting;
    });
    expect(position).toBe(before + 1);
    await Promise.all(value);
    expect(Object.keys(await readAll(world.store))).toEqual(["created", "loaded", "set"]);

    // Of several that open a copy at once, one recovers it.
    const handles = await Promise.all([1, 2, 3].map(() => openStore(copy, PLAIN).then(closing)));
    expect(new Set([world.store, ...handles].map(({ timeline }) => timeline)).size).toBe(2);
    await Promise.all(handles.map((handle) => handle.close()));
    await world.become(copy, world.position);
    expect(await readAll(world.store)).toEqual(world.contents);
    expect(await status(world.store)).toMatchObject({ copies: [], repositories: [] });
    await world.store.hold(() => world.write("set", { on: "the copy" }));
    await world.expectRestore((await world.backUp()).position, {});
    expect((await list(world.repository)).timelines).toHaveLength(2);
  });

  test("does not hold up a full fuzzy backup", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(5));
    const { value } = await world.store.hold(async () => {
      await world.write("set", { under: "the hold" });
      return world.backUp();
    });
    expect(value).toMatchObject({ basis: "oldest-buffered", position: world.position });
    await world.expectRestore(value.position, {});
  });

  test("is in the store's history, and keeps the log for its copy until that is detached", async () => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(5));
    const made = await world.backUp({ attach: false });
    const copies = [world.place("first"), world.place("second")];
    const copyAll = () =>
      Promise.all(copies.map((copy) => copyPlace(world.location, copy, { withLogs: false })));
    const broken = world.store.hold(() => Promise.reject(new Error("No tape.")), { copyAt: "x" });
    await expect(broken).rejects.toThrow("No tape.");
    const held = await world.store.hold(copyAll, { copyAt: "tape 7" });
    expect((await status(world.store)).copies).toMatchObject([
      { kind: "backup", location: world.repository.location, logAfter: made.position },
      { kind: "hold", id: held.id, location: "tape 7", logAfter: held.logAfter, keepsLog: true },
    ]);

    await world.wearOutLog();
    const options = { ...PLAIN, survivingLogs: world.location };
    await recover(copies[0], options);
    expect(await readAt(copies[0])).toEqual(world.contents);
    await detach(world.store, "tape 7");
    await world.wearOutLog();
    await failure(recover(copies[1], options), "RETIRED");
  });
});

test("for data on disk, a log in a bucket stays whole until a backup of the whole store", async () => {
  const [data, logs] = [placesOf("folder")("data"), placesOf("memory")("logs")];
  const repository = await openRepository(placesOf("memory")("repository"), PLAIN);
  const keepsStartAfter = async (step) => {
    const store = closing(await openStore(data, { ...PLAIN, logs }));
    const set = await store.dataSet("set");
    await set.put("before", 1);
    await step(store);
    await set.put("after", 1);
    await closeLater(store);
    return (await namesIn(logs, BATCHES)).includes(batchAt(1));
  };
  expect(await keepsStartAfter((store) => store.hold(() => {}, { copyAt: "tape" }))).toBe(true);
  expect(await keepsStartAfter((store) => backup(store, repository, { dataSets: ["set"] }))).toBe(
    true,
  );
  expect(await keepsStartAfter((store) => backup(store, repository))).toBe(false);
});

test("the lock goes with its holder, and the original keeps its timeline", async () => {
  const world = await World.open(placesOf("folder"));
  await world.write("set", recordsOf(5));
  const { timeline } = world.store;
  const holder = await startHalted({ job: "hold", store: world.location.location });
  const creating = world.write("created", { a: 1 });
  await holder.kill();
  await creating;
  await world.reopen();
  expect(world.store.timeline).toBe(timeline);
  expect(await storedAt(world.location)).toMatchObject({ watermark: world.position });
  await failure(recover(world.location), "STORE_NOT_FOUND");
  await world.store.hold(() => copyPlace(world.location, world.place("copy")));
  expect(await readAt(world.place("copy"))).toEqual(world.contents);
});

test.each(KINDS)(
  "a hold in %s whose lock is lost fails, and is not in the history",
  async (kind) => {
    const world = await World.open(placesOf(kind));
    await world.write("set", recordsOf(5));
    const holding = world.store.hold(
      async () => {
        await world.location.objects.delete(await namesIn(world.location, "log/leases/hold-1"), {});
        await world.write("set", { written: "back" });
        await world.reopen();
      },
      { copyAt: "tape" },
    );
    await failure(holding, "LOCK_LOST");
    expect((await status(world.store)).copies).toEqual([]);
    expect(await readAll(world.store)).toEqual(world.contents);
  },
);

test("a volume's snapshot is a copy, and the original under another path is not", async () => {
  const path = scratch();
  const world = await World.open((name) => local(path(name)));
  await world.write("set", recordsOf(5));
  await world.store.hold(async () => {
    // This process has the store open, so it must leave LMDB's lock file alone.
    const filter = (name) => !name.endsWith("lock.mdb");
    cpSync(path("store"), path("snapshot"), { recursive: true, filter });
    // A snapshot's files have their originals' inodes and times of birth, as hard links do.
    for (const folder of ["holds", "log/holds"]) {
      const [marker] = readdirSync(path("store", folder));
      rmSync(path("snapshot", folder, marker));
      linkSync(path("store", folder, marker), path("snapshot", folder, marker));
    }
    const mounted = { ...local(path("store")), location: "/another/mount" };
    expect(closing(await openStore(mounted)).timeline).toBe(world.store.timeline);
  });
  expect(await openedAt({ data: path("snapshot") }, world.store)).toBe(world.position);
  expect(await readAt(local(path("snapshot")))).toEqual(world.contents);
});

test("a copy's logs end at their first hole past the hold, and a copy that lacks its data is refused", async () => {
  const path = scratch();
  const world = await World.open((name) => local(path(name)));
  await world.write("set", recordsOf(5));
  const segments = (name) => readdirSync(path(name, "log/segments"));
  await world.store.hold(async () => {
    const last = await world.write("set", { last: "in the copy" });
    const known = segments("store");
    const other = closing(await openStore(world.location, { logGroup: false }));
    await (await other.dataSet("set")).put("missed", "by the tool");
    await world.write("set", { after: "the hole" });
    for (const name of ["holed", "cut"]) await copyPlace(world.location, local(path(name)));
    const [missed] = segments("holed").filter((name) => !known.includes(name));
    rmSync(path("holed/log/segments", missed));
    expect(await readAt(local(path("holed")))).toEqual(world.at(last));
  });
  rmSync(path("cut/data/data.mdb"));
  await failure(openStore(local(path("cut"))), "DAMAGED");
});

test.each(KINDS)("commits under a hold overflow the buffer of a store in %s", async (kind) => {
  const world = await World.open(placesOf(kind));
  await world.write("set", recordsOf(12));
  const reader = closing(await openStore(world.location, { ...PLAIN, readOnly: true }));
  const copy = world.place("copy");
  await world.store.hold(async ({ logAfter }) => {
    await world.write("set", { [keyOf(5)]: undefined, [keyOf(6)]: "in the overflow", new: 1 });
    // With before images these are 62 MiB, and a buffer holds 48.
    for (let round = 0; round < 16; round++)
      await world.write("set", { [keyOf(1)]: `${round % 10}`.repeat(2 * 2 ** 20) });
    await world.write("set", { [keyOf(7)]: undefined, [keyOf(1)]: "small again" });
    const set = await world.store.dataSet("set");
    expect([await set.get(keyOf(5)), await set.get(keyOf(6))]).toEqual([
      undefined,
      "in the overflow",
    ]);
    const reversed = [];
    for await (const { key } of set.scan({ reverse: true })) reversed.push(key);
    expect(reversed).toEqual(Object.keys(world.contents.set).sort().reverse());
    await world.write("set", { [keyOf(6)]: "replaces what overflowed" });
    expect(await readAll(reader)).toEqual(world.contents);
    expect(await storedAt(world.location)).toMatchObject({ watermark: logAfter });
    await copyPlace(world.location, copy);
  });
  const repository = await openRepository(world.place("repository"), PLAIN);
  const { position } = await backup(world.store, repository);
  await world.expectRestore(position, {}, repository);
  expect(await readAll(reader)).toEqual(world.contents);
  expect(await readAt(copy)).toEqual(world.contents);
});
