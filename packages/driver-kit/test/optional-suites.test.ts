import { StillOpenError } from "@stillopen/core";
import { lockingSuite, versionedMemoryObjects, versioningSuite } from "@stillopen/driver-kit";
import { describe } from "vitest";
import { prove } from "./prove.js";

function place() {
  const objects = versionedMemoryObjects();
  return { open: () => objects };
}

const listing = (edit) => (good) => ({
  async *listVersions(prefix, options) {
    for await (const each of good.listVersions(prefix, options)) yield* edit(each);
  },
});

describe("versioning", () =>
  prove(
    versioningSuite,
    place,
    [
      [
        "gives seconds",
        "with its size and time",
        listing((each) => [{ ...each, time: each.time / 1000 }]),
      ],
      [
        "ignores the prefix",
        "with its size and time",
        (good) => ({ listVersions: (_, options) => good.listVersions("", options) }),
      ],
      [
        "lists only what is current",
        "a deleted object stays",
        listing((each) => (each.isCurrent ? [each] : [])),
      ],
      [
        "calls every write current",
        "a deleted object stays",
        listing((each) => [{ ...each, isCurrent: true }]),
      ],
      [
        "ignores the version",
        "readVersion gives",
        (good) => ({ readVersion: (name, _, options) => good.read(name, options) }),
      ],
      [
        "ignores the range",
        "readVersion gives",
        (good) => ({ readVersion: (name, version) => good.readVersion(name, version, {}) }),
      ],
    ],
    { "does not date its deletes": listing((each) => (each.size === undefined ? [] : [each])) },
  ));

const refusingDeletes = (heedsOption) => (good) => ({
  async delete(names, options) {
    for (const name of names) {
      if (!(await good.lockedUntil(name, {}))) await good.delete([name], options);
      else if (!(heedsOption && options.skipLocked))
        throw new StillOpenError("ACCESS_DENIED", "Locked.");
    }
  },
});

describe("locking", () =>
  prove(
    lockingSuite,
    place,
    [
      [
        "ignores lockUntil",
        "create locks",
        (good) => ({ create: (name, bytes) => good.create(name, bytes, {}) }),
      ],
      ["locks nothing later", "extends it", () => ({ lock: async () => {} })],
      [
        "shortens a lock",
        "extends it",
        (_, ends) => ({
          lock: async (name, until) => void ends.set(name, until),
          lockedUntil: async (name) => ends.get(name),
        }),
      ],
      [
        "takes a missing object for a free one",
        "a missing or deleted",
        (good) => ({ lockedUntil: async (name) => (await good.lockedUntil(name, {})) ?? 0 }),
      ],
      ["ignores skipLocked", "with skipLocked", refusingDeletes(false)],
      [
        "destroys what is locked",
        "with skipLocked",
        () => ({ readVersion: async () => undefined }),
      ],
    ],
    { "leaves a locked object in sight": refusingDeletes(true) },
  ));
