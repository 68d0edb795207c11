import { entriesIn } from "@stillopen/core";
import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { CopyReader } from "../modules/backup/copy-reader.js";

test("every block goes back to storage, once the backup is done with it", async () => {
  const storage = closing(await local(scratch()()).openStorage());
  const writes = [1, 2].map((key) => ({ key: Buffer.of(key), value: Buffer.alloc(2 ** 20, key) }));
  await storage.apply({ revision: 0, watermark: 1, note: Buffer.alloc(0), clear: [], writes });
  const released = [];
  const reader = new CopyReader({
    snapshot: (options) => storage.snapshot(options),
    readBlock: async (request) => ({
      ...(await storage.readBlock(request)),
      release: () => released.push([...request.start]),
    }),
  });
  for await (const { bytes } of reader.blocks({ start: Buffer.of(1), end: Buffer.of(3) })) {
    expect([entriesIn(bytes).length, released]).toEqual([1, []]);
    break;
  }
  // The one that was read ahead.
  expect(released.splice(0)).toEqual([[1, 0]]);
  const counts = [];
  for (const [start, end] of [
    [1, 3],
    [5, 6],
  ]) {
    for await (const { bytes } of reader.blocks({ start: Buffer.of(start), end: Buffer.of(end) }))
      counts.push(entriesIn(bytes).length);
  }
  expect(counts).toEqual([1, 1, 0]);
  expect(released).toEqual([[1], [1, 0], [5]]);
});
