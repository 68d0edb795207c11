import { isStillOpenError } from "@stillopen/core";
import { type Manifest, manifestNameOf } from "../repository/manifest.js";
import { doomedBackups, prunedMeanwhile } from "../repository/pruning-marks.js";
import type { Access } from "../repository/repository.js";

// An object that a prune took is neither damage nor a fault of the storage. These rethrow.

/** For work that reads a published backup. */
export function ifPruned({ vault }: Access, backup: Manifest): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!isStillOpenError(error, "DAMAGED")) throw error;
    const size = await vault.objects.sizeOf(manifestNameOf(backup));
    throw size === undefined ? prunedMeanwhile(`backup ${backup.id}`) : error;
  };
}

/** For work that writes a new backup. */
export function ifAbandoned({ vault }: Access, id: string): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!isStillOpenError(error, "DAMAGED", "STORAGE_FAILED")) throw error;
    const doomed = await doomedBackups(vault).catch(() => undefined);
    throw doomed?.has(id) ? prunedMeanwhile("this backup, having taken it for a dead one,") : error;
  };
}
