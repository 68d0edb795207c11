import { readFileSync, writeFileSync } from "node:fs";
import { backup, fold, openRepository, restore, verify } from "@stillopen/backup";
import { SIZES } from "@stillopen/core/internal";
import { memoryObjects } from "@stillopen/driver-kit";
import { seededBytes, seededRandom } from "@stillopen/driver-kit/internal";
import { local } from "@stillopen/driver-local";
import { objectDriver } from "@stillopen/objects";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../harness/scratch.js";
import { scene } from "./scene.js";
import { mapEngine, mapSubject } from "./subjects.js";

const keyOf = (number) => `key-${String(number).padStart(6, "0")}`;

/** 12,000 records that take over 9 MB as stored, and a count of what is read from their repository's parts. */
async function large() {
  const path = scratch();
  const driver = local(path("backups"));
  const reads = { bytes: 0, requests: 0 };
  const read = driver.objects.read.bind(driver.objects);
  driver.objects.read = async (name, options) => {
    const bytes = await read(name, options);
    if (name.includes("/part-"))
      Object.assign(reads, { bytes: reads.bytes + bytes.length, requests: reads.requests + 1 });
    return bytes;
  };
  const made = await scene(path, driver);
  const expected = {};
  async function change(numbers, seed) {
    const records = numbers.map((number) => [
      keyOf(number),
      seed && seededBytes(`${seed}${number}`, 750).toString("base64"),
    ]);
    await made.write(Object.fromEntries(records));
    for (const [key, value] of records) {
      if (value) expected[key] = value;
      else delete expected[key];
    }
  }
  async function increment() {
    Object.assign(reads, { bytes: 0, requests: 0 });
    return { ...(await made.backUp({ incremental: true })), ...reads };
  }
  const all = Array.from({ length: 12_000 }, (_, index) => 10 + 2 * index);
  await change(all, "first");
  return { ...made, all, full: await made.backUp(), expected, change, increment };
}

test("an increment downloads only the blocks that differ", async () => {
  const { repository, all, full, expected, change, increment, restored } = await large();
  const [indexes, block] = [8192, SIZES.copyBlockBytes + 2048];
  async function expectRead(limit) {
    const { bytes, requests, fullBecause } = await increment();
    expect(fullBecause).toBeUndefined();
    expect(bytes).toBeLessThan(limit);
    return requests;
  }
  expect(full.copyBytes).toBeGreaterThan(9e6);
  await expectRead(indexes);
  // Keys before the first and after the last move no block's edge.
  await change([1, 30_000], "edges");
  await expectRead(indexes);
  await change([1000, 12_001], "update and insertion");
  await change([20_000], undefined);
  await expectRead(indexes + 3 * block);
  expect(await restored()).toEqual(expected);

  // The block is the base's again, and the increment over it has to be undone without fetching it.
  await change([1000, 20_000], "first");
  await change([12_001, 1], undefined);
  await expectRead(2 * indexes);
  expect(await restored()).toEqual(expected);

  await fold(repository);
  await expectRead(indexes);
  await change(all, "second");
  expect(await expectRead(1.01 * full.copyBytes)).toBeLessThan(20);
  expect(await restored()).toEqual(expected);
});

test.each(["block", "index"])(
  "a damaged %s that an increment needs makes it a full backup",
  async (where) => {
    const { path, full, expected, change, increment, restored } = await large();
    const part = path("backups", "copies", full.id, "part-0");
    const bytes = readFileSync(part);
    bytes[where === "block" ? 1000 : bytes.length - 50] ^= 1;
    writeFileSync(part, bytes);
    await change([10], "second");
    expect((await increment()).fullBecause).toMatch(/cannot be built on/);
    expect(await restored()).toEqual(expected);
  },
);

test.each([1, 2, 3, 4])(
  "random changes over tiny blocks restore exactly (seed %i)",
  async (seed) => {
    const usual = { ...SIZES };
    onTestFinished(() => void Object.assign(SIZES, usual));
    Object.assign(SIZES, {
      copyBlockBytes: 60,
      runBlockBytes: 60,
      runPartBytes: 400,
      incrementPartBytes: 200,
    });
    const [path, random, subject] = [scratch(), seededRandom(seed), mapSubject(mapEngine)];
    const below = (limit) => Math.floor(random() * limit);
    const repository = await openRepository(objectDriver(memoryObjects()), { encryption: false });
    const app = await subject.open(path("data"));
    const points = [];
    for (let round = 0; round < 12; round++) {
      // With few values, records often go back to what an older backup has. An even seed starts empty.
      const [start, width, deleting] =
        round === 0 ? [0, 200, 0] : [below(200), 1 + below(60), random()];
      const count = round === 0 ? (seed % 2) * 300 : below(40);
      const someValue = () => (random() < deleting ? undefined : Buffer.alloc(below(2) * 9, 7));
      app.write(
        Array.from({ length: count }, () => [Buffer.of(start + below(width)), someValue()]),
      );
      const { id, parent } = await backup(app.source, repository, { incremental: true });
      expect(parent).toBe(points.at(-1)?.id);
      points.push({ id, records: app.read() });
    }
    await verify(repository);
    for (const { id, records } of points) {
      await restore(repository, await subject.target(path(id)), { backup: id });
      expect((await subject.open(path(id))).read()).toEqual(records);
    }
  },
);
