import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { StorageWriter } from "../dist/backup/storage-writer.js";

const MEBIBYTE = 2 ** 20;
const ALL = { start: Buffer.of(0), end: Buffer.of(255), maxRecords: 255, maxBytes: 64 * MEBIBYTE };
const put = (key, fill, bytes = 1) => ({ key: Buffer.of(key), value: Buffer.alloc(bytes, fill) });
const openStorage = async () => closing(await local(scratch()()).openStorage());

async function contentsOf(storage) {
  const snapshot = await storage.snapshot();
  const { records } = await snapshot.scan(ALL);
  snapshot.release();
  return {
    revision: snapshot.revision,
    records: Object.fromEntries(records.map(({ key, value }) => [key[0], value[0]])),
  };
}

test("ascending writes share a batch, and later ones override earlier ones", async () => {
  const storage = await openStorage();
  const writer = new StorageWriter(storage, 0);
  for (const key of [1, 2, 3]) await writer.post([put(key, 10)], []);
  await writer.post([], []);
  await writer.post([put(3, 20), put(4, 20)], []);
  expect(await writer.read([Buffer.of(3)])).toEqual([Buffer.of(20)]);
  await writer.post([put(5, 30)], []);
  await writer.post([put(6, 40)], [{ start: Buffer.of(4), end: Buffer.of(9) }]);
  await writer.flush();
  expect(await contentsOf(storage)).toEqual({
    revision: 4,
    records: { 1: 10, 2: 10, 3: 20, 6: 40 },
  });
});

test("without drafts nothing is gathered, since a record would keep its whole block in memory", async () => {
  const storage = Object.assign(await openStorage(), { draft: undefined });
  await new StorageWriter(storage, 0).post([put(1, 10)], []);
  expect(await contentsOf(storage)).toEqual({ revision: 1, records: { 1: 10 } });
});

test("a writer that was overtaken writes nothing, though its next revision would fit", async () => {
  const storage = await openStorage();
  const [stale, rival] = [new StorageWriter(storage, 0), new StorageWriter(storage, 0)];
  await rival.post([put(1, 10)], []);
  await rival.flush();
  await Promise.allSettled([2, 3, 4].map((key) => stale.post([put(key, 20, 4 * MEBIBYTE)], [])));
  await expect(stale.flush()).rejects.toMatchObject({ code: "LOCKED" });
  await stale.settle();
  expect(await contentsOf(storage)).toEqual({ revision: 1, records: { 1: 10 } });
});
