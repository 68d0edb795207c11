import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { type ObjectStore, StillOpenError } from "@stillopen/core";
import { collect } from "../collect.js";
import { retrying } from "../retry.js";

/** Small enough for a driver whose large deletes are the very thing that is broken. */
const NAMES_PER_DELETE = 200;

/** A random prefix in a location that holds somebody's data. Nothing outside it is touched. */
export class Scratch {
  readonly prefix: string = `stillopen-check-${randomBytes(8).toString("hex")}/`;
  readonly #objects: ObjectStore;
  /** The listing may be broken, so clean-up does not rely on it alone. */
  readonly #written = new Set<string>();
  readonly #creates = new Set<Promise<unknown>>();
  #placeCount = 0;
  #closed = false;

  constructor(objects: ObjectStore) {
    this.#objects = objects;
  }

  /** An empty ObjectStore, in a folder of its own. */
  fresh(): ObjectStore {
    const objects = this.#objects;
    const folder = `${this.prefix}${++this.#placeCount}/`;
    return {
      create: async (name, bytes, options) => {
        // A case that was given up may still be running.
        if (this.#closed) throw new StillOpenError("CLOSED", "The check is over.");
        this.#written.add(folder + name);
        const creating = objects.create(folder + name, bytes, options);
        this.#creates.add(creating);
        try {
          return await creating;
        } finally {
          this.#creates.delete(creating);
        }
      },
      read: (name, options) => objects.read(folder + name, options),
      stat: (name, options) => objects.stat(folder + name, options),
      async *list(prefix, options) {
        for await (const { name, size } of objects.list(folder + prefix, options)) {
          assert.ok(name.startsWith(folder), "list gave an object that is outside the prefix.");
          yield { name: name.slice(folder.length), size };
        }
      },
      delete: (names, options) =>
        objects.delete(
          names.map((name) => folder + name),
          options,
        ),
    };
  }

  /** Refuses new writes, and waits for those under way, which could land after the clean-up. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#creates);
  }

  async remove(signal: AbortSignal): Promise<void> {
    await this.#delete([...this.#written], signal);
    // The driver may have left objects of its own, such as those of an aborted write.
    await this.#delete(await this.#list(signal), signal);
    const leftCount = (await this.#list(signal)).length;
    assert.ok(leftCount === 0, `${leftCount} objects are still there.`);
  }

  async #list(signal: AbortSignal): Promise<string[]> {
    const found = await retrying(signal, () =>
      collect(this.#objects.list(this.prefix, { signal })),
    );
    // A broken listing must never lead to deleting the user's objects.
    return found.map(({ name }) => name).filter((name) => name.startsWith(this.prefix));
  }

  async #delete(names: readonly string[], signal: AbortSignal): Promise<void> {
    for (let start = 0; start < names.length; start += NAMES_PER_DELETE) {
      const some = names.slice(start, start + NAMES_PER_DELETE);
      await retrying(signal, () => this.#objects.delete(some, { signal }));
    }
  }
}
