import { linkSync, lstatSync, renameSync } from "node:fs";
import type { Coordinator, TargetWriter, WriterOptions } from "@stillopen/core";
import { Aside, existsAlready, waitToRestore } from "@stillopen/source-kit";
import { copyAccess, ifPresent, sizeAt } from "@stillopen/source-kit/files";
import { Child } from "../child.js";
import { codeOf } from "../error-codes.js";
import { guarded } from "../failure.js";
import { COMPANIONS, type Layout } from "../layout.js";
import { installFile, setFilesAside } from "./install.js";
import { openPageWriter } from "./writer.js";

/** It must not open the file: this process may have SQLite's locks on it. */
export function inspect({ database }: Layout): "absent" | "present" | "occupied" {
  const found = ifPresent(() => lstatSync(database));
  if (!found) return "absent";
  if (!found.isFile()) return "occupied";
  // An app or a deploy script that only opened or touched the path has left an empty file.
  return found.size === 0 && sizeAt(`${database}-wal`) === 0 ? "absent" : "present";
}

export async function openWriter(
  layout: Layout,
  signal?: AbortSignal,
  options?: WriterOptions,
): Promise<TargetWriter> {
  checkAbsent(layout);
  const coordinator = await waitToRestore(layout, signal);
  try {
    checkAbsent(layout);
    const writer = await openPageWriter(layout, signal, options);
    return {
      ...writer,
      async finish(state, ancestry) {
        const timeline = await writer.finish(state, ancestry);
        await guarded(layout.database, () => create(layout, coordinator));
        return timeline;
      },
      close: () => writer.close().finally(() => coordinator.close()),
    };
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

/** What a lost database left behind may hold its last commits, so it is kept. */
async function create(layout: Layout, coordinator: Coordinator): Promise<void> {
  const path = layout.database;
  const leftovers = [layout.state, ...COMPANIONS.map((each) => path + each)];
  const isLeft = leftovers.some((each) => ifPresent(() => lstatSync(each)));
  const aside = isLeft ? new Aside(layout) : undefined;
  checkAbsent(layout);
  // An app that has the empty file open would go on with that one, or is about to write to it.
  const locker = ifPresent(() => lstatSync(path)) && new Child(path);
  try {
    await locker?.call("open", { path, how: "lock" });
    await installFile(layout, coordinator, aside, (restored) => {
      checkAbsent(layout);
      if (!locker) return linkIntoPlace(layout, aside);
      copyAccess(path, restored);
      setFilesAside(layout, aside);
      renameSync(restored, path);
    });
  } finally {
    await locker?.stop();
  }
}

/** Unlike a rename, a link never replaces a database that an app has just created. */
function linkIntoPlace(layout: Layout, aside: Aside | undefined): void {
  if (ifPresent(() => lstatSync(layout.database))) throw existsAlready(layout);
  setFilesAside(layout, aside);
  try {
    linkSync(layout.restoredFile, layout.database);
  } catch (error) {
    throw codeOf(error) === "EEXIST" ? existsAlready(layout) : error;
  }
}

function checkAbsent(layout: Layout): void {
  if (inspect(layout) !== "absent") throw existsAlready(layout);
}
