import { constants, fchmodSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Coordinator, throwIfAborted } from "@stillopen/core";
import { giveTo } from "@stillopen/driver-local/internal";
import { wait } from "@stillopen/objects";
import { syncPath, withFile } from "../disk.js";
import { fingerprintAt } from "../fingerprint.js";
import type { Layout } from "../layout.js";
import { Chronicle } from "../state/chronicle.js";
import { openCoordinator, RESTORE_LEASE } from "../state/sharing.js";
import type { Aside } from "./set-aside.js";

const TURN_MS = 60_000;

/** Restores of one path take turns. The lease goes with the coordinator. */
export async function waitToRestore(layout: Layout, signal?: AbortSignal): Promise<Coordinator> {
  const coordinator = await openCoordinator(layout);
  try {
    while (!(await coordinator.acquire(RESTORE_LEASE, ""))) {
      await wait(100, signal);
      throwIfAborted(signal);
    }
    return coordinator;
  } catch (error) {
    await coordinator.close();
    throw error;
  }
}

/** The app has to be able to open the new file as it did the old. */
export function copyAccess(from: string, to: string): void {
  const { mode, uid, gid } = statSync(from);
  withFile(to, constants.O_RDONLY | constants.O_NOFOLLOW, (fd) => {
    // Anyone but root can give a file only to a group of their own.
    if (process.getuid?.() === 0) giveTo(fd, { uid, gid });
    else if (process.getgroups?.().includes(gid)) giveTo(fd, { uid: -1, gid });
    fchmodSync(fd, mode);
  });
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
