import type { ObjectInfo, ObjectStore } from "@stillopen/core";
import { kernel, type Process } from "../kernel.js";
import type { Call } from "./call.js";

export interface Device {
  call<T>(call: Call<T>): Promise<T>;
  /** A listing is no snapshot: it takes two looks, and others may act in between. */
  lookTwice<A, B>(name: string, first: () => A, second: (seen: A) => B): Promise<B>;
}

/** Is told of what is asked of a place, before anything is done. */
export interface Watcher {
  create?(name: string, bytes: Buffer): void;
  delete?(process: Process, name: string): void;
}

/** The objects of one place, on a disk or in a bucket. */
export function objectsOn(
  device: Device,
  watcher: Watcher = {},
  objects = new Map<string, Uint8Array>(),
): ObjectStore {
  const under = (prefix: string): ObjectInfo[] => {
    const found: ObjectInfo[] = [];
    for (const [name, bytes] of objects)
      if (name.startsWith(prefix)) found.push({ name, size: bytes.length });
    return found;
  };
  return {
    create(name, given) {
      const bytes = Buffer.from(given);
      watcher.create?.(name, bytes);
      const effect = (): "created" | "exists" => {
        if (objects.has(name)) return "exists";
        objects.set(name, bytes);
        return "created";
      };
      return device.call({ verb: "create", name, writes: true, bytes, effect });
    },
    read(name, { offset = 0, length = Infinity }) {
      const effect = (): Uint8Array | undefined => {
        const bytes = objects.get(name);
        return bytes && Buffer.from(bytes.subarray(offset, offset + length));
      };
      return device.call({ verb: "read", name, effect });
    },
    stat(name) {
      const effect = (): { size: number } | undefined => {
        const bytes = objects.get(name);
        return bytes && { size: bytes.length };
      };
      return device.call({ verb: "stat", name, effect });
    },
    async *list(prefix, { after = "", namesOnly }) {
      const stillThere = (seen: ObjectInfo[]): ObjectInfo[] =>
        seen.filter(({ name }) => objects.has(name)).reverse();
      for (const info of await device.lookTwice(prefix, () => under(prefix), stillThere))
        if (info.name >= prefix + after) yield namesOnly ? { ...info, size: Number.NaN } : info;
    },
    // One at a time, so that a fault can leave any part of it done.
    async delete(names) {
      for (const name of names) {
        watcher.delete?.(kernel.current, name);
        await device.call({
          verb: "delete",
          name,
          writes: true,
          effect: () => objects.delete(name),
        });
      }
    },
  };
}

/** The objects whose names start with a prefix, by the rest of their names. */
export function objectsUnder(objects: ObjectStore, prefix: string): ObjectStore {
  return {
    create: (name, ...rest) => objects.create(prefix + name, ...rest),
    read: (name, options) => objects.read(prefix + name, options),
    stat: (name, options) => objects.stat(prefix + name, options),
    async *list(start, options) {
      for await (const { name, size } of objects.list(prefix + start, options))
        yield { name: name.slice(prefix.length), size };
    },
    delete: (names, options) =>
      objects.delete(
        names.map((name) => prefix + name),
        options,
      ),
  };
}
