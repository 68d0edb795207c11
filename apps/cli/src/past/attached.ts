import { type Repository, status } from "@stillopen/backup";
import type { Source } from "@stillopen/core";
import type { Context } from "../context.js";
import { type Failure, failureOf } from "../failure.js";

/** Answers that are the store's own, and that no other repository would change. */
const FINAL: readonly Failure["code"][] = [
  "ABORTED",
  "CONFLICT",
  "COMMIT_UNKNOWN",
  "LIMIT_EXCEEDED",
];

const opened = new WeakMap<Context, Promise<Repository>>();

/** The repository that a command's first argument names. It is opened once, since deriving its key is slow. */
export function repositoryAt(context: Context, location: string): Promise<Repository> {
  const repository = opened.get(context) ?? context.repository(location);
  opened.set(context, repository);
  return repository;
}

/**
 * Does the work with the repository that was named, or else with each attached one until it succeeds.
 * Undefined if there is none to try.
 */
export async function withRepositoryOf<T>(
  context: Context,
  source: Source,
  named: string | undefined,
  work: (repository: Repository) => Promise<T>,
): Promise<T | undefined> {
  let first: Failure | undefined;
  for (const location of named === undefined ? await attachedTo(source) : [named]) {
    try {
      return await work(await context.repository(location));
    } catch (error) {
      const failure = failureOf(error);
      if (named !== undefined || FINAL.includes(failure.code)) throw failure;
      first ??= failure.leaving(
        `The source's past was sought in the attached repository ${location}.`,
        { repository: location },
      );
    }
  }
  if (first) throw first;
  return undefined;
}

/** The one that is furthest along comes first. A database's backups attach nothing, so where they went counts too. */
async function attachedTo(source: Source): Promise<string[]> {
  const { repositories, copies } = await status(source);
  const attached = repositories
    .filter(({ position }) => position !== undefined)
    .sort((a, b) => a.backlog - b.backlog)
    .map(({ location }) => location);
  if (attached.length > 0 || !("kind" in source)) return attached;
  return [...new Set(copies.toReversed().flatMap(({ location }) => location ?? []))];
}
