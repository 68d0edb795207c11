import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that goes when the test ends. Returns a function that makes paths in it. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "stillopen-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return (...parts) => join(folder, ...parts);
}

/** Closes a handle when the test ends, whatever state it is in. */
export function closing(handle) {
  onTestFinished(() => handle.close().catch(() => {}));
  return handle;
}

/** Removes a folder that a running process may be adding files to. */
export function removeBusy(folder) {
  for (;;) {
    try {
      return rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      if (error.code !== "ENOTEMPTY") throw error;
    }
  }
}
