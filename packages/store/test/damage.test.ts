import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing } from "../../../tools/end-to-end/harness/scratch.js";
import { storeSource } from "../dist/index.js";
import { Disk, ioError } from "./disk.js";
import { all, gate, keysOf, open, refusal, scratch } from "./stores.js";

const APART = { logGroup: false };

/** Two updaters took turns at positions 2 to 9, and died with nothing written back. */
async function killedStore() {
  const at = scratch();
  const disk = new Disk(at("store"));
  const hooks = { apply: () => Promise.reject(ioError()) };
  const handles = [await open(disk.driver(hooks), APART), await open(disk.driver(hooks), APART)];
  for (let key = 2; key <= 9; key++) await handles[key % 2].set.put(key, `value ${key}`);
  await disk.cutPower(handles);
  const log = (...parts) => at("store", "log", ...parts);
  const name = readdirSync(log("segments")).find((each) => each.includes("updater-2"));
  const file = log("segments", name);
  return { path: disk.path, log, name, file, bytes: readFileSync(file) };
}

const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? byte ^ 0x10 : byte));

test("a flipped byte or a cut anywhere in a log refuses to open, naming the positions", async () => {
  const { path, file, bytes } = await killedStore();
  for (let at = 0; at < bytes.length; at += 13) {
    for (const spoilt of [flipped(bytes, at), bytes.subarray(0, at)]) {
      writeFileSync(file, spoilt);
      const { message, details } = await refusal(() => open(path), "DAMAGED");
      expect(message).toContain(`positions ${details.lastGoodPosition + 1} to 9`);
    }
  }
  writeFileSync(file, bytes);
  expect(await keysOf((await open(path)).set.scan())).toEqual([2, 3, 4, 5, 6, 7, 8, 9]);
});

test.each([
  ["its file", ["segments"]],
  ["its file and its registration", ["segments", "registry"]],
])("one updater's log has lost %s, and the hints are gone too", async (_, folders) => {
  const { path, log, name } = await killedStore();
  for (const folder of folders) rmSync(log(folder, name));
  rmSync(log("hints"), { recursive: true });
  for (const options of [{}, { readOnly: true }]) {
    const { message } = await refusal(() => open(path, options), "DAMAGED");
    expect(message).toContain("positions 3 to 7");
  }
});

test("a log location with no segments at all is damage, not an empty store", async () => {
  const { path, log } = await killedStore();
  for (const folder of ["segments", "registry", "hints"]) rmSync(log(folder), { recursive: true });
  await refusal(() => open(path), "DAMAGED");
});

test.each([
  ["part of a header", (log) => log.subarray(0, 20)],
  ["part of a batch", (log) => log.subarray(0, 60)],
  ["zeros", () => Buffer.alloc(4096)],
  ["a huge length", () => Buffer.alloc(100, 0xff)],
])("a torn tail of %s is not damage", async (_, tailOf) => {
  const { path, file, bytes } = await killedStore();
  writeFileSync(file, Buffer.concat([bytes, tailOf(bytes)]));
  const handles = [await open(path), await open(path)];
  for (const key of [10, 11]) {
    expect(await handles[key % 2].set.put(key, 0)).toMatchObject({ position: key });
  }
  expect(await keysOf((await open(path)).set.scan())).toHaveLength(10);
});

test("data that is lost or old, once the log is retired, is damage", async () => {
  const at = scratch();
  await (await open(at("store"))).store.close();
  cpSync(at("store", "data"), at("old"), { recursive: true });
  const { store, set } = await open(at("store"));
  for (let key = 0; key < 4; key++) await set.put(key, Buffer.alloc(2 ** 22));
  await store.close();
  rmSync(at("store", "data"), { recursive: true });
  await refusal(() => open(at("store")), "DAMAGED");
  cpSync(at("old"), at("store", "data"), { recursive: true });
  await refusal(() => open(at("store")), "DAMAGED");
});

test("logs that are older than the data are damage", async () => {
  const at = scratch();
  await (await open(at("store"))).store.close();
  cpSync(at("store", "log"), at("old"), { recursive: true });
  const { store, set } = await open(at("store"));
  for (const key of [1, 2]) await set.put(key, "only in the newer log");
  await store.close();
  rmSync(at("store", "log"), { recursive: true });
  cpSync(at("old"), at("store", "log"), { recursive: true });
  await refusal(() => open(at("store")), "DAMAGED");
});

test("log that is retired during an opening, with no write-back meanwhile, is no damage", async () => {
  for (let moment = 1; ; moment++) {
    const path = scratch()("store");
    const first = await open(path);
    const { position } = await first.set.put(1, "kept");
    await first.store.close();
    const sink = closing(await local(path).openLogSink());
    let reads = 0;
    async function read(proceed) {
      if (++reads === moment) {
        await sink.create(position + 1, "other");
        await sink.retire(position + 1);
      }
      return proceed();
    }
    const { set } = await open(new Disk(path).driver({ read }), { readOnly: true });
    expect(await set.get(1)).toBe("kept");
    if (reads < moment) return expect(moment).toBeGreaterThan(3);
  }
});

