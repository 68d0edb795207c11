import assert from "node:assert/strict";
import { NO_BYTES, type ObjectStore } from "@stillopen/core/internal";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import { lookDuring, together } from "../race.js";
import type { Checks } from "../suite.js";
import { openClient } from "./client.js";

export const creating: Checks<ObjectStore> = {
  async "a new object shows at once in every handle's read, stat and list"(scope) {
    const [writer, reader] = [await openClient(scope), await openClient(scope)];
    const bytes = seededBytes(1, 3000);
    // Looking first would fill a cache of misses.
    await together<unknown>([reader.read("a/b"), reader.size("a/b"), reader.list("a/")]);
    await writer.add("a/b", bytes);
    for (const client of [reader, writer, await openClient(scope)]) {
      expectBytes(await client.read("a/b"), bytes, "The new object");
      assert.equal(await client.size("a/b"), 3000);
      assert.deepEqual(await client.list("a/"), ["a/b 3000"]);
    }
  },

  async "an empty object exists"(scope) {
    const client = await openClient(scope);
    await client.add("empty", NO_BYTES);
    expectBytes(await client.read("empty"), NO_BYTES, "The empty object");
    expectBytes(await client.read("empty", { length: 5 }), NO_BYTES, "A range of it");
    assert.equal(await client.size("empty"), 0);
    assert.deepEqual(await client.list(""), ["empty 0"]);
  },

  async "create stores a view's own bytes, not the buffer behind it"(scope) {
    const client = await openClient(scope);
    const view = new Uint8Array(seededBytes(1, 300)).subarray(100, 200);
    await client.add("view", view);
    expectBytes(await client.read("view"), view, "The object");
  },

  async "every allowed character works in a name"(scope) {
    const client = await openClient(scope);
    const names = ["0", "a-", "a_", "a..b", "x.tmp", "p/q.r/s_t/u-v/wxyz0123456789"].sort();
    await together(names.map((name) => client.add(name, Buffer.from(name))));
    for (const name of names) expectBytes(await client.read(name), Buffer.from(name), name);
    assert.deepEqual(
      await client.list(""),
      names.map((name) => `${name} ${name.length}`),
    );
  },

  async "an object that is being created shows whole or not at all"(scope) {
    const [writer, reader] = [await openClient(scope), await openClient(scope)];
    const bytes = seededBytes(1, 5 * 2 ** 20 + 1);
    await lookDuring(writer.add("large", bytes), async () => {
      const size = await reader.size("large");
      assert.ok(size === undefined || size === bytes.length, `stat saw ${size} bytes.`);
      for (const entry of await reader.list("")) assert.equal(entry, `large ${bytes.length}`);
      const tail = await reader.read("large", { offset: bytes.length - 10 });
      if (tail) expectBytes(tail, bytes.subarray(-10), "The object's end");
    });
    expectBytes(await reader.read("large"), bytes, "The finished object");
  },
};
