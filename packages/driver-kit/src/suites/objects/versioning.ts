import assert from "node:assert/strict";
import type { ObjectStore, ObjectVersion, ReadOptions } from "@stillopen/core";
import { hasVersioning } from "@stillopen/objects/internal";
import { collect } from "../../collect.js";
import { retrying } from "../../retry.js";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import type { Checks, Scope } from "../suite.js";
import { type Client, openClient } from "./client.js";

const DAY_MS = 86_400_000;

interface VersionsClient extends Client {
  /** Newest first, without the deletes. */
  writes(prefix: string): Promise<ObjectVersion[]>;
  versions(prefix: string): Promise<ObjectVersion[]>;
  readVersion(
    version: ObjectVersion | undefined,
    range?: ReadOptions,
  ): Promise<Uint8Array | undefined>;
}

export async function openVersionsClient(scope: Scope<ObjectStore>): Promise<VersionsClient> {
  const [client, { signal }] = [await openClient(scope), scope];
  const { raw } = client;
  assert.ok(hasVersioning(raw), "It needs listVersions and readVersion.");
  const versions = (prefix: string): Promise<ObjectVersion[]> =>
    retrying(signal, () => collect(raw.listVersions(prefix, { signal })));
  return {
    ...client,
    versions,
    writes: async (prefix) =>
      (await versions(prefix))
        .filter(({ size }) => size !== undefined)
        .sort((a, b) => b.time - a.time),
    readVersion(version, range) {
      assert.ok(version, "A write is not among the versions.");
      return retrying(signal, () =>
        raw.readVersion(version.name, version.version, { ...range, signal }),
      );
    },
  };
}

export const versioning: Checks<ObjectStore> = {
  async "listVersions has each write under the prefix, with its size and time"(scope) {
    const client = await openVersionsClient(scope);
    for (const [index, name] of ["a/1", "a/2", "ab/1"].entries())
      await client.add(name, seededBytes(1, index));
    const found = await client.versions("a/");
    assert.deepEqual(
      found.map(({ name, size, isCurrent }) => `${name} ${size} ${isCurrent}`).sort(),
      ["a/1 0 true", "a/2 1 true"],
    );
    for (const { time } of found)
      assert.ok(Math.abs(time - Date.now()) < DAY_MS, "A time must be in milliseconds since 1970.");
  },

  async "a deleted object stays among the versions, and is not current"(scope) {
    const client = await openVersionsClient(scope);
    const bytes = seededBytes(2, 100);
    await client.add("gone", bytes);
    await client.delete(["gone"]);
    const [write] = await client.writes("");
    expectBytes(await client.readVersion(write), bytes, "The deleted object");
    assert.ok(!write?.isCurrent, "A deleted object's last write is not current.");
    const deletes = (await client.versions("")).filter(({ size }) => size === undefined);
    assert.ok(
      deletes.every(({ time }) => time >= (write?.time ?? 0) - 1),
      "A delete is dated before its write.",
    );
  },

  async "readVersion gives each write of a name, and any range of it"(scope) {
    const client = await openVersionsClient(scope);
    const [first, second] = [seededBytes(3, 100), seededBytes(4, 200)];
    await client.add("twice", first);
    await client.delete(["twice"]);
    await client.add("twice", second);
    const [later, earlier] = await client.writes("twice");
    expectBytes(await client.readVersion(later), second, "The later write");
    expectBytes(await client.readVersion(earlier), first, "The earlier write");
    const range = await client.readVersion(earlier, { offset: 90, length: 20 });
    expectBytes(range, first.subarray(90), "A range of the earlier write");
  },
};
