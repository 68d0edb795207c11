import { restore, status } from "@stillopen/backup";
import { memory } from "@stillopen/driver-kit";
import { local } from "@stillopen/driver-local";
import { storeSource } from "@stillopen/store";
import { expect, test } from "vitest";
import { hideLastEntry, pagesWith } from "../../../../drivers/local/test/lmdb-file.js";
import { closing, scratch } from "../../harness/scratch.js";
import { keyOf, PLAIN, recordsOf, World } from "../methods/world.js";

const RECORDS = 3000;

async function backedUpWorld() {
  const at = scratch();
  const world = await World.open((name) => local(at(name)));
  await world.write(
    "set",
    recordsOf(RECORDS, (index) => `${index}`.padEnd(200, "v")),
  );
  await world.backUp();
  await world.store.close();
  return { world, file: at("store", "data", "data.mdb") };
}

const sessionAt = async (location) => closing(await storeSource(location, {}).openSession("watch"));

test("a record that a damaged page hides is not absent, and status says so until it is mended", async () => {
  const { world, file } = await backedUpWorld();
  const [page] = pagesWith(file, keyOf(1500), "leaf");
  const mend = hideLastEntry(file, page);
  await world.reopen();
  const set = await world.store.dataSet("set");
  const refused = [];
  for (const [key, value] of Object.entries(world.contents.set)) {
    const found = await set.get(key).catch(({ code }) => code);
    if (found === "DAMAGED") refused.push(key);
    else expect(found).toBe(value);
  }
  expect(refused).toHaveLength(1);
  await expect(set.put(refused[0], "new")).rejects.toMatchObject({ code: "DAMAGED" });
  await world.write("set", { other: 1 });
  await world.backUp({ incremental: true });
  expect((await status(world.location)).problems).toEqual([expect.stringContaining("damaged")]);

  await world.store.close();
  mend();
  await world.reopen();
  const { position } = await world.backUp({ incremental: true });
  expect(await status(world.location)).toMatchObject({ healthy: true });
  await world.expectRestore(position, {});
});

/** Takes a record out of storage and leaves no mark, as a write to its damaged page can. */
async function loseRecord(location, index) {
  const storage = await location.openStorage();
  const snapshot = await storage.snapshot();
  const all = { start: Buffer.of(0), end: Buffer.of(1), maxRecords: RECORDS, maxBytes: 2 ** 30 };
  const { key } = (await snapshot.scan(all)).records[index];
  const { revision, watermark, note } = snapshot;
  await storage.apply({
    revision,
    watermark,
    note,
    clear: [],
    writes: [{ key, value: undefined }],
  });
  await storage.close();
}

test.each([false, true])(
  "a restore names the last position before a lost record was written (increments between: %s)",
  async (between) => {
    const { world } = await backedUpWorld();
    await loseRecord(world.location, 1500);
    await world.reopen();
    await world.write("set", { [keyOf(1)]: "sound" });
    if (between) await world.backUp({ incremental: true });
    await world.write("new", { a: 1 });
    const good = await world.write("set", { [keyOf(1)]: "still sound", [keyOf(2)]: undefined });
    await world.write("set", { [keyOf(1500)]: "over the lost one" });
    if (between) await world.backUp({ incremental: true });
    await world.write("set", { [keyOf(3)]: "later" });
    await world.backUp({ incremental: true });

    await expect(restore(world.repository, memory(), PLAIN)).rejects.toMatchObject({
      code: "DAMAGED",
      details: { lastGoodPosition: good },
    });
    await world.expectRestore(good);
    await expect(
      restore(world.repository, memory(), { ...PLAIN, position: good + 1 }),
    ).rejects.toMatchObject({ code: "DAMAGED" });
  },
);

test("a scrub finds a lost record, before and after it is written again", async () => {
  const { world } = await backedUpWorld();
  await loseRecord(world.location, 1500);
  const session = await sessionAt(world.location);
  await expect(session.health.scrub()).rejects.toMatchObject({ code: "DAMAGED" });
  await world.reopen();
  await world.write("set", { [keyOf(1500)]: "over the lost one" });
  await world.reopen();
  await expect(session.health.scrub()).rejects.toMatchObject({ code: "DAMAGED" });
  expect(await status(world.location)).toMatchObject({ healthy: false });
});

test("a scrub passes when write-backs come between its reads", async () => {
  const { world } = await backedUpWorld();
  await world.reopen();
  await world.write("doomed", recordsOf(10));
  await world.reopen();
  let reads = 0;
  async function openStorage() {
    const storage = await world.location.openStorage();
    const readBlock = storage.readBlock.bind(storage);
    return Object.assign(storage, {
      async readBlock(request) {
        reads++;
        await world.write("set", {
          [keyOf(reads)]: undefined,
          [keyOf(2990 + reads)]: reads,
          [`a${reads}`]: 1,
        });
        if (reads === 2) await world.drop("doomed");
        if (reads === 3) await world.load("loaded", recordsOf(5));
        await world.reopen();
        return readBlock({ ...request, maxRecords: 700 });
      },
    });
  }
  const session = await sessionAt({ ...world.location, openStorage });
  await session.health.scrub();
  expect(reads).toBeGreaterThan(3);
  expect(await session.health.problems()).toEqual([]);
});
