import { renameSync } from "node:fs";
import {
  damaged,
  isStillOpenError,
  type Point,
  type Replacement,
  type SurvivingLogs,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { Aside, waitToRestore } from "@stillopen/source-kit";
import { copyAccess } from "@stillopen/source-kit/files";
import { Child } from "../child.js";
import { guarded } from "../failure.js";
import type { Layout } from "../layout.js";
import { Chronicle } from "../state/chronicle.js";
import { SpoolReader } from "../state/spool-reader.js";
import { installFile, setFilesAside } from "./install.js";
import { openPageWriter } from "./writer.js";

/** Locks a database against opening, and lets another be restored beside it and take its place. */
export async function openReplacement(layout: Layout): Promise<Replacement> {
  const path = layout.database;
  const coordinator = await waitToRestore(layout);
  let locker: Child | undefined;
  const close = async (): Promise<void> => {
    await locker?.stop();
    await coordinator.close();
  };
  try {
    // The last commits may be in a WAL, which only a connection can read.
    const reader = new Child(path);
    let unreadable = await reader
      .call("open", { path, how: "follow" })
      .then(() => reader.call("head"))
      .then(() => undefined, ifUnreadable)
      .finally(() => reader.stop());
    const child = new Child(path, "lock");
    locker = child;
    await child.call("open", { path, how: "lock" });
    unreadable ??= await child.call("identify").then(() => undefined, ifUnreadable);
    return {
      logs: logsOf(layout, unreadable),
      openWriter: (signal, options) => guarded(path, () => openPageWriter(layout, signal, options)),
      swap: () =>
        guarded(path, async () => {
          await child.call("checkAlone");
          const aside = new Aside(layout);
          await installFile(layout, coordinator, aside, (restored) => {
            copyAccess(path, restored);
            setFilesAside(layout, aside);
            renameSync(restored, path);
          });
          await close();
          return aside.folder;
        }),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A ruined database is the very one that is to be replaced. */
function ifUnreadable(error: unknown): string {
  if (isStillOpenError(error, "DAMAGED", "UNSUPPORTED")) return error.message;
  throw error;
}

function logsOf(layout: Layout, unreadable: string | undefined): SurvivingLogs {
  let chronicle: Chronicle | undefined;
  try {
    chronicle = Chronicle.read(layout, undefined);
  } catch (error) {
    ifUnreadable(error);
  }
  chronicle?.sync();
  const timeline = chronicle?.identity.timeline ?? randomId();
  const spool = new SpoolReader(layout, timeline);
  return {
    location: `sqlite:${layout.database}`,
    timeline,
    async *log(after: Point) {
      const end = chronicle?.point ?? after;
      if (after.position >= end.position && after.stamp !== end.stamp) throw spool.foreign(after);
      yield* spool.read(after, end.position);
      if (unreadable) throw damaged(`It may have had commits that were never seen. ${unreadable}`);
    },
    close: async () => {},
  };
}
