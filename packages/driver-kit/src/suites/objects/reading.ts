import assert from "node:assert/strict";
import type { ObjectStore, ReadOptions } from "@stillopen/core";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import type { Checks, Scope } from "../suite.js";
import { openClient } from "./client.js";

async function expectRanges(scope: Scope<ObjectStore>, ranges: ReadOptions[]): Promise<void> {
  const client = await openClient(scope);
  const bytes = seededBytes(1, 100);
  await client.add("object", bytes);
  for (const range of ranges) {
    const { offset = 0, length = Infinity } = range;
    const expected = bytes.subarray(offset, offset + length);
    expectBytes(await client.read("object", range), expected, `Range ${JSON.stringify(range)}`);
  }
}

export const reading: Checks<ObjectStore> = {
  "read gives exactly the range": (scope) =>
    expectRanges(scope, [
      { offset: 0, length: 1 },
      { offset: 10, length: 20 },
      { offset: 99, length: 1 },
      { offset: 0, length: 100 },
      { offset: 40 },
      { length: 40 },
      { offset: undefined, length: undefined },
    ]),

  "a range that passes the end is cut there": (scope) =>
    expectRanges(scope, [
      { offset: 90, length: 11 },
      { length: 1000 },
      { offset: 100, length: 1 },
      { offset: 100 },
      { offset: 500, length: 10 },
      { offset: 500 },
    ]),

  async "a missing object is undefined"(scope) {
    const client = await openClient(scope);
    assert.equal(await client.read("nothing"), undefined);
    await client.add("a/present", Buffer.from("x"));
    for (const name of ["a/pres", "a/present2", "b/c/d"]) {
      assert.equal(await client.read(name), undefined);
      assert.equal(await client.read(name, { offset: 5, length: 5 }), undefined);
      assert.equal(await client.size(name), undefined);
    }
  },
};
