import assert from "node:assert/strict";
import type { ObjectStore } from "@stillopen/core";
import { collect } from "../../collect.js";
import { retrying } from "../../retry.js";
import { together } from "../race.js";
import type { Checks } from "../suite.js";
import { openClient } from "./client.js";

const BYTE = Buffer.from("x");
/** One more than a page, and a batch of deletes, on S3. */
const MANY = 1001;
const PARALLEL_WRITES = 32;

export const listing: Checks<ObjectStore> = {
  async "a prefix is the start of a name, not a folder"(scope) {
    const client = await openClient(scope);
    assert.deepEqual(await client.list(""), []);
    const names = ["a/b", "a/bc", "a/c/d/e", "a.b", "ab/c", "axb", "b/a/b"];
    await together(names.map((name) => client.add(name, BYTE)));
    for (const prefix of ["", "a", "a/", "a/b", "a/c/", "a.", "a_", "a/c/d/e", "b/a/b/", "z/"]) {
      const expected = names.filter((name) => name.startsWith(prefix)).map((name) => `${name} 1`);
      assert.deepEqual(
        { prefix, found: await client.list(prefix) },
        { prefix, found: expected.sort() },
      );
    }
  },

  async "the hints of a listing leave out nothing that is wanted"(scope) {
    const { add, raw } = await openClient(scope);
    const { signal } = scope;
    const names = ["a/1", "a/2-x", "a/2/y", "a/3", "b/4"];
    await together(names.map((name) => add(name, BYTE)));
    for (const [prefix, after] of [
      ["a/", "2"],
      ["a/2", "-"],
      ["", "a/2/"],
      ["a", "/0"],
    ] as const) {
      for (const namesOnly of [false, true]) {
        const found = await retrying(signal, () =>
          collect(raw.list(prefix, { signal, after, namesOnly })),
        );
        const isWanted = (name: string): boolean => name > prefix + after;
        assert.deepEqual(
          {
            prefix,
            after,
            found: found
              .map(({ name }) => name)
              .filter(isWanted)
              .sort(),
          },
          {
            prefix,
            after,
            found: names.filter((name) => name.startsWith(prefix) && isWanted(name)),
          },
        );
        assert.ok(namesOnly || found.every(({ size }) => size === 1), "list must give sizes.");
      }
    }
  },

  async "list and delete reach past 1,000 objects"(scope) {
    const client = await openClient(scope);
    const names = Array.from({ length: MANY }, (_, index) => `many/${index}`);
    const queue = names.values();
    await together(
      Array.from({ length: PARALLEL_WRITES }, async () => {
        for (const name of queue) await client.add(name, BYTE);
      }),
    );
    const listed = await client.list("many/");
    assert.ok(listed.length === MANY, `Of ${MANY} objects, list gave ${listed.length}.`);
    assert.deepEqual(listed, names.map((name) => `${name} 1`).sort());
    await client.delete(names);
    const leftCount = (await client.list("many/")).length;
    assert.ok(leftCount === 0, `Of ${MANY} objects, delete left ${leftCount}.`);
  },

  async "delete removes the named objects and no others"(scope) {
    const [writer, reader] = [await openClient(scope), await openClient(scope)];
    await together(["a/b", "a/bc", "c/d"].map((name) => writer.add(name, BYTE)));
    await reader.read("a/b");
    await writer.delete(["a/b", "c/d"]);
    assert.deepEqual(await reader.list(""), ["a/bc 1"]);
    assert.equal(await reader.read("a/b"), undefined);
    assert.equal(await reader.size("a/b"), undefined);
    await reader.add("c/d", Buffer.from("again"));
    assert.equal(await writer.size("c/d"), 5);
  },

  async "delete accepts missing objects, and none at all"(scope) {
    const client = await openClient(scope);
    await together(["a", "b"].map((name) => client.add(name, BYTE)));
    await client.delete([]);
    await client.delete(["missing", "a", "no/such/folder"]);
    await client.delete(["a"]);
    assert.deepEqual(await client.list(""), ["b 1"]);
  },
};
