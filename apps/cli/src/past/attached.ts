import { type Repository, status } from "@stillopen/backup";
import type { Store } from "@stillopen/store";
import type { Context } from "../context.js";
import { type Failure, failureOf } from "../failure.js";

/** Answers that are the store's own, and that no other repository would change. */
const FINAL: readonly Failure["code"][] = [
  "ABORTED",
  "CONFLICT",
  "COMMIT_UNKNOWN",
  "LIMIT_EXCEEDED",
];

/**
 * Does the work with the repository that was named, or else with each attached one until it succeeds.
 * Undefined if there is none to try.
 */
export async function withRepositoryOf<T>(
  context: Context,
  store: Store,
  named: string | undefined,
  work: (repository: Repository) => Promise<T>,
): Promise<T | undefined> {
  let first: Failure | undefined;
  for (const location of named === undefined ? await attachedTo(store) : [named]) {
    try {
      return await work(await context.repository(location));
    } catch (error) {
      const failure = failureOf(error);
      if (named !== undefined || FINAL.includes(failure.code)) throw failure;
      first ??= failure.leaving(
        `The store's past was sought in the attached repository ${location}.`,
        { repository: location },
      );
    }
  }
  if (first) throw first;
  return undefined;
}

/** The one that is furthest along comes first. */
async function attachedTo(store: Store): Promise<string[]> {
  return (await status(store)).repositories
    .filter(({ position }) => position !== undefined)
    .sort((a, b) => a.backlog - b.backlog)
    .map(({ location }) => location);
}
