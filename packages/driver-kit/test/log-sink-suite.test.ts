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

/** Checks the floor only as far as this handle has raised it. */
const ownFloor: Change<NumberedLogSink> = (good) => {
  let floor = 0;
  const unlessBelow =
    <T>(base: number, otherwise: T) =>
    (error: unknown) =>
      base < floor ? Promise.reject(error) : otherwise;
  return {
    retire(base) {
      floor = base;
      return good.retire(base);
    },
    read: (base) => good.read(base).catch(unlessBelow(base, undefined)),
    create: (base, bytes) => good.create(base, bytes).catch(unlessBelow(base, "created" as const)),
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
      ["reads with an old floor", "a read below", ownFloor],
      ["creates with an old floor", "a create below", ownFloor],
      ["keeps its floor in memory", "outlive", ownFloor],
      [
        "lowers the floor",
        "never goes down",
        (good, shared) => ({
          retire: (base) => good.retire(base).then(() => void shared.set("floor", base)),
          read: (base) =>
            good
              .read(base)
              .catch((error) =>
                base < Number(shared.get("floor")) ? Promise.reject(error) : undefined,
              ),
        }),
      ],
      [
        "deletes before it raises the floor",
        "being retired",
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
