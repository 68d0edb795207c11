import { local } from "@stillopen/driver-local";
import { describe, expect, test } from "vitest";
import { closing, scratch } from "../../system-tests/harness/scratch.js";
import { StorageWriter } from "../dist/backup/storage-writer.js";

const MEBIBYTE = 2 ** 20;
const ALL = { start: Buffer.of(0), end: Buffer.of(255) };
const put = (key, fill, bytes = 1) => ({ key: Buffer.of(key), value: Buffer.alloc(bytes, fill) });

async function contentsOf(storage) {
  const snapshot = await storage.snapshot();
  const { records } = await snapshot.scan({ ...ALL, maxRecords: 255, maxBytes: 64 * MEBIBYTE });
  snapshot.release();
  return {
    revision: snapshot.revision,
    records: records.map(({ key, value }) => [key[0], value[0]]),
  };
}

describe.each([
  ["has drafts", {}],
  ["has none", { draft: undefined }],
])("with storage that %s", (_, changes) => {
  const openStorage = async () => Object.assign(await local(scratch()()).openStorage(), changes);

  test("ascending writes share a batch, and later ones override earlier ones", async () => {
    const storage = closing(await openStorage());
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
      records: [
        [1, 10],
        [2, 10],
        [3, 20],
        [6, 40],
      ],
    });
  });

  test("a writer that was overtaken writes nothing, though its next revision would fit", async () => {
    const storage = closing(await openStorage());
    const [stale, rival] = [new StorageWriter(storage, 0), new StorageWriter(storage, 0)];
    await rival.post([put(1, 10)], []);
    await rival.flush();
    const posts = [2, 3, 4].map((key) => stale.post([put(key, 20, 4 * MEBIBYTE)], []));
    await Promise.allSettled(posts);
    await expect(stale.flush()).rejects.toMatchObject({ code: "LOCKED" });
    await stale.settle();
    expect(await contentsOf(storage)).toEqual({ revision: 1, records: [[1, 10]] });
  });
});
