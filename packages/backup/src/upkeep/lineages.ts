import { StillOpenError } from "@stillopen/core";
import type { History } from "../repository/history.js";
import type { Timeline } from "../repository/timeline.js";

/**
 * A timeline, after the ancestors that it continues from their very last commit. The rules keep each
 * lineage on its own, so that nothing which takes a repository over can push another's backups out.
 */
export type Lineage = readonly Timeline[];

/** Of all timelines but those that a person has named for removal. */
export function lineagesOf(history: History, removed: readonly string[]): Lineage[] {
  const staying = history.timelines.filter(({ id }) => !removed.includes(id));
  const all = staying.map((timeline) => [
    ...continuedBy(history, timeline).filter((each) => staying.includes(each)),
    timeline,
  ]);
  const continued = new Set(all.flatMap((lineage) => lineage.slice(0, -1)));
  return all.filter((lineage) => !continued.has(lineage.at(-1) as Timeline));
}

/** Oldest first. */
function continuedBy(history: History, timeline: Timeline): Timeline[] {
  const { ancestry, epoch } = timeline.standing;
  if (timeline.backupsOf().length === 0 || ancestry.ancestors[0]?.partial) return [];
  return history
    .lineOf(timeline)
    .flatMap(({ timeline: each, shared }) =>
      each.standing.epoch < epoch && shared >= each.head ? [each] : [],
    )
    .reverse();
}

/** Throws unless each source is left with one current timeline. */
export function checkTimelinesSettled(history: History, removed: readonly string[]): void {
  for (const member of history.members) {
    const ids = history.currentOf(member).map(({ id }) => id);
    if (ids.length === 0) {
      throw new StillOpenError(
        "DAMAGED",
        "The manifests leave a source with no current timeline.",
        {
          hint: "Nothing was deleted. Run verify, or back up the source with takeOver (--take-over).",
        },
      );
    }
    const staying = ids.filter((id) => !removed.includes(id));
    if (staying.length > 1) {
      throw new StillOpenError(
        "AMBIGUOUS_TIMELINE",
        `Timelines ${staying.join(" and ")} are both current.`,
        {
          hint: "Nothing was deleted. Back up the right source with takeOver (--take-over), and prune again.",
          details: { timelines: staying },
        },
      );
    }
    if (staying.length === 0) {
      throw new StillOpenError(
        "INVALID_ARGUMENT",
        `Timeline ${ids.join(" and ")} is the current one.`,
        {
          hint: "Nothing was deleted. Back up the right source with takeOver (--take-over) first.",
        },
      );
    }
  }
}
