import { local } from "@stillopen/driver-local";
import { expect, test } from "vitest";
import { closing, scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { CopyReader } from "../dist/backup/copy-reader.js";

test("pages that a backup never sees go back to storage, and the others are left to it", async () => {
  const storage = closing(await local(scratch()()).openStorage());
  const writes = [1, 2].map((key) => ({ key: Buffer.of(key), value: Buffer.alloc(2 ** 20, key) }));
  await storage.apply({ revision: 0, watermark: 1, note: Buffer.alloc(0), clear: [], writes });
  const released = [];
  const reader = new CopyReader({
    snapshot: (options) => storage.snapshot(options),
    scanForCopy: async (request) => ({
      ...(await storage.scanForCopy(request)),
      release: () => released.push([...request.start]),
    }),
  });
  const first = await reader.read({ start: Buffer.of(1), end: Buffer.of(3) });
  const empty = await reader.read({ start: Buffer.of(5), end: Buffer.of(6) });
  expect([first.records.length, first.more, empty.records]).toEqual([1, true, []]);
  // The one that was read ahead, and the empty one.
  expect(released).toEqual([[1, 0], [5]]);
});
