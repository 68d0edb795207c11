import { expect, test } from "vitest";
import { LIMITS } from "../dist/index.js";
import { keysOf, open, refusal, scratch } from "./stores.js";

const tooMuch = (call) => refusal(call, "LIMIT_EXCEEDED");
const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

test("keys, names and nesting work at their limits, and are refused past them", async () => {
  const path = scratch()("store");
  const { store, set } = await open(path);
  const keys = ["\0".repeat((LIMITS.keyBytes - 2) / 2), "k".repeat(LIMITS.keyBytes - 2)];
  for (const key of keys) {
    await set.put(key, 1);
    await tooMuch(() => set.put(`${key}k`, 1));
  }
  const deepest = nested(LIMITS.nesting);
  await set.put(deepest, deepest);
  await tooMuch(() => set.put([deepest], 1));
  await tooMuch(() => set.put(1, [deepest]));
  const loop = [];
  loop.push(loop);
  await tooMuch(() => set.put(1, loop));
  await tooMuch(() => set.put(loop, 1));
  await store.dataSet("n".repeat(LIMITS.dataSetNameBytes));
  await tooMuch(() => store.dataSet("é".repeat((LIMITS.dataSetNameBytes + 1) / 2)));
  await store.close();

  const again = (await open(path)).set;
  expect(await keysOf(again.scan())).toEqual([...keys, deepest]);
  expect(await keysOf(again.scan({ prefix: keys[1], reverse: true }))).toEqual([keys[1]]);
  expect(await again.get(deepest)).toEqual(deepest);
});

test("values and transactions work at their limits, and are refused past them", async () => {
  const path = scratch()("store");
  const { store, set } = await open(path);
  // MessagePack puts five bytes before a long binary, and a record with a number key costs 47 more.
  const largest = Buffer.alloc(LIMITS.valueBytes - 5, 1);
  const rest = LIMITS.transactionBytes - 3 * LIMITS.valueBytes - 4 * 47 - 5;
  const write = (lastBytes) =>
    store.transaction((tx) => {
      for (const key of [0, 1, 2]) tx.put(set, key, largest);
      tx.put(set, 3, largest.subarray(0, lastBytes));
    });
  await tooMuch(() => set.put(0, Buffer.alloc(largest.length + 1)));
  await tooMuch(() => write(rest + 1));
  expect(await keysOf(set.scan())).toEqual([]);
  await write(rest);

  // What it replaces counts too, and a neighbour in its batch is not to blame.
  const overwrite = (tx) => [0, 1, 2, 3].map((key) => tx.put(set, key, "small"));
  await Promise.all([tooMuch(() => store.transaction(overwrite)), set.put(4, "neighbour")]);
  await store.close();
  const again = (await open(path)).set;
  expect(largest.equals(await again.get(2))).toBe(true);
  expect([(await again.get(3)).length, await again.get(4)]).toEqual([rest, "neighbour"]);
});
