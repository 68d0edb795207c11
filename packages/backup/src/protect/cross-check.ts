import { isStillOpenError } from "@stillopen/core";
import { rivalsWarning } from "../backup/admission.js";
import type { Repository } from "../repository/repository.js";
import type { OpenSource } from "../sources/open-source.js";
import { BaseWatch } from "./base-watch.js";
import { lookFor } from "./footing.js";
import { loadProblem, unprotectedLoads } from "./loads.js";

/** What a repository lacks, held against what the source knows that it should have. */
export async function problemsIn(
  repository: Repository,
  session: OpenSource,
  name: string,
): Promise<string[]> {
  try {
    const footing = await lookFor(session, repository, name)(undefined);
    if (!footing) return ["It has no backup that the source's log joins."];
    const { loss, rivals, timeline } = footing;
    const losses = [loss, await new BaseWatch().lossOf(footing)];
    return [
      ...losses.flatMap((each) => each?.message ?? []),
      ...(rivals.length > 0 ? [rivalsWarning(rivals)] : []),
      ...unprotectedLoads(timeline, (await session.dataSets?.()) ?? []).map(loadProblem),
    ];
  } catch (error) {
    if (isStillOpenError(error)) return [error.message];
    throw error;
  }
}
