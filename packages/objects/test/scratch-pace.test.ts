import { expect, test } from "vitest";
import { ScratchMap } from "../dist/index.js";

test("entries that are still in memory come a little at a time, so that a rate limit holds", async () => {
  const map = new ScratchMap("last");
  const value = Buffer.alloc(100_000);
  await map.put(Array.from({ length: 100 }, (_, key) => ({ key: Buffer.of(99 - key), value })));
  const chunks = [];
  for await (const entries of map.entries()) chunks.push(entries.map(({ key }) => key[0]));
  await map.close();
  expect(chunks.flat()).toEqual(Array.from({ length: 100 }, (_, key) => key));
  expect(Math.max(...chunks.map(({ length }) => length)) * value.length).toBeLessThan(2 ** 19);
});
