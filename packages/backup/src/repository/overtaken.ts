import { isStillOpenError, type StillOpenError } from "@stillopen/core";
import { type Manifest, manifestNameOf } from "./manifest.js";
import { doomedBackups, prunedMeanwhile } from "./pruning-marks.js";
import type { Access } from "./repository.js";

// An object that a prune took is neither damage nor a fault of the storage.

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
