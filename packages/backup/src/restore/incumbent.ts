import { type Ancestry, isStillOpenError, type Source } from "@stillopen/core";
import { isUnclaimedCopy } from "../claim.js";
import type { History } from "../repository/history.js";
import { openSource } from "../sources/open-source.js";

/** What is at a target that is to be replaced. */
export interface Incumbent {
  readonly timeline: string;
  readonly ancestry: Ancestry;
  /** Its files were copied or moved since they last wrote to the repository. */
  readonly isCopy: boolean;
}

/** Undefined for one that is ruined or half swapped. Call it before the target is locked. */
export async function incumbentOf(
  source: Source,
  repositoryIds: readonly string[],
): Promise<Incumbent | undefined> {
  try {
    const session = await openSource(source, "watch");
    const { timeline, ancestry } = session;
    const isCopy = await isUnclaimedCopy(session, repositoryIds).finally(() => session.close());
    return { timeline, ancestry, isCopy };
  } catch (error) {
    if (isStillOpenError(error, "DAMAGED", "UNSUPPORTED", "RESTORE_INCOMPLETE")) return undefined;
    throw error;
  }
}

/** Whether it took the place of the repository's source, in a replacement that ended before its backup. */
export function awaitsFirstBackup(history: History, { timeline, ancestry }: Incumbent): boolean {
  const [fork] = ancestry.ancestors;
  return (
    fork?.inPlace === true &&
    history.find(fork.timeline) !== undefined &&
    !history.findBySource(timeline)
  );
}

/** Whether it comes from this repository's source, however long ago. */
export function isRelated(history: History, { timeline, ancestry }: Incumbent): boolean {
  const own = new Set([timeline, ...ancestry.ancestors.map((fork) => fork.timeline)]);
  return history.timelines.some(
    ({ id, standing }) =>
      own.has(id) ||
      own.has(standing.source) ||
      standing.ancestry.ancestors.some((fork) => own.has(fork.timeline)),
  );
}
