import { dirname } from "node:path";
import { type Coordinator, StillOpenError, throwIfAborted } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import { removeTree, syncFolderSync } from "../files/index.js";
import type { StateLayout } from "./layout.js";
import { openCoordinator } from "./sharing.js";

export const RESTORE_LEASE = "restore";
const TURN_MS = 60_000;

/** Restores of one path take turns. The lease goes with the coordinator. */
export async function waitToRestore(
  layout: StateLayout,
  signal?: AbortSignal,
): Promise<Coordinator> {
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

/** Does short work on a state folder, while no other process does any. */
export async function inTurn<T>(coordinator: Coordinator, work: () => T | Promise<T>): Promise<T> {
  const turn = await coordinator.takeTurn(TURN_MS);
  try {
    return await work();
  } finally {
    turn.end();
  }
}

export interface InstallSteps {
  /** Puts what was restored at the source's path. It is the one step after which the restore has happened. */
  place(restored: string): void;
  /** Brings the state folder into line. After a kill, whoever comes next has to be able to do without it. */
  adopt(): void | Promise<void>;
}

/** Ends a restore that was built in `layout.restoring`. */
export function install(
  layout: StateLayout,
  coordinator: Coordinator,
  steps: InstallSteps,
): Promise<void> {
  return inTurn(coordinator, async () => {
    steps.place(layout.restoredFile);
    syncFolderSync(dirname(layout.database));
    await steps.adopt();
  }).finally(() => removeTree(layout.restoring));
}

export function existsAlready({ database }: StateLayout): StillOpenError {
  return new StillOpenError("NOT_EMPTY", `${database} exists already.`, {
    hint: "Restore to a new path, or use replace (--replace). Nothing was changed.",
  });
}
