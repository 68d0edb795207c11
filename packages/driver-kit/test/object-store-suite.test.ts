import type { ObjectInfo, ObjectStore } from "@stillopen/core";
import { StillOpenError } from "@stillopen/core";
import {
  type Fault,
  memoryObjects,
  objectStoreSuite,
  randomFaults,
  withFaults,
} from "@stillopen/driver-kit";
import { type Change, cached, prove } from "./prove.js";

function place() {
  const objects = memoryObjects();
  return { open: () => objects };
}

const always =
  (method: string, fault: Fault): Change<ObjectStore> =>
  (good) =>
    withFaults(good, (call) => (call.method === method ? fault : undefined));

const listing =
  (edit: (all: ObjectInfo[], prefix: string) => ObjectInfo[]): Change<ObjectStore> =>
  (good) => ({
    async *list(prefix, options) {
      const all = [];
      for await (const each of good.list(prefix, options)) all.push(each);
      yield* edit(all, prefix);
    },
  });

const inPlace: Change<ObjectStore> = (good) => ({
  async create(name, bytes, options) {
    await good.create(name, bytes.subarray(0, 100), {});
    await new Promise((resolve) => setTimeout(resolve, 10));
    await good.delete([name], options);
    return good.create(name, bytes, {});
  },
});

prove<ObjectStore>(
  objectStoreSuite,
  place,
  [
    ["stores nothing", "shows at once", always("create", { kind: "drop-write" })],
    ["flips a byte", "shows at once", always("read", { kind: "flip-byte" })],
    ["caches misses", "shows at once", (good) => ({ stat: cached(good.stat) })],
    [
      "lists no sizes",
      "shows at once",
      listing((all) => all.map(({ name }) => ({ name, size: 0 }))),
    ],
    ["hides empty objects", "an empty object", listing((all) => all.filter(({ size }) => size))],
    [
      "stores a view's whole buffer",
      "a view's own",
      (good) => ({
        create: (name, bytes, options) => good.create(name, new Uint8Array(bytes.buffer), options),
      }),
    ],
    [
      "hides .tmp names",
      "allowed character",
      listing((all) => all.filter(({ name }) => !name.endsWith(".tmp"))),
    ],
    ["overwrites", "a taken name", always("create", { kind: "ignore-condition" })],
    [
      "overwrites but says exists",
      "a taken name",
      (good) => ({
        async create(name, bytes, options) {
          const existed = await good.stat(name, options);
          await good.delete([name], options);
          await good.create(name, bytes, options);
          return existed ? "exists" : "created";
        },
      }),
    ],
    [
      "checks, then writes",
      "racing",
      (good) => ({
        async create(name, bytes, options) {
          if (await good.stat(name, options)) return "exists";
          await good.create(name, bytes, options);
          return "created";
        },
      }),
    ],
    [
      "lets no racer win",
      "racing",
      (good) => ({
        create: (name, bytes, options) => good.create(name, bytes, options).then(() => "exists"),
      }),
    ],
    ["writes in place", "being created", inPlace],
    ["leaves half an aborted write", "aborted part-way", inPlace],
    [
      "reads one byte too many",
      "exactly the range",
      (good) => ({
        read: (name, options) =>
          good.read(name, { ...options, length: options.length && options.length + 1 }),
      }),
    ],
    [
      "ignores an offset with no length",
      "exactly the range",
      (good) => ({
        read: (name, options) => good.read(name, options.length ? options : {}),
      }),
    ],
    [
      "takes a range past the end for absence",
      "passes the end",
      (good) => ({
        read: (name, options) =>
          good.read(name, options).then((bytes) => (bytes?.length ? bytes : undefined)),
      }),
    ],
    [
      "reads a missing object as empty",
      "a missing object",
      (good) => ({
        read: async (name, options) => (await good.read(name, options)) ?? new Uint8Array(),
      }),
    ],
    [
      "treats a prefix as a folder",
      "not a folder",
      listing((all, prefix) =>
        all.filter(({ name }) => !prefix || prefix.endsWith("/") || name[prefix.length] === "/"),
      ),
    ],
    [
      "lists one level only",
      "not a folder",
      listing((all, prefix) => all.filter(({ name }) => !name.includes("/", prefix.length))),
    ],
    [
      "starts a listing too late",
      "hints",
      (good) => ({
        async *list(prefix, options) {
          for await (const each of good.list(prefix, options))
            if (each.name.slice(prefix.length) > prefix + (options.after ?? "") || !options.after)
              yield each;
        },
      }),
    ],
    ["lists 1,000 objects at most", "1,000", listing((all) => all.slice(0, 1000))],
    [
      "repeats an object between pages",
      "1,000",
      listing((all) => [...all.slice(0, 1000), ...all.slice(999)]),
    ],
    [
      "deletes 1,000 objects at most",
      "1,000",
      (good) => ({
        delete: (names, options) => good.delete(names.slice(0, 1000), options),
      }),
    ],
    ["deletes nothing, quietly", "the named objects", () => ({ async delete() {} })],
    [
      "refuses to delete a missing object",
      "accepts missing",
      (good) => ({
        async delete(names, options) {
          for (const name of names) {
            if (!(await good.stat(name, options)))
              throw new StillOpenError("STORAGE_FAILED", "Missing.");
          }
          await good.delete(names, options);
        },
      }),
    ],
    [
      "reads undefined on errors",
      "was stopped",
      (good) => ({
        read: (name, options) => good.read(name, options).catch(() => undefined),
      }),
    ],
    [
      "stats undefined on errors",
      "was stopped",
      (good) => ({
        stat: (name, options) => good.stat(name, options).catch(() => undefined),
      }),
    ],
    [
      "says exists on errors",
      "was stopped",
      (good) => ({
        create: (name, bytes, options) => good.create(name, bytes, options).catch(() => "exists"),
      }),
    ],
    [
      "swallows a failed delete",
      "was stopped",
      (good) => ({
        delete: (names, options) => good.delete(names, options).catch(() => {}),
      }),
    ],
    ["ignores the signal", "was stopped", (good) => ({ list: (prefix) => good.list(prefix, {}) })],
  ],
  {
    "has transient faults": (good, shared) =>
      withFaults(good, randomFaults({ seed: shared.set(shared.size, true).size, maxDelayMs: 1 })),
    "loses the reply to every create that wins": (good) => ({
      async create(name, bytes, options) {
        if ((await good.create(name, bytes, options)) === "exists") return "exists";
        throw Object.assign(new Error("Connection reset."), { retryable: true });
      },
    }),
  },
);
