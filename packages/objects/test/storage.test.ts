import * as v from "valibot";
import { expect, test } from "vitest";
import { ObjectStorage } from "../dist/index.js";
import { place } from "./place.ts";
import { apply, brief, keyOf, noise, scanAll, seeded } from "./records.ts";

async function expectModel(storage, model, random, keyCount) {
  const snapshot = await storage.snapshot();
  const recordOf = (number) => brief({ key: keyOf(number), value: model.get(number) });
  const numbers = [...model.keys()].sort((a, b) => a - b);
  expect((await scanAll(snapshot.scan)).map(brief)).toEqual(numbers.map(recordOf));
  for (const reverse of [true, false, true]) {
    const start = random(keyCount);
    const end = start + random(keyCount / 4);
    const maxRecords = [7, 100, 1000][random(3)];
    const found = await scanAll(snapshot.scan, {
      start: keyOf(start),
      end: keyOf(end),
      reverse,
      maxRecords,
    });
    const wanted = numbers.filter((number) => number >= start && number < end).map(recordOf);
    expect(found.map(brief)).toEqual(reverse ? wanted.reverse() : wanted);
  }
  for (let count = 0; count < 50; count++) {
    const number = random(keyCount);
    expect(brief({ key: keyOf(number), value: await snapshot.get(keyOf(number)) })).toBe(
      recordOf(number),
    );
  }
  snapshot.release();
}

test("writes, deletes and clears agree with a map, through five levels", async () => {
  const { vault, names } = place();
  const handles = [new ObjectStorage(vault()), new ObjectStorage(vault())];
  const [random, model, keyCount] = [seeded(1), new Map(), 8000];
  let depth = 0;
  for (let round = 0; round < 80; round++) {
    const clear = [];
    if (round % 9 === 8) {
      const start = random(keyCount);
      const end = start + random(900);
      clear.push({ start: keyOf(start), end: keyOf(end) });
      for (let number = start; number < end; number++) model.delete(number);
    }
    const records = new Map();
    const [count, from, scattered] = [[2, 20, 150, 900][random(4)], random(keyCount), random(2)];
    for (let index = 0; index < count; index++) {
      const number = scattered ? random(keyCount) : (from + index) % keyCount;
      const size = [undefined, 0, 9000, 16_000, 24_000][random(5)];
      records.set(number, size === undefined ? size : Buffer.alloc(size, `${number}/${round}`));
    }
    for (const [number, value] of records) {
      if (value) model.set(number, value);
      else model.delete(number);
    }
    expect(await apply(handles[random(2)], records, clear)).toBe(true);
    if (round % 16 === 15) await expectModel(handles[random(2)], model, random, keyCount);
    const { runs } = await vault().readJson((await names("data/maps/")).at(-1), v.any());
    depth = Math.max(depth, runs.filter((run) => run.length > 0).length);
  }
  expect(depth).toBeGreaterThanOrEqual(5);
});

test("a write-back's bytes follow what changed, not the size of the data", async () => {
  async function bytesMoved(keyCount) {
    const { vault, traffic, resetTraffic } = place();
    const storage = new ObjectStorage(vault());
    const all = Array.from({ length: keyCount }, (_, number) => [number, noise(number, 4000)]);
    await apply(storage, all);
    resetTraffic();
    const random = seeded(2);
    for (let round = 0; round < 60; round++) {
      await apply(
        storage,
        new Map([1, 2, 3, 4, 5].map((each) => [random(keyCount), noise(`${round}/${each}`, 4000)])),
      );
    }
    return traffic.writtenBytes + traffic.readBytes;
  }
  const changedBytes = 60 * 5 * 4000;
  const [small, large] = [await bytesMoved(2000), await bytesMoved(16_000)];
  expect(large).toBeLessThan(small * 1.25);
  expect(large).toBeLessThan(changedBytes * 15);
});

test("appended records are rewritten a bounded number of times, into few parts", async () => {
  const { vault, names } = place();
  const storage = new ObjectStorage(vault());
  const seen = new Map();
  let map = { runs: [] };
  for (let round = 0; round < 60; round++) {
    await apply(
      storage,
      Array.from({ length: 50 }, (_, at) => [round * 50 + at, Buffer.alloc(20_000)]),
    );
    map = await vault().readJson((await names("data/maps/")).at(-1), v.any());
    for (const { name, rawBytes } of map.runs.flat()) seen.set(name, rawBytes);
  }
  expect([...seen.values()].reduce((sum, bytes) => sum + bytes)).toBeLessThan(60_000_000 * 5);
  expect(map.runs.flat().length).toBeLessThan(30);
});
