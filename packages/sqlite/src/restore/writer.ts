import { closeSync, constants, renameSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import type { Ancestry, State, TargetWriter, WriterOptions } from "@stillopen/core";
import { throwIfAborted } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { createFile, createFolder, fingerprintAt } from "@stillopen/source-kit/files";
import { guarded } from "../failure.js";
import type { Layout } from "../layout.js";
import { stateFrom, writeState } from "../state/state-file.js";
import { Checker, unsound } from "./checker.js";
import { PageFile } from "./page-file.js";

/**
 * Writes pages to a file in the state folder. `finish` checks it, and leaves it there with its state.
 * The caller has the lease that keeps other restores out.
 */
export async function openPageWriter(
  layout: Layout,
  signal?: AbortSignal,
  { unchecked }: WriterOptions = {},
): Promise<TargetWriter> {
  throwIfAborted(signal);
  const path = layout.restoredFile;
  for (const left of [layout.restoring, layout.unsoundFile])
    rmSync(left, { recursive: true, force: true });
  createFolder(layout.restoring);
  closeSync(createFile(path));
  // It starts while the pages come. If it fails, `check` says so.
  const checker = new Checker(path, signal);
  checker.opened.catch(() => {});
  const handle = await open(path, constants.O_RDWR | constants.O_NOFOLLOW).catch(async (error) => {
    await checker.stop();
    throw error;
  });
  const pages = new PageFile(handle, layout.database, layout.restoring);
  const warnings: string[] = [];
  let isKept = false;

  async function finish(state: State, ancestry: Ancestry): Promise<string> {
    await pages.trim();
    const [terms, { broken, doubt }] = await Promise.all([
      pages.readBack(state),
      checker.check(),
      pages.sync(),
    ]).finally(() => checker.stop());
    await pages.handle.close();
    if (broken !== undefined && !unchecked) {
      renameSync(path, layout.unsoundFile);
      const hint = `Restore an earlier point, or install this one all the same with unchecked (--unchecked). Until the next restore, its file is at ${layout.unsoundFile}.`;
      throw unsound(state, broken, hint);
    }
    if (broken !== undefined)
      warnings.push(`${unsound(state, broken, "").message} It was installed all the same.`);
    else if (doubt !== undefined) {
      warnings.push(
        `The pages are the commit's and their structure is sound, but this SQLite reports ${JSON.stringify(doubt)}. The app's own functions, collations or version can cause that: run integrity_check in the app.`,
      );
    }

    const timeline = randomId();
    const [file, folder] = [fingerprintAt(path), fingerprintAt(layout.folder)];
    // The point may lie within a batch of the old timeline, so it gets a stamp of its own.
    const saved = { point: { ...state.point, stamp: timeline }, cursor: "", terms };
    writeState(
      layout.nextState,
      stateFrom({ identity: { timeline, ancestry, file, folder }, ...saved }),
    );
    isKept = true;
    return timeline;
  }

  return {
    load: (block) => pages.load(block).then(() => pages.syncAhead()),
    editor: pages,
    finish: (state, ancestry) => guarded(layout.database, () => finish(state, ancestry)),
    warnings: () => warnings,
    close: () =>
      guarded(layout.database, async () => {
        await checker.stop();
        await pages.handle.close();
        if (!isKept) rmSync(layout.restoring, { recursive: true, force: true });
      }),
  };
}
