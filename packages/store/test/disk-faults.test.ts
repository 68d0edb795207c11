import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { Disk, ioError } from "./disk.js";
import { gate, keysOf, open, refusal, scratch } from "./stores.js";

async function faultyStore() {
  const [disk, hooks] = [new Disk(scratch()("store")), {}];
  const stored = async (name = "set") => {
    const { store } = await open(disk.path, { readOnly: true });
    return keysOf((await store.dataSet(name)).scan());
  };
  return { ...(await open(disk.driver(hooks))), disk, hooks, stored };
}
const full = () => Promise.reject(ioError("DISK_FULL"));

test.each([0, 10, 60])("a log write that fills the disk after %i bytes", async (room) => {
  const { store, hooks, stored } = await faultyStore();
  const fresh = await store.dataSet("fresh");
  hooks.write = (proceed, segment, offset, bytes) =>
    proceed(segment, offset, bytes.subarray(0, room)).then(full);
  await refusal(() => fresh.put(1, "refused"), "DISK_FULL");
  await refusal(() => fresh.put(2, "refused"), "DISK_FULL");
  expect(await fresh.get(1)).toBeUndefined();
  hooks.write = undefined;
  expect(await fresh.put(3, "room again")).toMatchObject({ position: 3 });
  expect(await stored("fresh")).toEqual([3]);
});

test("a write that fails though all of it arrived is a commit", async () => {
  const { set, hooks, stored } = await faultyStore();
  hooks.write = (proceed) => proceed().then(full);
  await set.put(1, "whole");
  expect(await stored()).toEqual([1]);
});

test.each([true, false])("a failed write cannot be read back (arrived: %s)", async (arrived) => {
  const { set, hooks, stored } = await faultyStore();
  hooks.write = async (proceed) => {
    if (arrived) await proceed();
    hooks.read = () => Promise.reject(ioError());
    throw ioError();
  };
  const failure = await set.put(1, "unknown").catch(({ code }) => code);
  Object.assign(hooks, { write: undefined, read: undefined });
  // The handle may stop. If it goes on, what it writes must be readable.
  const later = await set.put(2, "later").then(
    () => [2],
    ({ code }) => (code === "STORAGE_FAILED" ? [] : [code]),
  );
  expect(await stored()).toEqual([...(arrived ? [1] : []), ...later]);
  expect(failure).toBe("COMMIT_UNKNOWN");
});

test("a handle may read its own batch before the sink has reported the write", async () => {
  const { set, hooks } = await faultyStore();
  const written = gate();
  hooks.write = (proceed) => proceed().then(() => written.open() ?? setTimeout(50));
  const both = Promise.all([set.put(1, "new"), written.opened.then(() => set.get(1))]);
  await expect(both).resolves.toMatchObject([
    { position: 2 },
    expect.toBeOneOf(["new", undefined]),
  ]);
});

test("a failed read of the log is an error, never an older value", async () => {
  const { set, disk, hooks } = await faultyStore();
  await (await open(disk.path)).set.put(1, "new");
  hooks.read = () => Promise.reject(ioError());
  await refusal(() => set.get(1), "STORAGE_FAILED");
  hooks.read = undefined;
  expect(await set.get(1)).toBe("new");
});

test("while storage is full the buffer is bounded, reads go on and nothing is lost", async () => {
  const { store, set, hooks, stored } = await faultyStore();
  hooks.apply = full;
  const keys = [];
  const fill = async () => {
    for (let key = 0; key < 32; keys.push(key++)) await set.put(key, Buffer.alloc(2 ** 21, key));
  };
  await refusal(fill, "DISK_FULL");
  expect((await store.transaction((tx) => tx.get(set, 3))).value[0]).toBe(3);
  hooks.apply = undefined;
  await set.put(99, "room again");
  hooks.apply = full;
  await set.put(100, "only in the log");
  await refusal(() => store.close(), "DISK_FULL");
  expect(await stored()).toEqual([...keys, 99, 100]);
});
