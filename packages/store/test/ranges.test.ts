import { cpSync, readdirSync, rmSync } from "node:fs";
import { SIZES } from "@stillopen/core/internal";
import * as v from "valibot";
import { describe, expect, onTestFinished, test } from "vitest";
import { all, gate, keysOf, open, refusal, scratch } from "./stores.js";

const numbers = (count, from = 0) => Array.from({ length: count }, (_, n) => from + n);
const fill = ({ store, set }, keys, valueFor = (key) => `value ${key}`) =>
  store.transaction((tx) => {
    for (const key of keys) tx.put(set, key, valueFor(key));
  });
function shrink(sizes) {
  const standard = { ...SIZES };
  Object.assign(SIZES, sizes);
  onTestFinished(() => void Object.assign(SIZES, standard));
}

test("count, keys and clear take the ranges that scan takes", async () => {
  const ranges = [
    {},
    { start: 10 },
    { end: 10 },
    { start: 5, end: 200, reverse: true, limit: 20 },
    { limit: 0 },
    { start: 9, end: 3 },
  ];
  const path = scratch()("store");
  for (const range of ranges) {
    const first = await open(path);
    await fill(first, numbers(250));
    await first.store.close();
    // Some records lie in storage, and some changes only in the log.
    const { store, set } = await open(path);
    await Promise.all([set.delete(7), set.put(7.5, "new")]);
    const [everything, wanted] = [await keysOf(set.scan()), await keysOf(set.scan(range))];
    expect(await all(set.keys(range))).toEqual(wanted);
    expect(await set.count(range)).toBe(wanted.length);
    const inside = await store.transaction(async (tx) => [
      await tx.count(set, range),
      await all(tx.keys(set, range)),
    ]);
    expect(inside.value).toEqual([wanted.length, wanted]);
    expect(await set.clear(range)).toMatchObject({
      count: wanted.length,
      position: inside.position + Math.sign(wanted.length),
    });
    expect(await keysOf(set.scan())).toEqual(everything.filter((key) => !wanted.includes(key)));
    await store.close();
  }
});

test("a count sees the transaction's own writes, and conflicts with a new record in its range", async () => {
  const { store, set } = await open(scratch()("store"));
  const [counted, written] = [gate(), gate()];
  const counting = store.transaction(async (tx) => {
    tx.put(set, 1, "own");
    const count = await tx.count(set, { end: 10 });
    counted.open();
    await written.opened;
    return count;
  });
  await counted.opened;
  await set.put(2, "another's");
  written.open();
  expect((await counting).value).toBe(2);
});

describe("a clear in pieces", () => {
  test("takes in what others commit to its range meanwhile, and is undone to just that", async () => {
    shrink({ pieceBytes: 2000 });
    const path = scratch()("store");
    const [one, other] = [await open(path), await open(path)];
    await fill(one, numbers(500));
    let expected: unknown[] = [];
    const onProgress = async () => {
      if (expected.length > 0) return;
      await Promise.all([
        other.set.put(101, "changed"),
        other.set.delete(102),
        other.set.put(103.5, "new"),
      ]);
      expected = await all(other.set.scan());
    };
    const { position, count } = await one.set.clear({ start: 100, end: 400 }, { onProgress });
    expect(count).toBe(300);
    const left = [...numbers(100), ...numbers(100, 400)];
    for (const { set } of [one, other, await open(path)]) {
      expect(await all(set.keys())).toEqual(left);
      expect(await all(set.keys({ reverse: true }))).toEqual(left.toReversed());
      expect([await set.get(101), await set.count()]).toEqual([undefined, 200]);
    }
    expect((await all(one.store.history("set", 101))).at(-1)).toMatchObject({
      position,
      action: "delete",
      before: "changed",
    });
    expect((await other.store.undo(position)).records).toHaveLength(300);
    expect(await all(one.set.scan())).toEqual(expected);
  });

  test("makes a transaction that read its range run again", async () => {
    shrink({ pieceBytes: 500 });
    const handle = await open(scratch()("store"));
    await fill(handle, numbers(100));
    const [read, cleared] = [gate(), gate()];
    const copying = handle.store.transaction(async (tx) => {
      const found = await tx.get(handle.set, 5);
      read.open();
      await cleared.opened;
      tx.put(handle.set, "copy", found ?? "gone");
    });
    await read.opened;
    await handle.set.clear();
    cleared.open();
    await copying;
    expect(await all(handle.set.scan())).toEqual([{ key: "copy", value: "gone" }]);
  });

  test("hides older records under a hold, where the buffer spills to a file", async () => {
    shrink({ pieceBytes: 500, bufferOverflowBytes: 3000 });
    const handle = await open(scratch()("store"));
    await fill(handle, numbers(100));
    await handle.store.hold(async () => {
      for (const from of [0, 20, 40]) {
        await fill(handle, numbers(100, 100));
        await handle.set.clear({ start: from + 10 });
        await fill(handle, numbers(20, from + 10));
      }
      expect(await all(handle.set.keys())).toEqual(numbers(70));
    });
  });

  test.each([
    ["has", []],
    ["came too early for", numbers(100)],
  ])("is in a copy made under a hold only whole: one that %s its pieces", async (_, kept) => {
    shrink({ pieceBytes: 500 });
    const at = scratch();
    const handle = await open(at("store"));
    await fill(handle, numbers(100));
    await handle.store.hold(async () => {
      await handle.set.clear();
      const filter = (path) => kept.length === 0 || !path.endsWith("pieces");
      cpSync(at("store"), at("copy"), { recursive: true, filter });
    });
    expect(await all((await open(at("copy"))).set.keys())).toEqual(kept);
  });

  test("leaves nothing behind if it is aborted, nor once its log is retired", async () => {
    shrink({ pieceBytes: 500, generationBytes: 1 });
    const at = scratch();
    const pieces = () =>
      readdirSync(at("store", "log"), { recursive: true }).filter((name) => /^pieces./.test(name));
    const handle = await open(at("store"));
    await fill(handle, numbers(100));
    const stop = new AbortController();
    await refusal(
      () => handle.set.clear({}, { signal: stop.signal, onProgress: () => stop.abort() }),
      "ABORTED",
    );
    expect([await handle.set.count(), pieces()]).toEqual([100, []]);

    await handle.set.clear();
    await handle.store.close();
    // As if it had been killed just after its commit.
    rmSync(
      at(
        "store",
        "log",
        pieces().find((name) => name.includes("-of-")),
      ),
    );
    expect(pieces().length).toBeGreaterThan(5);
    for (let round = 0; round < 4; round++) {
      const { store, set } = await open(at("store"));
      await set.put(round, "later");
      await store.close();
    }
    expect(pieces()).toEqual([]);
  });
});

