import { crc32 } from "node:zlib";
import { blockOf, entriesIn } from "@stillopen/core";
import fc from "fast-check";
import { open } from "lmdb";
import { expect, test } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

const ALL = { start: Buffer.of(0), end: Buffer.of(255) };
const summary = (key, value) =>
  `${key.readUInt32BE()} ${key.length} ${value.length} ${crc32(value)}`;

/** Long keys make deep trees of few records. The values lie around the sizes at which a page overflows. */
const stretch = fc.record({
  count: fc.constantFrom(1, 2, 5, 17, 130),
  keyBytes: fc.constantFrom(4, 11, 900, 1919, 1920),
  valueBytes: fc.oneof(
    fc.constantFrom(0, 1, 1000, 8159, 8160, 8161, 40_000),
    fc.integer({ min: 4040, max: 4066 }),
    fc.integer({ min: 2140, max: 2150 }),
  ),
  /** After it, LMDB itself deletes every so many records. */
  thinning: fc.constantFrom(0, 0, 0, 2, 7),
});

/** What LMDB finds in the file, with no code of ours. */
async function readByLmdb(path) {
  const root = open({ path, noSubdir: false, overlappingSync: false });
  const table = root.openDB({ name: "records", keyEncoding: "binary", encoding: "binary" });
  const keys = [...table.getKeys({ start: ALL.start })].map((key) => Buffer.from(key));
  const records = keys.map((key) => summary(key, table.get(key).subarray(8)));
  const { entryCount, treeBranchPageCount, treeLeafPageCount, overflowPages } = table.getStats();
  await root.close();
  return { records, entryCount, pages: [treeBranchPageCount, treeLeafPageCount, overflowPages] };
}

test("pages that a restore fills are what LMDB would read, change and free", async () => {
  const pathOf = scratch();
  let runs = 0;
  const property = fc.asyncProperty(
    fc.array(stretch, { minLength: 1, maxLength: 14, size: "max" }),
    async (stretches) => {
      const driver = local(pathOf(`store-${runs++}`));
      let storage = await driver.openStorage();
      let [revision, number, model] = [0, 0, []];
      const apply = async (writes, rest) => {
        const batch = {
          revision: revision++,
          watermark: revision,
          note: Buffer.alloc(revision * 700),
        };
        const isApplied = await storage.applyBlock({
          ...batch,
          clear: [],
          block: blockOf(writes),
          ...rest,
        });
        expect(isApplied).toBe(true);
        const snapshot = await storage.snapshot();
        expect([snapshot.revision, snapshot.note.length]).toEqual([revision, batch.note.length]);
        snapshot.release();
      };
      for (const { count, keyBytes, valueBytes, thinning } of stretches) {
        const writes = Array.from({ length: count }, () => {
          const key = Buffer.alloc(keyBytes, 7);
          key.writeUInt32BE(++number);
          return { key, value: Buffer.alloc(valueBytes, `value ${number}`) };
        });
        await apply(writes, { provisional: true });
        model.push(...writes);
        if (thinning === 0) continue;
        const gone = model.filter((_, index) => index % thinning === 0);
        await apply(
          gone.map(({ key }) => ({ key, value: undefined })),
          { provisional: true },
        );
        model = model.filter((record) => !gone.includes(record));
      }
      await apply([]);

      const wanted = model.map(({ key, value }) => summary(key, value));
      const { bytes } = await storage.readBlock({
        ...ALL,
        maxRecords: 1e6,
        maxBytes: 1e9,
        thorough: true,
      });
      expect(entriesIn(bytes).map(({ key, value }) => summary(key, value))).toEqual(wanted);
      await storage.close();
      const folder = pathOf(`store-${runs - 1}/data`);
      expect(await readByLmdb(folder)).toMatchObject({
        records: wanted,
        entryCount: wanted.length,
      });

      // LMDB counts each page down as it frees it, so only right counts come to nothing.
      storage = await driver.openStorage();
      await apply([], { clear: [ALL] });
      await storage.close();
      expect(await readByLmdb(folder)).toEqual({ records: [], entryCount: 0, pages: [0, 0, 0] });
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: process.env.STILLOPEN_LONG ? 300 : 15 });
});
