import {
  type Driver,
  isStillOpenError,
  type Source,
  type SourcePattern,
  throwIfAborted,
} from "@stillopen/core";
import { sourceOf } from "../locations.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import {
  type GivenAlone,
  type GivenSource,
  isSeveral,
  type NamedSource,
  placeForGiven,
  sortOut,
  wantedFor,
} from "../sources/given.js";
import { Fleet } from "./fleet.js";
import type { Guard } from "./guard.js";
import { checkProtectOptions, type ProtectOptions } from "./options.js";
import { restoreAbsent } from "./restore-absent.js";
import { checkUsable, startGuard } from "./start-guard.js";

/** How long a repository that does not answer may keep a fleet's sources from being followed. */
const CHECK_WITHIN_MS = 5000;

/**
 * Takes the first backup, ships the log, and keeps the repository up, until the guard is closed.
 * Every process of an app may call it: one does the work, and another takes over when it dies.
 */
export function protect(
  source: Source | Driver,
  repository: Repository,
  options?: ProtectOptions,
): Promise<Guard>;
/** The same for several sources, and for all that patterns match now and later. */
export function protect(
  sources: readonly GivenSource[] | SourcePattern | NamedSource,
  repository: Repository,
  options?: ProtectOptions,
): Promise<Fleet>;
export async function protect(
  given: GivenSource | readonly GivenSource[],
  whole: Repository,
  options: ProtectOptions = {},
): Promise<Guard | Fleet> {
  checkProtectOptions(options);
  checkRepository(whole);
  const { singles, patterns } = sortOut(given);
  const repository = placeForGiven(whole, options, singles.length === 1 && patterns.length === 0);
  const single = singles[0] as GivenAlone;
  const alone = isSeveral(given) ? undefined : sourceOf(single.source, options);
  if (options.restoreIfAbsent && !options.hasRestored)
    await restoreAbsent(given, async () => whole, options);
  if (alone)
    return startGuard(
      alone,
      repository,
      (session) => wantedFor(single, session, undefined, options),
      options,
    );

  const { signal } = options;
  const timeUp = AbortSignal.timeout(CHECK_WITHIN_MS);
  const patience = AbortSignal.any([timeUp, ...(signal ? [signal] : [])]);
  await checkUsable(repository, { ...options, signal: patience }).catch((error) => {
    const isLate = timeUp.aborted && isStillOpenError(error, "ABORTED");
    if (!isLate && !isStillOpenError(error, "UNAVAILABLE")) throw error;
  });
  throwIfAborted(signal);
  const fleet = new Fleet({ singles, patterns }, repository, options);
  await fleet.opened.catch(async (error) => {
    await fleet.close({ signal: AbortSignal.abort() }).catch(() => {});
    throw error;
  });
  return fleet;
}
