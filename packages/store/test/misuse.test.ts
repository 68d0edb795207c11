import { existsSync, writeFileSync } from "node:fs";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { openStore } from "../dist/index.js";
import { all, open, refusal, scratch } from "./stores.js";

test("unknown options and wrong arguments are refused", async () => {
  const at = scratch();
  const { store, set } = await open(at("store"));
  const foreign = (await open(at("other"))).set;
  writeFileSync(at("file"), "");
  for (const call of [
    () => openStore(at("new")),
    () => openStore(local(at("file"))),
    () => openStore(local(at("new")), { readonly: true }),
    () => openStore(local(at("new")), { logs: at("logs") }),
    () => openStore(local(at("new")), { logGroup: "" }),
    () => openStore(local(at("new")), { readOnly: true, exclusive: true }),
    () => openStore(local(at("new")), null),
    () => store.dataSet(""),
    () => store.dataSet("a", { crate: false }),
    () => store.transaction("work"),
    () => store.transaction(() => {}, { timeout: 1 }),
    () => store.transaction((tx) => tx.get("set", 1)),
    () => store.transaction((tx) => tx.put(foreign, 1, 1)),
    () => set.put(1, undefined),
    () => set.get({}),
    ...[{ from: 1 }, { limit: -1 }, { limit: 0.5 }, { prefix: 1 }, { start: null }].map(
      (options) => () => all(set.scan(options)),
    ),
  ]) {
    await refusal(call, "INVALID_ARGUMENT");
  }
  expect(existsSync(at("new"))).toBe(false);
  expect(await store.listDataSets()).toMatchObject([{ name: "set", count: 0 }]);
});

test("inside a callback, a handle's own writes throw and its reads join in", async () => {
  const { store, set } = await open(scratch()("store"));
  for (const misuse of [
    () => void set.put(2, 2),
    () => void set.delete(2),
    () => store.transaction(() => {}),
    () => store.dropDataSet("set"),
    () => store.close(),
  ]) {
    const callback = async (tx) => {
      tx.put(set, 1, "own");
      expect([await set.get(1), await all(set.scan())]).toEqual([
        "own",
        [{ key: 1, value: "own" }],
      ]);
      await misuse();
    };
    await refusal(() => store.transaction(callback), "INVALID_ARGUMENT");
  }
  expect(await all(set.scan())).toEqual([]);
});

test("a tx is no good after its callback, nor a handle after its close", async () => {
  const { store, set } = await open(scratch()("store"));
  await store.transaction((tx) => Array.from({ length: 40 }, (_, key) => tx.put(set, key, key)));
  const { tx, scan } = (await store.transaction((tx) => ({ tx, scan: tx.scan(set) }))).value;
  for (const late of [() => tx.put(set, 1, 1), () => tx.get(set, 1), () => scan.next()]) {
    await refusal(late, "CLOSED");
  }
  await store.close();

  const again = await open(store.location);
  const halfRead = again.set.scan();
  await halfRead.next();
  await again.store.close();
  for (const late of [
    () => all(halfRead),
    () => set.get(1),
    () => set.put(1, 1),
    () => all(set.scan()),
    () => store.dataSet("set"),
    () => store.listDataSets(),
    () => store.dropDataSet("set"),
    () => store.transaction(() => {}),
  ]) {
    await refusal(late, "CLOSED");
  }
});

test("a read-only handle follows commits, and makes none", async () => {
  const path = scratch()("store");
  const writer = await open(path);
  const { store, set } = await open(path, { readOnly: true });
  const { position } = await writer.set.put(1, "new");
  await refusal(() => set.put(1, 1), "READ_ONLY");
  await refusal(() => store.transaction((tx) => tx.delete(set, 1)), "READ_ONLY");
  await refusal(() => store.dropDataSet("set"), "READ_ONLY");
  await refusal(() => store.dataSet("absent"), "DATA_SET_NOT_FOUND");
  await refusal(() => writer.store.dataSet("absent", { create: false }), "DATA_SET_NOT_FOUND");
  await refusal(() => writer.store.dropDataSet("absent"), "DATA_SET_NOT_FOUND");
  expect(await store.transaction((tx) => tx.get(set, 1))).toMatchObject({ value: "new", position });
});

test.each([{ create: false }, { readOnly: true }])("%o creates nothing", async (options) => {
  const path = scratch()("store");
  await refusal(() => open(path, options), "STORE_NOT_FOUND");
  expect(existsSync(path)).toBe(false);
});

test("exclusive keeps out updaters but not readers, and is kept out by them", async () => {
  const path = scratch()("store");
  const only = await open(path, { exclusive: true });
  expect((await refusal(() => open(path), "LOCKED")).message).toContain(`:${process.pid}:`);
  await open(path, { readOnly: true });
  await only.store.close();
  const shared = await open(path);
  await refusal(() => open(path, { exclusive: true }), "LOCKED");
  await shared.store.close();
  const racers = await Promise.allSettled([1, 2, 3].map(() => open(path, { exclusive: true })));
  expect(racers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});
