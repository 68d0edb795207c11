import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { syncFolderSync } from "@stillopen/driver-local/internal";
import { expect, onTestFinished, test, vi } from "vitest";

function failingWith(code) {
  const sync = vi.spyOn(fs, "fsyncSync").mockImplementation(() => {
    throw Object.assign(new Error(code), { code });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    sync.mockRestore();
    syncBuiltinESMExports();
  });
  return sync;
}

test.each(["EINVAL", "ENOTSUP"])(
  "a mount that answers a folder's sync with %s has no such call",
  (code) => {
    const sync = failingWith(code);
    syncFolderSync(tmpdir());
    expect(sync).toHaveBeenCalledOnce();
  },
);

test.each(["EIO", "EPERM"])("any other failure, such as %s, is one", (code) => {
  failingWith(code);
  expect(() => syncFolderSync(tmpdir())).toThrow(code);
});
