import assert from "node:assert/strict";
import type { ObjectStore } from "@stillopen/core";
import { hasLocking } from "@stillopen/objects/internal";
import { retrying } from "../../retry.js";
import { seededBytes } from "../../seeded.js";
import { expectBytes } from "../expect.js";
import type { Checks, Scope } from "../suite.js";
import { openVersionsClient } from "./versioning.js";

const HOUR_MS = 3_600_000;

async function openLocksClient(scope: Scope<ObjectStore>) {
  const [client, { signal }] = [await openVersionsClient(scope), scope];
  const { raw } = client;
  assert.ok(hasLocking(raw), "It needs checkLocks, lock and lockedUntil.");
  const { now } = await retrying(signal, () => raw.checkLocks({ signal }));
  assert.ok(
    Math.abs(now - Date.now()) < 24 * HOUR_MS,
    "checkLocks must give the time, in milliseconds.",
  );
  return {
    ...client,
    /** In whole seconds, which every server can keep. */
    inHours: (hours: number): number => Math.ceil(now / 1000) * 1000 + hours * HOUR_MS,
    addLocked: (name: string, bytes: Uint8Array, lockUntil: number) =>
      retrying(signal, () => raw.create(name, bytes, { signal, lockUntil, uncontested: true })),
    lock: (name: string, until: number) =>
      retrying(signal, () => raw.lock(name, until, { signal })),
    lockedUntil: (name: string) => retrying(signal, () => raw.lockedUntil(name, { signal })),
  };
}

export const locking: Checks<ObjectStore> = {
  async "create locks an object until lockUntil, and otherwise not at all"(scope) {
    const client = await openLocksClient(scope);
    await client.addLocked("locked", seededBytes(1, 10), client.inHours(1));
    await client.add("free", seededBytes(1, 10));
    assert.equal(await client.lockedUntil("locked"), client.inHours(1));
    assert.equal(await client.lockedUntil("free"), 0);
  },

  async "lock sets a lock, extends it, and never shortens it"(scope) {
    const client = await openLocksClient(scope);
    await client.add("object", seededBytes(2, 10));
    for (const [asked, expected] of [
      [1, 1],
      [2, 2],
      [1, 2],
    ] as const) {
      await client.lock("object", client.inHours(asked));
      assert.equal(await client.lockedUntil("object"), client.inHours(expected));
    }
  },

  async "a missing or deleted object has no lock, and locking it does nothing"(scope) {
    const client = await openLocksClient(scope);
    await client.add("deleted", seededBytes(3, 10));
    await client.delete(["deleted"]);
    for (const name of ["missing", "deleted"]) {
      await client.lock(name, client.inHours(1));
      assert.equal(await client.lockedUntil(name), undefined);
    }
  },

  async "a delete with skipLocked succeeds, and a locked object's bytes outlive it"(scope) {
    const client = await openLocksClient(scope);
    const [bytes, { signal }] = [seededBytes(4, 100), scope];
    await client.addLocked("locked", bytes, client.inHours(1));
    await client.add("free", bytes);
    await retrying(signal, () =>
      client.raw.delete(["locked", "free"], { signal, skipLocked: true }),
    );
    assert.equal(await client.size("free"), undefined, "The object with no lock is still there.");
    const [write] = await client.writes("locked");
    expectBytes(await client.readVersion(write), bytes, "The locked object");
  },
};
