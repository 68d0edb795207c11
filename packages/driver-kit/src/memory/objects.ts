import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { type Driver, type ObjectStore, throwIfAborted } from "@stillopen/core";
import { objectDriver } from "@stillopen/objects";

/** An ObjectStore in this process's memory. Bytes are copied in and out. */
export function memoryObjects(): ObjectStore {
  const objects = new Map<string, Uint8Array>();
  return {
    async create(name, bytes, { signal }) {
      const copy = new Uint8Array(bytes);
      await travel(signal);
      if (objects.has(name)) return "exists";
      objects.set(name, copy);
      return "created";
    },
    async read(name, { offset = 0, length = Infinity, signal }) {
      await travel(signal);
      return objects.get(name)?.slice(offset, offset + length);
    },
    async stat(name, { signal }) {
      await travel(signal);
      const bytes = objects.get(name);
      return bytes && { size: bytes.length };
    },
    async *list(prefix, { signal }) {
      await travel(signal);
      // Shuffled, the same way on every run, so that a caller that relies on the order fails.
      const found = [...objects]
        .filter(([name]) => name.startsWith(prefix))
        .map(([name, bytes]) => ({ name, size: bytes.length, rank: crc32(name) }))
        .sort((left, right) => left.rank - right.rank);
      for (const { name, size } of found) {
        throwIfAborted(signal);
        yield { name, size };
      }
    },
    async delete(names, { signal }) {
      await travel(signal);
      for (const name of names) objects.delete(name);
    },
  };
}

/** Like real I/O, a request lets other work run: a polling loop cannot starve the timers. */
async function travel(signal: AbortSignal | undefined): Promise<void> {
  await setImmediate();
  throwIfAborted(signal);
}

let placeCount = 0;

/** A new, empty location in memory. It counts as remote. The name only labels it in messages. */
export function memory(name = "place"): Driver {
  return objectDriver(memoryObjects(), { location: `memory:${name}#${++placeCount}` });
}
