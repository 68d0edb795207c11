import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Coordinator, throwIfAborted } from "@stillopen/core";
import { wait } from "@stillopen/objects";
import { fingerprintAt, syncPath } from "../disk.js";
import type { Layout } from "../layout.js";
import { Chronicle } from "../state/chronicle.js";
import { openCoordinator } from "../state/sharing.js";
import type { Aside } from "./set-aside.js";

const TURN_MS = 60_000;

/** Restores of one path take turns. The lease goes with the coordinator. */
export async function waitToRestore(layout: Layout, signal?: AbortSignal): Promise<Coordinator> {
  const coordinator = await openCoordinator(layout);
  try {
    while (!(await coordinator.acquire("restore", ""))) {
      await wait(100, signal);
      throwIfAborted(signal);
    }
    return coordinator;
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

/** `place` is the one step after which the restore has happened. */
export async function install(
  layout: Layout,
  coordinator: Coordinator,
  aside: Aside | undefined,
  place: (restored: string) => void,
): Promise<void> {
  const restored = layout.restoredFile;
  const file = fingerprintAt(restored);
  const turn = await coordinator.takeTurn(TURN_MS);
  try {
    place(restored);
    syncPath(dirname(layout.database));
    Chronicle.adoptRestored(layout, file);
    aside?.takeSpools();
  } finally {
    turn.end();
    rmSync(layout.restoring, { recursive: true, force: true });
  }
}
