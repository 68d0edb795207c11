import { isStillOpenError, type Source } from "@stillopen/core";
import { limitBacklog } from "../backlog.js";
import { checkApart, locationsOf, nameOfSource } from "../locations.js";
import { lockPeriodOf } from "../locks/period.js";
import { startWriting } from "../locks/while-locking.js";
import type { Wanted } from "../repository/placement.js";
import type { Repository } from "../repository/repository.js";
import { placed } from "../repository/sources.js";
import { type OpenSource, openSource } from "../sources/open-source.js";
import { recall } from "../sources/recall.js";
import { RecentLog } from "../upkeep/recent-log.js";
import { coverageReaderOf } from "./coverage.js";
import { FirstPoint } from "./first-point.js";
import { Guard } from "./guard.js";
import { Jobs } from "./jobs.js";
import { Matcher } from "./matcher.js";
import { heartOf, intervalsOf, type ProtectOptions, phaseOf, policyOf } from "./options.js";
import { checkPaceOf } from "./spot-checks.js";
import { type FleetTurns, NO_WAITING } from "./turns.js";

/** What a fleet gives to each of its guards. */
export interface FleetShare {
  readonly name: string;
  readonly turns: FleetTurns;
  readonly matcher: Matcher;
  readonly size: () => number;
}

/** Opens a source, and begins to protect it in its place. A fleet has checked the repository once for all. */
export async function startGuard(
  from: Source,
  whole: Repository,
  wanted: (session: OpenSource) => Wanted,
  options: ProtectOptions,
  fleet?: FleetShare,
): Promise<Guard> {
  const {
    signal,
    takeOver = false,
    onEvent,
    mode,
    participants,
    rateLimit,
    scratchBytes,
    onProgress,
    lockFor,
  } = options;
  await recall(from, (its) => placed(whole, wanted(its)), signal);
  const session = (fleet?.matcher ?? new Matcher()).join(await openSource(from, "protect"));
  const repository = placed(whole, wanted(session));
  const readCoverage = coverageReaderOf(session, repository, nameOfSource(from));
  try {
    checkApart(from, session, repository.location);
    repository.spareRoom.forSourceAt(locationsOf(from, session));
    await limitBacklog(session, repository.location, options);
    if (!fleet) await checkUsable(repository, options);
    if (!fleet && !takeOver) await readCoverage(signal);
  } catch (error) {
    // An outage is no reason not to start.
    if (!isStillOpenError(error, "UNAVAILABLE")) {
      await session.close();
      throw error;
    }
  }
  const phase = fleet ? phaseOf(fleet.name) : 0;
  const every = intervalsOf(options, phase);
  const period = lockPeriodOf(lockFor);
  const mayWait = fleet && fleet.size() > fleet.turns.basesAtOnce;
  const firstPoint =
    mayWait && (mode ?? "snapshot") === "snapshot" && !participants?.length
      ? await FirstPoint.keep(session, repository.location)
      : undefined;
  return new Guard({
    session,
    location: repository.location,
    readCoverage,
    jobs: new Jobs(from, session, repository, {
      backup: { mode, participants, rateLimit, scratchBytes, onProgress, lockFor },
      policy: policyOf(options),
      recentLog: new RecentLog(fleet?.size),
      firstPoint,
      continuesRestore: options.restoreIfAbsent === true && session.ancestry.ancestors.length > 0,
    }),
    every: session.scrub ? every : { ...every, scrub: Number.POSITIVE_INFINITY },
    takeOver,
    locking: period && repository.locks.ask(period),
    turns: fleet?.turns ?? NO_WAITING,
    checkPace: () => checkPaceOf(fleet?.size() ?? 1, phase),
    heartbeats: fleet ? undefined : heartOf(options),
    hearsAllCommits: fleet !== undefined && from.tellsOfAllCommits === true,
    onEvent,
    onCommit: from.onCommit?.bind(from),
  });
}

export async function checkUsable(
  repository: Repository,
  { lockFor, signal }: ProtectOptions,
): Promise<void> {
  using _locking = await startWriting(repository, { lockFor, signal });
  if (!(await repository.find(signal))) await repository.checkCreatable(signal);
}
