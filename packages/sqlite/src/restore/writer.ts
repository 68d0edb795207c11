import { rmSync } from "node:fs";
import { open } from "node:fs/promises";
import type { Ancestry, State, TargetWriter } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { createFolder, fingerprintAt, OWNER_ONLY } from "../disk.js";
import { guarded } from "../failure.js";
import type { Layout } from "../layout.js";
import { writeState } from "../state/state-file.js";
import { Checker, unsound } from "./checker.js";
import { PageFile } from "./page-file.js";

/**
 * Writes pages to a file in the state folder. `finish` checks it, and leaves it there with its state.
 * The caller has the lease that keeps other restores out.
 */
export async function openPageWriter(layout: Layout, signal?: AbortSignal): Promise<TargetWriter> {
  const path = layout.restoredFile;
  rmSync(layout.restoring, { recursive: true, force: true });
  createFolder(layout.restoring);
  const pages = new PageFile(await open(path, "wx+", OWNER_ONLY), layout.database);
  let isKept = false;

  async function finish(state: State, ancestry: Ancestry): Promise<string> {
    await pages.trim();
    const checker = new Checker(path, signal);
    const [terms, problem] = await Promise.all([
      pages.readBack(state),
      checker.check(),
      pages.handle.sync(),
    ]).finally(() => checker.stop());
    await pages.handle.close();
    if (problem !== undefined) {
      isKept = true;
      const hint = `Restore an earlier point. Until the next restore, this one's file is at ${path}.`;
      throw unsound(state, problem, hint);
    }

    const timeline = randomId();
    const [file, folder] = [fingerprintAt(path), fingerprintAt(layout.folder)];
    // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
    const saved = { point: { ...state.point, stamp: timeline }, cursor: "", terms };
    writeState(layout.nextState, { identity: { timeline, ancestry, file, folder }, ...saved });
    isKept = true;
    return timeline;
  }

  return {
    write: (writes, clear) => pages.write(writes, clear),
    read: (keys) => pages.read(keys),
    finish: (state, ancestry) => guarded(layout.database, () => finish(state, ancestry)),
    close: () =>
      guarded(layout.database, async () => {
        await pages.handle.close();
        if (!isKept) rmSync(layout.restoring, { recursive: true, force: true });
      }),
  };
}
