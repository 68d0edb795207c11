import { damaged, isStillOpenError, StillOpenError } from "@stillopen/core";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";

/** Adds to a report of damage in the log the last position, up to `reached`, that restores without it. */
export function withLastGood(error: unknown, timeline: Timeline, reached: number): unknown {
  if (!isStillOpenError(error, "DAMAGED")) return error;
  // Surviving logs reach past the archive's ranges.
  return reword(
    error,
    reached > timeline.head ? reached : lastGoodOf(timeline.without(error.details.object), reached),
  );
}

/** The same, where that position is known. */
export function withLastGoodPosition(error: unknown, position: number): unknown {
  return isStillOpenError(error, "DAMAGED") ? reword(error, position) : error;
}

/** The same, for a history that contradicts itself from the position `first` on. */
export function withContradiction(
  error: StillOpenError,
  timeline: Timeline,
  first: number,
): unknown {
  const message = `${error.message} From position ${first}, the source's commits do not fit the records before them.`;
  const explained = damaged(message, { cause: error, details: error.details });
  return withLastGood(explained, timeline, first - 1);
}

/** The same, for damage in a backup's copy, which an earlier backup and the log may also get round. */
export function withEarlierBackup(
  error: unknown,
  timeline: Timeline,
  chain: readonly Manifest[],
  target: number,
): unknown {
  if (!isStillOpenError(error, "DAMAGED")) return error;
  const object = String(error.details.object);
  const bad =
    chain.find(({ id, borrows }) => [id, ...borrows].some((each) => object.includes(each))) ??
    (chain.at(-1) as Manifest);
  const earlier = timeline.backupsOf().findLast(({ end }) => end.position < bad.end.position);
  const furthest = earlier && Math.min(timeline.reachFrom(earlier.recoveryTime.position), target);
  const further =
    earlier && ` To go as far as ${furthest}, give --backup ${earlier.id} --position ${furthest}.`;
  return reword(error, lastGoodOf(timeline, bad.end.position - 1), further, earlier?.id);
}

function lastGoodOf(timeline: Timeline, limit: number): number | undefined {
  const range = timeline.presentRanges().findLast(({ from }) => from.position <= limit);
  return range && Math.min(range.to.position, limit);
}

function reword(
  error: StillOpenError,
  position: number | undefined,
  further = "",
  lastGoodBackup?: string,
): StillOpenError {
  const lastGood =
    position === undefined
      ? "There is no earlier good position."
      : `The last good position is ${position}.`;
  const hint =
    position === undefined
      ? "Put the object back from another copy of the repository, if there is one."
      : `Restore that with --position ${position}.${further}`;
  return new StillOpenError("DAMAGED", `${error.message} ${lastGood}`, {
    cause: error,
    hint,
    details: { ...error.details, lastGoodPosition: position, lastGoodBackup },
  });
}
