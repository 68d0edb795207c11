import { blockOf } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { StorageWriter } from "../modules/backup/storage-writer.js";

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

test.each(["applyBlock", "apply"])("ascending blocks share a batch, by %s", async (method) => {
  const storage = await openStorage();
  if (method === "apply") storage.applyBlock = undefined;
  const writer = new StorageWriter(storage, 0);
  for (const key of [4, 5, 6]) await writer.load(blockOf([put(key, 10)]));
  await writer.load(blockOf([]));
  const block = blockOf([put(1, 20), put(2, 20)]);
  await writer.load(block);
  block.fill(0);
  expect(await writer.read([Buffer.of(2)])).toEqual([Buffer.of(20)]);
  const clear = [{ start: Buffer.of(5), end: Buffer.of(9) }];
  await writer.apply({ watermark: 0, note: Buffer.alloc(0), clear, writes: [put(6, 40)] });
  expect(await contentsOf(storage)).toEqual({
    revision: 3,
    records: { 1: 20, 2: 20, 4: 10, 6: 40 },
  });
});

test("a writer that was overtaken writes nothing, though its next revision would fit", async () => {
  const storage = await openStorage();
  const [stale, rival] = [new StorageWriter(storage, 0), new StorageWriter(storage, 0)];
  await rival.load(blockOf([put(1, 10)]));
  await rival.read([]);
  for (const key of [2, 3, 4])
    await stale.load(blockOf([put(key, 20, 16 * MEBIBYTE)])).catch(() => {});
  await expect(stale.harden()).rejects.toMatchObject({ code: "LOCKED" });
  await stale.settle();
  expect(await contentsOf(storage)).toEqual({ revision: 1, records: { 1: 10 } });
});
