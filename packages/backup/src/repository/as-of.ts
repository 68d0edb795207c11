import {
  CLOCK_SKEW_MS,
  type Driver,
  type ListOptions,
  type ObjectStore,
  type ObjectVersion,
  StillOpenError,
} from "@stillopen/core/internal";
import { hasVersioning } from "@stillopen/objects/internal";
import { isoOf, timeOf } from "../restore/time.js";

export function asOfTime(asOf: Date | number | string): number {
  const time = timeOf(asOf);
  if (time <= Date.now() + CLOCK_SKEW_MS) return time;
  throw new StillOpenError("INVALID_ARGUMENT", `asOf is in the future: ${isoOf(time)}.`, {
    hint: "Check its time zone. For the repository as it is now, leave it out.",
  });
}

export function readOnlyAsOf(location: string, time: number): StillOpenError {
  return new StillOpenError(
    "READ_ONLY",
    `${location} is open as of ${isoOf(time)}, so it can only be read.`,
    {
      hint: "Leave asOf (--as-of) out. To go on from that time, restore to a new place, and back that up to a new repository.",
    },
  );
}

/** Of two with one name, whether `a` came after `b`, which was listed before it. */
export function isLater(a: ObjectVersion, b: ObjectVersion): boolean {
  if (a.time !== b.time) return a.time > b.time;
  // Some servers date to the second. An object is written once, and so before its delete.
  return a.isCurrent || (!b.isCurrent && a.size === undefined);
}

/** A versioned location as it stood at a time. Whatever came later is not there, deletes included. */
export function driverAsOf({ location, remote, objects }: Driver, time: number): Driver {
  if (!hasVersioning(objects)) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `${location} keeps no versions, so it cannot be read as it was.`,
      {
        hint: "asOf (--as-of) needs a versioned bucket. For an earlier restore point, use at (--at).",
      },
    );
  }
  /** What listings have shown, so that a read takes one request. */
  const known = new Map<string, { version: string; size: number }>();

  const standing = async (prefix: string, options: ListOptions) => {
    const latest = new Map<string, ObjectVersion>();
    for await (const each of objects.listVersions(prefix, options)) {
      options.onProgress?.();
      const other = latest.get(each.name);
      if (each.time <= time && (!other || isLater(each, other))) latest.set(each.name, each);
    }
    return [...latest.values()].flatMap(({ name, version, size }) => {
      if (size === undefined) return [];
      known.set(name, { version, size });
      return [{ name, size }];
    });
  };
  const find = async (name: string, { signal, onProgress }: ListOptions) => {
    if (!known.has(name)) await standing(name, { signal, onProgress });
    return known.get(name);
  };
  const refuse = (): Promise<never> => Promise.reject(readOnlyAsOf(location, time));

  const past: ObjectStore = {
    create: refuse,
    delete: refuse,
    stat: find,
    async read(name, options) {
      const found = await find(name, options);
      return found && objects.readVersion(name, found.version, options);
    },
    async *list(prefix, options) {
      yield* await standing(prefix, options);
    },
  };
  return { location, remote, objects: past };
}
