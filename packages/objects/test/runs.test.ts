import fc from "fast-check";
import { expect, test } from "vitest";
import { BlockCache, lookUp, RunWriter, readRun, scanRuns } from "../dist/internal.js";
import { fails, once, place } from "./place.ts";
import { brief, keyOf, noise, scanAll } from "./records.ts";

async function write(vault, name, entries) {
  const writer = new RunWriter(vault, (index) => `${name}-${index}`);
  await writer.add(entries);
  return writer.finish();
}

const numbered = (count, bytes) =>
  Array.from({ length: count }, (_, number) => ({
    key: keyOf(number),
    value: noise(number, bytes),
  }));

test("lookups and scans over any stack of runs agree with a map", async () => {
  const key = fc
    .array(fc.constantFrom(0, 1, 127, 128, 254), { minLength: 1, maxLength: 3 })
    .map((bytes) => Buffer.from(bytes).toString("hex"));
  // Undefined is a deletion, and the largest size fills a block.
  const run = fc.dictionary(key, fc.constantFrom(undefined, 0, 5, 30_000, 70_000), {
    maxKeys: 25,
    size: "max",
  });
  const scan = fc.record({
    start: key,
    end: key,
    reverse: fc.boolean(),
    maxRecords: fc.constantFrom(1, 3, 1000),
    maxBytes: fc.constantFrom(1, 50_000, 2 ** 22),
  });
  const bytesOf = (hex) => Buffer.from(hex, "hex");
  await fc.assert(
    fc.asyncProperty(
      fc.array(run, { maxLength: 4 }),
      fc.array(scan, { minLength: 5 }),
      async (stack, scans) => {
        const vault = place().vault();
        const [model, runs] = [new Map(), []];
        for (const [age, sizes] of stack.entries()) {
          const entries = Object.keys(sizes)
            .sort()
            .map((hex) => ({
              key: bytesOf(hex),
              value: sizes[hex] === undefined ? undefined : Buffer.alloc(sizes[hex], hex + age),
            }));
          for (const entry of entries) model.set(entry.key.toString("hex"), entry);
          runs.unshift(await write(vault, `r${age}`, entries));
        }
        const cache = new BlockCache(vault);
        for (const { start, end, ...request } of scans) {
          const wanted = [...model.keys()]
            .sort()
            .filter((hex) => hex >= start && hex < end)
            .map((hex) => model.get(hex))
            .filter(({ value }) => value);
          const found = await scanAll((each) => scanRuns(cache, runs, each), {
            ...request,
            start: bytesOf(start),
            end: bytesOf(end),
          });
          expect(found.map(brief)).toEqual(
            (request.reverse ? wanted.reverse() : wanted).map(brief),
          );
        }
        for (const hex of [...model.keys(), ...scans.map(({ start }) => start)]) {
          const key = bytesOf(hex);
          expect(brief({ key, value: await lookUp(cache, runs, key) })).toBe(
            brief({ key, value: model.get(hex)?.value }),
          );
        }
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test("a long run has bounded parts, is read by range, and only some of it stays cached", async () => {
  const { vault, traffic, resetTraffic } = place();
  const entries = numbered(3000, 16_384);
  const run = await write(vault(), "r", entries);
  expect(Math.max(...run.map(({ size }) => size))).toBeLessThan(4.2 * 2 ** 20);
  const cache = new BlockCache(vault());
  const bytesToGet = async (number) => {
    resetTraffic();
    const found = await Promise.all([1, 2].map(() => lookUp(cache, [run], keyOf(number))));
    for (const value of found) expect(value.equals(entries[number].value)).toBe(true);
    return traffic.readBytes;
  };

  expect(await bytesToGet(5)).toBeLessThan(80_000);
  expect(traffic.reads.map(({ length }) => length > 0)).toEqual([true, true, true]);
  expect(await bytesToGet(5)).toBe(0);
  const all = await scanAll((request) => scanRuns(cache, [run], request));
  expect(all.map(brief)).toEqual(entries.map(brief));
  // 47 MiB have gone through a cache of 32.
  expect(await bytesToGet(2999)).toBe(0);
  expect(await bytesToGet(700)).toBeGreaterThan(0);
});

test("a ranged read that is cut or garbled is damage, and is not cached", async () => {
  const { vault } = place();
  const entries = numbered(20, 10_000);
  const run = await write(vault(), "r", entries);
  for (const kind of ["truncate", "flip-byte"]) {
    for (const spoilt of [1, 2, 3]) {
      let count = 0;
      const cache = new BlockCache(vault(() => (++count === spoilt ? { kind } : undefined)));
      await fails(lookUp(cache, [run], keyOf(9)), "DAMAGED");
      expect((await lookUp(cache, [run], keyOf(9))).equals(entries[9].value)).toBe(true);
    }
  }
});

test("a part that is missing is damage, never an absent record", async () => {
  const { vault, objects } = place();
  const run = await write(vault(), "r", numbered(3, 10));
  await objects.delete(["r-0"]);
  await fails(lookUp(new BlockCache(vault()), [run], keyOf(1)), "DAMAGED");
  await fails(readRun(vault(), run), "DAMAGED");
});

test("a part that fails to upload fails the run", async () => {
  const vault = place().vault(once("create", "r-0", { kind: "fail", error: "final" }));
  await fails(write(vault, "r", numbered(6, 2 ** 20)), "STORAGE_FAILED");
});
