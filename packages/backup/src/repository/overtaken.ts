import { isStillOpenError, StillOpenError } from "@stillopen/core";
import { type Manifest, manifestNameOf } from "./manifest.js";
import { doomedBackups } from "./removals.js";
import type { Access } from "./repository.js";

// An object that a prune took is neither damage nor a fault of the storage.

export function prunedMeanwhile(what: string): StillOpenError {
  return new StillOpenError("RETIRED", `A prune has removed ${what} meanwhile.`, {
    hint: "Run it again.",
    details: { pruned: true },
  });
}

/** Whether work failed because a prune overtook it, and not because a source has retired its log. */
export function wasPruned(error: unknown): boolean {
  return isStillOpenError(error, "RETIRED") && error.details.pruned === true;
}

/** Rethrows, for work that reads a published backup. `explain` may add to any other error. */
export function ifPruned(
  { vault }: Access,
  backup: Manifest,
  explain = (error: unknown): unknown => error,
): (error: unknown) => Promise<never> {
  return async (error) => {
    const pruned =
      isStillOpenError(error, "DAMAGED") &&
      (await vault.objects.sizeOf(manifestNameOf(backup))) === undefined;
    throw pruned ? prunedMeanwhile(`backup ${backup.id}`) : explain(error);
  };
}

/** Rethrows, for work that writes a new backup. */
export function ifAbandoned({ vault }: Access, id: string): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!isStillOpenError(error, "DAMAGED", "STORAGE_FAILED")) throw error;
    const doomed = await doomedBackups(vault).catch(() => undefined);
    throw doomed?.has(id) ? takenForDead() : error;
  };
}

export function takenForDead(): StillOpenError {
  return prunedMeanwhile("this backup, having taken it for a dead one,");
}
