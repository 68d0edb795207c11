import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { blockOf } from "@stillopen/core";
import { mergeStreams, ScratchMap } from "@stillopen/objects/internal";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";

const SEEDED = { seed: 4, numRuns: 60 };
const keyOf = (number) => Buffer.of(1, number);
const writeOf = ([key, value]) => ({
  key: keyOf(key),
  value: value === undefined ? undefined : Buffer.from(value),
});
const pairOf = ({ key, value }) => [key[1], value && Buffer.from(value).toString()];
const sorted = (map) => [...map].sort(([a], [b]) => a - b);
const present = (map) => sorted(map).filter(([, value]) => value !== undefined);

/** An undefined value is a deletion, and an empty one is not. */
const pairs = fc.array(
  fc.tuple(fc.nat(40), fc.option(fc.string({ maxLength: 2 }), { nil: undefined })),
);

async function drain(stream) {
  const found = [];
  for await (const entries of stream) found.push(...entries.map(pairOf));
  return found;
}

function readableOf(map) {
  const records = present(map).map(writeOf);
  return {
    get: async (key) => records.find((record) => record.key.equals(key))?.value,
    async scan({ start, end, reverse, maxRecords }) {
      const within = records.filter(({ key }) => key.compare(start) >= 0 && key.compare(end) < 0);
      if (reverse) within.reverse();
      return { records: within.slice(0, maxRecords), more: within.length > maxRecords };
    },
  };
}

async function scanAll(readable, reverse, maxRecords) {
  const found = [];
  for (let range = { start: keyOf(0), end: keyOf(255) }; ; ) {
    const { records, more } = await readable.scan({ ...range, reverse, maxRecords, maxBytes: 999 });
    expect(records.length).toBeLessThanOrEqual(maxRecords);
    found.push(...records.map(pairOf));
    if (!more) return reverse ? found.reverse() : found;
    const { key } = records.at(-1);
    range = reverse ? { ...range, end: key } : { ...range, start: Buffer.of(...key, 0) };
  }
}

test("a map keeps the first or the last write to each key, and lies over other records", () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom("first", "last"),
      // Each round becomes a run, and eight runs are merged.
      fc.array(pairs, { maxLength: 20, size: "max" }),
      pairs,
      fc.integer({ min: 1, max: 5 }),
      async (keep, rounds, below, maxRecords) => {
        const [map, model] = [new ScratchMap(keep), new Map()];
        const layers = [];
        for (const round of [[], ...rounds]) {
          await map.put(round.map(writeOf));
          for (const [key, value] of round)
            if (keep === "last" || !model.has(key)) model.set(key, value);
          layers.push([await map.layer(), new Map([...below, ...model])]);
        }
        expect(await drain(map.entries())).toEqual(sorted(model));
        // An earlier layer shows nothing that was put later.
        for (const [layer, expected] of [layers[layers.length >> 1], layers.at(-1)]) {
          const over = layer.over(readableOf(new Map(below)));
          for (const reverse of [false, true])
            expect(await scanAll(over, reverse, maxRecords)).toEqual(present(expected));
          for (const [key, value] of expected)
            expect(pairOf({ key: keyOf(key), value: await over.get(keyOf(key)) })).toEqual([
              key,
              value,
            ]);
        }
        await map.close();
      },
    ),
    SEEDED,
  ));

test("streams merge in one pass, however they are cut, and the newest wins", () =>
  fc.assert(
    fc.asyncProperty(fc.array(pairs), fc.integer({ min: 1, max: 4 }), async (all, size) => {
      async function* streamOf(some) {
        for (const writes = sorted(new Map(some)).map(writeOf); writes.length > 0; ) {
          yield [];
          yield writes.splice(0, size);
        }
      }
      const expected = sorted(new Map(all.toReversed().flat()));
      expect(await drain(mergeStreams(all.map(streamOf)))).toEqual(expected);
    }),
    SEEDED,
  ));

function useTemporaryFolder(name = "") {
  const folder = scratch()(name);
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}
const mebibytes = (count) =>
  Array.from({ length: count }, (_, index) => ({ key: keyOf(index), value: randomBytes(2 ** 20) }));

test("what does not fit in memory goes to a file that has no name, up to a limit", async () => {
  const folder = useTemporaryFolder();
  const [map, writes] = [new ScratchMap("last", 24 * 2 ** 20), mebibytes(20)];
  await map.put(writes);
  const same = [];
  for await (const entries of map.entries())
    for (const { key, value } of entries) same.push(writes[key[1]].value.equals(value));
  expect(same).toEqual(writes.map(() => true));
  expect(readdirSync(folder)).toEqual([]);
  await expect(map.put(writes)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
  await map.close();
});

test("only a map that spills needs a temporary folder, and says so", async () => {
  useTemporaryFolder("absent");
  const map = new ScratchMap("last");
  await map.put([writeOf([1, "small"])]);
  expect(await drain(map.entries())).toEqual([[1, "small"]]);
  await map.put(mebibytes(2));
  await expect(map.layer()).rejects.toMatchObject({
    code: "STORAGE_FAILED",
    hint: expect.stringContaining("TMPDIR"),
  });
  await map.close();
});

test("large blocks and single writes count in the order in which they were put", async () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(3), pairs), { maxLength: 24, size: "max" });
  const property = fc.asyncProperty(fc.constantFrom("first", "last"), steps, async (keep, puts) => {
    const [map, model] = [new ScratchMap(keep), new Map()];
    for (const [isBlock, stretch, given] of puts) {
      const padding = [41, "x".repeat(2 ** 18)];
      const all = sorted(new Map([...given, ...(isBlock ? [padding] : [])]));
      const moved = all.map(([key, value]) => [key + 50 * stretch, value]);
      await (isBlock ? map.putBlock(blockOf(moved.map(writeOf))) : map.put(moved.map(writeOf)));
      for (const [key, value] of moved)
        if (keep === "last" || !model.has(key)) model.set(key, value);
    }
    expect(await drain(map.entries())).toEqual(sorted(model));
    await map.close();
  });
  await fc.assert(property, { ...SEEDED, numRuns: 20 });
});
