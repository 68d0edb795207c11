import { linkSync, lstatSync } from "node:fs";
import { type Coordinator, StillOpenError, type TargetWriter } from "@stillopen/core";
import { ifPresent } from "../disk.js";
import { codeOf, guarded } from "../failure.js";
import { COMPANIONS, type Layout } from "../layout.js";
import { install, waitToRestore } from "./install.js";
import { Aside } from "./set-aside.js";
import { openPageWriter } from "./writer.js";

/** It must not open the file: this process may have SQLite's locks on it. */
export function inspect({ database }: Layout): "absent" | "present" | "occupied" {
  const found = ifPresent(() => lstatSync(database));
  if (!found) return "absent";
  return found.isFile() ? "present" : "occupied";
}

export async function openWriter(layout: Layout, signal?: AbortSignal): Promise<TargetWriter> {
  checkAbsent(layout);
  const coordinator = await waitToRestore(layout, signal);
  try {
    checkAbsent(layout);
    const writer = await openPageWriter(layout, signal);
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
function create(layout: Layout, coordinator: Coordinator): Promise<void> {
  const leftovers = [layout.state, ...COMPANIONS.map((each) => layout.database + each)];
  const isLeft = leftovers.some((path) => ifPresent(() => lstatSync(path)));
  const aside = isLeft ? new Aside(layout) : undefined;
  return install(layout, coordinator, aside, (restored) => {
    checkAbsent(layout);
    aside?.takeFiles();
    try {
      // Unlike a rename, a link never replaces a database that an app has just created.
      linkSync(restored, layout.database);
    } catch (error) {
      if (codeOf(error) === "EEXIST") checkAbsent(layout);
      throw error;
    }
  });
}

function checkAbsent(layout: Layout): void {
  if (inspect(layout) === "absent") return;
  throw new StillOpenError("NOT_EMPTY", `${layout.database} exists already.`, {
    hint: "Restore to a new path, or use replace (--replace). Nothing was changed.",
  });
}
