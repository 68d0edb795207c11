import { isStillOpenError, StillOpenError } from "@stillopen/core";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";

/** Adds to a report of damage the last position that can be restored without what lies past `reached`. */
export function withLastGood(error: unknown, timeline: Timeline, reached: number): unknown {
  if (!isStillOpenError(error, "DAMAGED")) return error;
  const range = timeline.presentRanges().findLast(({ from }) => from.position <= reached);
  // Surviving logs reach past the archive's ranges.
  const position =
    reached > timeline.head ? reached : range && Math.min(range.to.position, reached);
  return reword(
    error,
    position,
    position === undefined ? undefined : `Restore that with --position ${position}.`,
  );
}

/** The same, for damage in a backup's copy: an earlier backup and the log may get round it. */
export function withEarlierBackup(
  error: unknown,
  timeline: Timeline,
  backup: Manifest,
  target: number,
): unknown {
  if (!isStillOpenError(error, "DAMAGED")) return error;
  const earlier = timeline.backups[timeline.backups.indexOf(backup) - 1];
  if (!earlier) return reword(error, undefined, undefined);
  const { reached } = timeline.cover(earlier.recoveryTime.position, target);
  const position = Math.min(reached, target);
  return reword(
    error,
    position,
    `Restore that from an earlier backup, with --backup ${earlier.id} --position ${position}.`,
  );
}

function reword(
  error: StillOpenError,
  position: number | undefined,
  hint: string | undefined,
): StillOpenError {
  const lastGood =
    position === undefined
      ? "There is no earlier good position."
      : `The last good position is ${position}.`;
  return new StillOpenError("DAMAGED", `${error.message} ${lastGood}`, {
    cause: error,
    hint: hint ?? "Put the object back from another copy of the repository, if there is one.",
    details: { ...error.details, lastGoodPosition: position },
  });
}
