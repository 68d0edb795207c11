import type { Locking, ObjectStore, Versioning } from "@stillopen/core";

export function hasVersioning(objects: ObjectStore): objects is ObjectStore & Versioning {
  return Boolean(objects.listVersions && objects.readVersion);
}

export function hasLocking(objects: ObjectStore): objects is ObjectStore & Locking {
  return Boolean(objects.checkLocks && objects.lock && objects.lockedUntil);
}

/** Whichever optional methods an ObjectStore has, for a wrapper around it or around one of its folders. */
export function optionalMethodsOf(
  objects: ObjectStore,
  prefix = "",
): Partial<Versioning & Locking> {
  const versioning: Versioning | undefined = hasVersioning(objects)
    ? {
        async *listVersions(within, options) {
          for await (const each of await objects.listVersions(prefix + within, options))
            yield { ...each, name: each.name.slice(prefix.length) };
        },
        readVersion: async (name, version, options) =>
          objects.readVersion(prefix + name, version, options),
      }
    : undefined;
  const locking: Locking | undefined = hasLocking(objects)
    ? {
        checkLocks: async (options) => objects.checkLocks(options),
        lock: async (name, until, options) => objects.lock(prefix + name, until, options),
        lockedUntil: async (name, options) => objects.lockedUntil(prefix + name, options),
      }
    : undefined;
  return { ...versioning, ...locking };
}
