import type { Locking, ObjectStore, Versioning } from "@stillopen/core";
import { memoryObjects } from "./objects.js";

interface Version {
  readonly time: number;
  /** Undefined for a delete. */
  readonly bytes: Uint8Array | undefined;
  lockedUntil: number;
}

/** As `memoryObjects`, with every optional method. Like S3, it hides a deleted object and keeps its bytes. */
export function versionedMemoryObjects(): ObjectStore & Versioning & Locking {
  const present = memoryObjects();
  /** By name, oldest first. A version's id is its index. */
  const past = new Map<string, Version[]>();
  const add = (name: string, bytes?: Uint8Array, lockedUntil = 0): void =>
    void past.set(name, [...(past.get(name) ?? []), { time: Date.now(), bytes, lockedUntil }]);
  const current = (name: string): Version | undefined => {
    const last = past.get(name)?.at(-1);
    return last?.bytes && last;
  };
  return {
    ...present,
    async create(name, bytes, options) {
      const copy = new Uint8Array(bytes);
      const outcome = await present.create(name, copy, options);
      if (outcome === "created") add(name, copy, options.lockUntil);
      return outcome;
    },
    async delete(names, options) {
      await present.delete(names, options);
      for (const name of names) if (current(name)) add(name);
    },
    async *listVersions(prefix) {
      for (const [name, versions] of [...past].filter(([each]) => each.startsWith(prefix))) {
        yield* versions
          .map(({ time, bytes }, index) => {
            const isCurrent = index === versions.length - 1;
            return { name, version: String(index), time, size: bytes?.length, isCurrent };
          })
          .reverse();
      }
    },
    readVersion: async (name, version, { offset = 0, length = Infinity }) =>
      past.get(name)?.[Number(version)]?.bytes?.slice(offset, offset + length),
    checkLocks: async () => ({ now: Date.now() }),
    async lock(name, until) {
      const version = current(name);
      if (version) version.lockedUntil = Math.max(version.lockedUntil, until);
    },
    lockedUntil: async (name) => current(name)?.lockedUntil,
  };
}
