import { type Continuation, isStillOpenError, type Source } from "@stillopen/core";
import type { History } from "../repository/history.js";
import type { Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { forkFrom } from "../restore/result.js";
import { type OpenSource, openSource } from "./open-source.js";

/** Lets a source that has lost its state find its own history in the repository. Admission still judges the result. */
export async function recall(
  source: Source,
  placeOf: (session: OpenSource) => Repository,
  signal: AbortSignal | undefined,
): Promise<void> {
  try {
    await source.recall?.(async () => {
      const session = await openSource(source, "watch");
      await session.close();
      const access = await placeOf(session).find(signal);
      const history = await access?.history({ from: Number.POSITIVE_INFINITY });
      return history?.current.map((timeline) => continuationOf(history, timeline)) ?? [];
    });
  } catch (error) {
    // The caller meets these again, and knows whether to wait or to fail.
    if (!isStillOpenError(error, "UNAVAILABLE", "FOREIGN_HISTORY")) throw error;
  }
}

function continuationOf(history: History, { id, standing, head, end }: Timeline): Continuation {
  const { kind, source, member, ancestry } = standing;
  // Each new container adds an ancestor, so those that a prune has removed are dropped.
  const oldest = ancestry.ancestors.findLastIndex(({ timeline }) => history.find(timeline));
  const kept = { ancestors: ancestry.ancestors.slice(0, oldest + 1), seen: {} };
  return {
    of: { kind, timeline: source, ancestry },
    ancestry: forkFrom(id, kept, head, history.headsOf(member)),
    position: head,
    time: end.time,
  };
}
