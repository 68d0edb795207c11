import { setTimeout } from "node:timers/promises";
import type { AppendingLogSink, NumberedLogSink } from "@stillopen/core";
import { logSinkSuite, memoryAppendingLog, memoryNumberedLog } from "@stillopen/driver-kit";
import { describe, expect, test } from "vitest";
import { type Change, cached, prove } from "./prove.js";

describe("appending", () => {
  prove<AppendingLogSink>(
    (factory) => logSinkSuite(factory, { kind: "appending" }),
    memoryAppendingLog,
    [
      ["caches its list", "lists a new segment", (good) => ({ list: cached(good.list) })],
      [
        "splits a log's name at a dash",
        "lists a new segment",
        (good) => ({
          list: async () =>
            (await good.list()).map((each) => ({ ...each, log: `${each.log.split("-")[0]}` })),
        }),
      ],
      ["reuses a segment", "a name of its own", (good) => ({ create: cached(good.create) })],
      ["never sees a change", "readOn", () => ({ readOn: () => [new Uint8Array()] })],
      [
        "holds writes until a sync",
        "before any sync",
        (good) => {
          const held: Parameters<AppendingLogSink["write"]>[] = [];
          return {
            write: async (...args) => void held.push(args),
            async sync() {
              for (const args of held.splice(0)) await good.write(...args);
            },
          };
        },
      ],
      [
        "keeps its own idea of the end",
        "in turn",
        (good) => {
          let end = 0;
          return {
            async write(segment, _, bytes) {
              await good.write(segment, end, bytes);
              end += bytes.length;
            },
          };
        },
      ],
      [
        "always appends",
        "bytes again",
        (good) => ({
          write: async (segment, _, bytes) =>
            good.write(segment, (await good.read(segment, 0, 1e6))?.length ?? 0, bytes),
        }),
      ],
      [
        "pads a read",
        "gives the range",
        (good) => ({
          read: async (segment, offset, length) =>
            Buffer.concat([(await good.read(segment, offset, length)) as Uint8Array], length),
        }),
      ],
      ["forgets all on close", "outlive", (good) => ({ close: () => good.retire(Infinity) })],
      [
        "retires the base too",
        "retire removes",
        (good) => ({ retire: (base) => good.retire(base + 1) }),
      ],
      ["retires nothing", "retire removes", () => ({ async retire() {} })],
      [
        "reads a lost segment as empty",
        "is gone",
        (good) => ({
          read: async (...args) => (await good.read(...args)) ?? new Uint8Array(),
        }),
      ],
    ],
  );
});

/** Knows the floor only as far as this handle has raised it. */
const ownFloor: Change<NumberedLogSink> = (good) => {
  let floor = 0;
  return {
    retire(base) {
      floor = Math.max(floor, base);
      return good.retire(base);
    },
    floor: async () => floor,
  };
};

describe("numbered", () => {
  prove<NumberedLogSink>(
    (factory) => logSinkSuite(factory, { kind: "numbered" }),
    memoryNumberedLog,
    [
      ["caches misses", "until it is created", (good) => ({ read: cached(good.read) })],
      [
        "sorts numbers as text",
        "ascending",
        (good) => ({ list: async () => (await good.list()).toSorted() }),
      ],
      [
        "always says created",
        "a taken number",
        (good) => ({ create: (base, bytes) => good.create(base, bytes).then(() => "created") }),
      ],
      [
        "checks, then writes",
        "racing",
        (good) => ({
          create: async (base, bytes) =>
            (await good.read(base)) ? "exists" : good.create(base, bytes).then(() => "created"),
        }),
      ],
      [
        "writes in place",
        "being created",
        (good, shared) => ({
          async create(base, bytes) {
            shared.set(base, bytes.subarray(0, 10));
            await setTimeout(1);
            shared.delete(base);
            return good.create(base, bytes);
          },
          read: async (base) => (shared.get(base) as Uint8Array) ?? good.read(base),
        }),
      ],
      [
        "retires the floor too",
        "retire removes",
        (good) => ({ retire: (base) => good.retire(base + 1) }),
      ],
      [
        "only hides retired segments",
        "retire removes",
        (good) => ({ read: async (base) => (await good.read(base)) ?? new Uint8Array() }),
      ],
      ["caches the floor", "a handle that slept", (good) => ({ floor: cached(good.floor) })],
      ["keeps its floor in memory", "outlive", ownFloor],
      [
        "lists what it created late",
        "created below the floor",
        (good) => {
          const own: number[] = [];
          return {
            create: (base, bytes) => good.create(base, bytes).finally(() => own.push(base)),
            list: async () => [...new Set([...own, ...(await good.list())])],
          };
        },
      ],
      [
        "lowers the floor",
        "never goes down",
        (good, shared) => ({
          retire: (base) => good.retire(base).then(() => void shared.set("floor", base)),
          floor: async () => Number(shared.get("floor") ?? 0),
        }),
      ],
      [
        "deletes before it raises the floor",
        "goes only once",
        (good, shared) => ({
          async retire(base) {
            shared.set("deleting", true);
            await setTimeout(1);
            await good.retire(base);
            shared.clear();
          },
          read: async (base) => (shared.has("deleting") ? undefined : good.read(base)),
        }),
      ],
    ],
  );
});

test("a sink of the other kind fails every case", async () => {
  for (const { run } of logSinkSuite(memoryNumberedLog, { kind: "appending" })) {
    await expect(run()).rejects.toThrow('got "numbered"');
  }
});
