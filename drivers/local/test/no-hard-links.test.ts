import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../tools/end-to-end/harness/scratch.js";
import { local } from "../dist/index.js";

test("a file system without hard links is named as the cause, and nothing is left", async () => {
  const at = scratch();
  // No folder can be linked, so this gets the very error that FAT gives for a file.
  const { link } = fs;
  const spy = vi.spyOn(fs, "link").mockImplementation((_, path) => link(at(), path));
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  await expect(local(at()).objects.create("a", Buffer.of(1), {})).rejects.toMatchObject({
    code: "UNSUPPORTED",
    message: expect.stringContaining("no hard links"),
  });
  expect(await fs.readdir(at())).toEqual([]);
});