test("byte keys sort bytewise after all others, and come back as they were", async () => {
  const handle = await open(scratch()("store"));
  const bytes = [
    [],
    [0],
    [0, 0],
    [0, 255],
    [1],
    [1, 0, 2],
    [1, 255],
    [1, 255, 255],
    [2],
    [255],
    [255, 0],
  ].map((each) => Buffer.from(each));
  const keys = [1, "a", [bytes[1], 1], [bytes[2]], ...bytes];
  await fill(handle, keys.toReversed());
  expect(await all(handle.set.keys())).toEqual(keys);
  expect(await handle.set.get(Uint8Array.of(0, 255))).toBe(`value ${bytes[3]}`);
  for (const prefix of bytes) {
    const wanted = bytes.filter((each) => each.subarray(0, prefix.length).equals(prefix));
    expect(await all(handle.set.keys({ prefix }))).toEqual(wanted);
  }
  expect(await all(handle.set.keys({ prefix: [bytes[1]] }))).toEqual([[bytes[1], 1]]);
  await refusal(() => handle.set.put(Buffer.alloc(1000), 1), "LIMIT_EXCEEDED");
});

test.each([
  ["at once", v.object],
  ["in its own time", v.objectAsync],
])(
  "a schema that answers %s checks each put, and what it gives back is stored",
  async (_, object) => {
    const { store } = await open(scratch()("store"));
    const schema = object({ total: v.number(), state: v.optional(v.string(), "new") });
    const orders = await store.dataSet("orders", { schema });
    await orders.put(1, { total: 5 });
    const { value } = await store.transaction(async (tx) => {
      tx.put(orders, 2, { total: 6 });
      tx.put(orders, 3, { total: 7 });
      tx.delete(orders, 3);
      return [await tx.get(orders, 2), await tx.count(orders)];
    });
    expect(value).toEqual([{ total: 6, state: "new" }, 2]);
    const inTransaction = () =>
      store.transaction((tx) => {
        tx.delete(orders, 1);
        tx.put(orders, 4, { total: "x" });
      });
    for (const put of [() => orders.put(4, { total: "x" }), inTransaction])
      expect((await refusal(put, "INVALID_ARGUMENT")).message).toContain(
        'value["total"] does not fit',
      );
    expect(await all(orders.keys())).toEqual([1, 2]);
    await refusal(() => store.dataSet("orders", { schema: {} }), "INVALID_ARGUMENT");
  },
);

test("a forgotten await is named", async () => {
  const { store, set } = await open(scratch()("store"));
  const checked = await store.dataSet("checked", { schema: v.object({ n: v.number() }) });
  const promise = Promise.resolve(1);
  const slips = [
    () => set.get(promise),
    () => set.put([1, promise], 1),
    () => set.put(1, promise),
    () => set.put(1, { deep: [promise] }),
    () => checked.put(1, promise),
    () => checked.put(1, { n: promise }),
    () => store.transaction((tx) => tx.get(store.dataSet("set"), 1)),
    () => store.watch({ after: promise }),
    () => store.undo(promise),
  ];
  for (const slip of slips)
    expect((await refusal(slip, "INVALID_ARGUMENT")).message).toContain("an await is missing");
  const { value: late } = await store.transaction((tx) => () => tx.put(set, 1, 1));
  expect((await refusal(late, "CLOSED")).message).toContain("an await is missing");
});

test("no mistake in a range clears the whole data set", async () => {
  const { set } = await open(scratch()("store"));
  await set.put("kept", 1);
  const forgotten = await refusal(() => set.clear(Promise.resolve({ end: 1 })), "INVALID_ARGUMENT");
  expect(forgotten.message).toContain("an await is missing");
  for (const range of [{ prefix: undefined }, { end: undefined }, new Date(), new Map(), [], "k"])
    await refusal(() => set.clear(range), "INVALID_ARGUMENT");
  expect(await set.clear({ start: undefined, end: "a" })).toMatchObject({ count: 0 });
  expect(await set.clear({})).toMatchObject({ count: 1 });
});