test("what a kill leaves of log that was being retired counts as retired", async () => {
  const at = scratch();
  const retire = async () => {
    const name = readdirSync(at("store", "log", "segments")).find((each) =>
      /^0*1\D.*updater-2/.test(each),
    );
    for (const folder of ["registry", "segments"]) rmSync(at("store", "log", folder, name));
  };
  const disk = new Disk(at("store"));
  const [first, second] = [
    await open(disk.driver({ retire }), APART),
    await open(disk.driver({ retire }), APART),
  ];
  await second.set.put(0, "in the lost segment");
  for (let key = 1; key < 5; key++) await first.set.put(key, Buffer.alloc(2 ** 22));
  for (const { store } of [first, second]) await store.close();

  const session = closing(await storeSource(local(at("store")), {}).openSession("watch"));
  const start = { position: 0, time: 0, stamp: session.identity.timeline };
  // Position 1 is in the segment that is left.
  for (const through of [1, 2])
    await refusal(() => all(session.log.read(start, through)), "RETIRED");
  const { store } = await open(at("store"), { readOnly: true });
  expect(await all(store.history("set", 0))).toEqual([]);
  writeFileSync(at("store", "log", "hints", "floor"), "");
  await refusal(() => all(session.log.read(start, 2)), "DAMAGED");
  expect(await keysOf((await open(at("store"))).set.scan())).toEqual([0, 1, 2, 3, 4]);
});

test.each(["key", "value"])("a flipped byte in a stored %s is DAMAGED", async (part) => {
  const at = scratch();
  const first = await open(at("store"));
  for (const n of [1, 2, 3]) await first.set.put(`key ${n}`, `value ${n}`);
  await first.store.close();
  const file = at("store", "data", "data.mdb");
  const bytes = readFileSync(file);
  writeFileSync(file, flipped(bytes, bytes.indexOf(`${part} 2`)));

  const { store, set } = await open(at("store"));
  await refusal(() => set.get("key 2"), "DAMAGED");
  await refusal(() => all(set.scan({ prefix: "key" })), "DAMAGED");
  await refusal(() => set.put("key 2", "over it"), "DAMAGED");
  expect(await store.listDataSets()).toMatchObject([{ count: 3 }]);
});

// A leaf has a header of 24 bytes, whose 21st holds twice the number of records. Their offsets follow.
test.each([
  ["a record is dropped", (leaf) => leaf.writeUInt16LE(leaf.readUInt16LE(20) - 2, 20), false],
  ["an offset is repeated", (leaf) => leaf.copy(leaf, 28, 26, 28), true],
  ["an offset names a later record", (leaf) => leaf.copy(leaf, 28, 60, 62), true],
  ["the keys are emptied", (leaf) => leaf.fill(0, 24 + leaf.readUInt16LE(22)), true],
])("where %s in a page of LMDB, a scan is DAMAGED", async (_, spoil, showsInPart) => {
  const at = scratch();
  const first = await open(at("store"));
  await first.store.transaction((tx) => {
    for (let key = 0; key < 1000; key++) tx.put(first.set, key, `value ${key};`);
  });
  await first.store.close();
  const file = at("store", "data", "data.mdb");
  const bytes = readFileSync(file);
  const start = bytes.indexOf("value 500;") & ~8191;
  spoil(bytes.subarray(start, start + 8192));
  writeFileSync(file, bytes);

  const { store, set } = await open(at("store"));
  const getAll = () => Promise.all(Array.from({ length: 1000 }, (_, key) => set.get(key)));
  if (showsInPart) await refusal(getAll, "DAMAGED");
  for (const reverse of [false, true]) {
    await refusal(() => all(set.scan({ reverse })), "DAMAGED");
    await refusal(() => store.transaction((tx) => all(tx.scan(set, { reverse }))), "DAMAGED");
    if (showsInPart) await refusal(() => all(set.scan({ start: 1, reverse })), "DAMAGED");
  }
});

test.each([-1, 1])("a watermark that is %i off its catalog's position is damage", async (off) => {
  const path = scratch()("store");
  const { store, set } = await open(path);
  await set.put(1, "value");
  await store.close();
  const storage = await local(path).openStorage();
  const snapshot = await storage.snapshot();
  const { revision, watermark, note } = snapshot;
  snapshot.release();
  await storage.apply({ revision, watermark: watermark + off, note, clear: [], writes: [] });
  await storage.close();
  await refusal(() => open(path), "DAMAGED");
});

test("the witness of a commit is synced without waiting for a write-back", async () => {
  const driver = new Disk(scratch()("store")).driver({ apply: () => Promise.reject(ioError()) });
  const synced = gate();
  async function openCoordinator() {
    const coordinator = await driver.openCoordinator();
    const post = coordinator.post.bind(coordinator);
    coordinator.post = async (topic, hint, options) => {
      await post(topic, hint, options);
      if (topic === "durable" && hint === "2" && options?.durable) synced.open();
    };
    return coordinator;
  }
  const { store, set } = await open({ ...driver, openCoordinator });
  expect(await set.put(1, "witnessed")).toMatchObject({ position: 2 });
  await synced.opened;
  await refusal(() => store.close(), "STORAGE_FAILED");
});
