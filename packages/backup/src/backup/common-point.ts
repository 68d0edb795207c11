import {
  isStillOpenError,
  type Prepared,
  type State,
  StillOpenError,
  throwIfAborted,
} from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import type { OpenSource } from "../sources/open-source.js";

const TRIES = 10;

/** Finds one instant in several sources: all hold their commits, all confirm, and all are let go. */
export async function commonPoint(
  sessions: readonly OpenSource[],
  signal: AbortSignal | undefined,
): Promise<State[]> {
  // Those that are slow to come to rest go first, so that the others are held for moments only.
  const isQuick = (session: OpenSource): number =>
    Number(session.coordinator?.exclusiveTurns ?? true);
  const order = sessions.toSorted(
    (a, b) => isQuick(a) - isQuick(b) || (a.timeline < b.timeline ? -1 : 1),
  );
  for (let tries = 1; tries <= TRIES; tries++) {
    throwIfAborted(signal);
    const prepared = new Map<OpenSource, Prepared>();
    try {
      for (const session of order) {
        if (!session.prepare)
          throw new StillOpenError(
            "UNSUPPORTED",
            "One of these sources cannot be captured with others.",
          );
        prepared.set(session, await session.prepare());
      }
      const confirmed = await Promise.all([...prepared.values()].map((each) => each.confirm()));
      if (!confirmed.includes(false))
        return sessions.map((session) => (prepared.get(session) as Prepared).state);
    } catch (error) {
      if (!isStillOpenError(error, "LOCKED") || tries === TRIES) throw error;
    } finally {
      await Promise.allSettled([...prepared.values()].map((each) => each.release()));
    }
    await wait(100 * tries * Math.random(), signal);
  }
  throw new StillOpenError(
    "CONFLICT",
    `The sources did not come to rest together in ${TRIES} tries.`,
    {
      hint: "Nothing was published. Try again.",
    },
  );
}
