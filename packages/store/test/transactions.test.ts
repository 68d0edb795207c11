import { expect, test } from "vitest";
import { all, gate, keysOf, open, refusal, scratch } from "./stores.js";

async function twoHandles() {
  const path = scratch()("store");
  const [ours, theirs] = [await open(path), await open(path)];
  for (const key of [10, 20, 30]) await ours.set.put(key, 0);
  return { ...ours, theirs };
}

const scanning = (options) => (tx, set) => all(tx.scan(set, options));
const cases = [
  ["a record that it read", (tx, set) => tx.get(set, 10), 10, 2],
  ["a record that it found absent", (tx, set) => tx.get(set, 11), 11, 2],
  ["a record that it did not read", (tx, set) => tx.get(set, 10), 20, 1],
  ["an empty range that it scanned", scanning({ start: 11, end: 19 }), 15, 2],
  ["the excluded end of its scan", scanning({ start: 10, end: 20 }), 20, 1],
  ["the last record of a limited scan", scanning({ limit: 2 }), 20, 2],
  ["what lies beyond a limited scan", scanning({ limit: 2 }), 21, 1],
  ["the space before a reversed scan's first record", scanning({ reverse: true, limit: 1 }), 40, 2],
  ["what lies beyond a reversed scan", scanning({ reverse: true, limit: 1 }), 29, 1],
];

test.each(cases)("a transaction meets a change to %s", async (_, read, key, runs) => {
  const { store, set, theirs } = await twoHandles();
  await store.dataSet("result");
  let attempts = 0;
  await store.transaction(async (tx) => {
    await read(tx, set);
    if (++attempts === 1) {
      await theirs.set.put(key, 1);
      // Once written back, the change is no longer in any buffer.
      await theirs.store.close();
    }
    tx.put(await store.dataSet("result"), 0, attempts);
  });
  expect(await (await store.dataSet("result")).get(0)).toBe(runs);
});

test("transactions in one batch see each other's inserts", async () => {
  const { store, set } = await open(scratch()("store"));
  const claim = (key) =>
    store.transaction(async (tx) => {
      if ((await all(tx.scan(set))).length < 3) tx.put(set, key, true);
    });
  await Promise.all(Array.from({ length: 20 }, (_, key) => claim(key)));
  expect(await keysOf(set.scan())).toHaveLength(3);
});

test("one that truly cannot win fails with CONFLICT, and commits nothing", async () => {
  const { store, set, theirs } = await twoHandles();
  const doomed = async (tx) => {
    await theirs.set.put(10, (await tx.get(set, 10)) + 1);
    tx.put(set, "never", true);
  };
  await refusal(() => store.transaction(doomed), "CONFLICT");
  expect(await set.get("never")).toBeUndefined();
});

test("a write to a data set that is dropped meanwhile never reaches its successor", async () => {
  const { store, set, theirs } = await twoHandles();
  const late = async (tx) => {
    tx.put(set, 1, "late");
    await theirs.store.dropDataSet("set");
    await theirs.store.dataSet("set");
  };
  await refusal(() => store.transaction(late), "DATA_SET_NOT_FOUND");
  expect(await all((await store.dataSet("set")).scan())).toEqual([]);
});

test("a scan does not see writes that are made while it runs", async () => {
  const { store, set } = await twoHandles();
  await store.transaction(async (tx) => {
    for await (const { key } of tx.scan(set, { limit: 50 })) tx.put(set, key + 1, 0);
  });
  for await (const { key } of set.scan({ limit: 50 })) await set.put(key + 100, 0);
  expect(await keysOf(set.scan())).toEqual([10, 11, 20, 21, 30, 31, 110, 111, 120, 121, 130, 131]);
});

test("changing a value after a put or a get changes nothing stored", async () => {
  const { set } = await open(scratch()("store"));
  const bytes = Buffer.from("kept");
  const put = set.put(1, { bytes });
  bytes.fill(0);
  await put;
  (await set.get(1)).bytes.fill(0);
  expect(await set.get(1)).toEqual({ bytes: Buffer.from("kept") });
});

test("a cancelled transaction commits nothing", async () => {
  const { store, set } = await twoHandles();
  const controller = new AbortController();
  const cancelled = (tx) => {
    tx.put(set, 10, 1);
    controller.abort();
  };
  await refusal(() => store.transaction(cancelled, { signal: controller.signal }), "ABORTED");
  expect(await set.get(10)).toBe(0);
});

test("a retry that is stuck in its callback does not keep other losers out for good", async () => {
  const { store, set, theirs } = await twoHandles();
  const [slowRead, quickRead, changed, stuck, released] = [gate(), gate(), gate(), gate(), gate()];
  const increment = (firstRun, laterRuns) => {
    let runs = 0;
    return store.transaction(async (tx) => {
      const count = await tx.get(set, 10);
      await (++runs === 1 ? firstRun() : laterRuns());
      tx.put(set, 10, count + 1);
    });
  };
  const slow = increment(
    () => slowRead.open() ?? changed.opened,
    () => stuck.open() ?? released.opened,
  );
  let committed = false;
  const quick = increment(
    () => quickRead.open() ?? stuck.opened,
    () => {},
  ).then(() => (committed = true));
  await Promise.all([slowRead.opened, quickRead.opened]);
  await theirs.set.put(10, 100).then(changed.open);
  await expect
    .poll(() => committed, { timeout: 15_000 })
    .toBe(true)
    .finally(released.open);
  await Promise.all([slow, quick]);
  expect(await set.get(10)).toBe(102);
});

test("closing lets writes under way finish, and leaves another handle working", async () => {
  const { store, set, theirs } = await twoHandles();
  const puts = Array.from({ length: 50 }, (_, key) => set.put(["new", key], key));
  await Promise.all([store.close(), store[Symbol.asyncDispose](), ...puts]);
  expect((await Promise.all(puts)).map(({ position }) => position)).toEqual(
    puts.map((_, n) => n + 5),
  );
  expect(await keysOf(theirs.set.scan({ prefix: ["new"] }))).toHaveLength(50);
});
