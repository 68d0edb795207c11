import {
  type Attachment,
  type CopyNote,
  checkOptions,
  type Driver,
  isStillOpenError,
  Ledger,
  type Source,
  type SourcePattern,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { rivalsWarning } from "../backup/admission.js";
import { millisecondsOf } from "../duration.js";
import { forEachSource } from "../each-source.js";
import { nameOfSource, type SourceOptions, sourceEntries, sourceOf } from "../locations.js";
import type { OptionsOf } from "../options/option.js";
import { statusEntries } from "../options/protect.js";
import { BaseWatch } from "../protect/base-watch.js";
import { coverageReaderOf } from "../protect/coverage.js";
import { readReports } from "../reports.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { PARALLEL_SOURCES, placed } from "../repository/sources.js";
import { isPattern } from "../sources/given.js";
import { type OpenSource, openSource } from "../sources/open-source.js";
import { loadProblem, pendingNamesIn, unprotectedLoads } from "../unlogged.js";
import { MAX_LAG_MS, type RepositoryStatus, repositoryStatus } from "./repository-status.js";

export interface StatusOptions extends OptionsOf<typeof statusEntries>, SourceOptions {
  /** Also asks this repository whether it still has all that the source has shipped to it. */
  readonly repository?: Repository | undefined;
}

export interface Status {
  readonly location: string;
  readonly timeline: string;
  readonly position: number;
  readonly updaters: readonly string[];
  readonly repositories: readonly RepositoryStatus[];
  /** The backups and holds, oldest first: where each copy went, and where its log starts. */
  readonly copies: readonly (CopyNote & { readonly keepsLog: boolean })[];
  /** False while a data set is recovery-pending. */
  readonly recoveryComplete: boolean;
  /** Why it is unhealthy, the repositories' problems included. */
  readonly problems: readonly string[];
  readonly healthy: boolean;
}

export interface PatternStatus extends Pick<Status, "location" | "problems" | "healthy"> {
  /** Each match that could be read, with its name. */
  readonly sources: readonly (Status & { readonly source: string })[];
}

/** How well a source is protected. Unasked, it reads only the source, and needs no passphrase for a local one. */
export function status(source: Source | Driver, options?: StatusOptions): Promise<Status>;
/** The same for every match of a pattern. */
export function status(pattern: SourcePattern, options?: StatusOptions): Promise<PatternStatus>;
export async function status(
  source: Source | Driver | SourcePattern,
  options: StatusOptions = {},
): Promise<Status | PatternStatus> {
  checkOptions(
    "status",
    { ...statusEntries, repository: v.optional(v.unknown()), ...sourceEntries },
    options,
  );
  const { repository } = options;
  if (repository !== undefined) checkRepository(repository);
  const maxLagMs =
    options.maxLag === undefined ? undefined : millisecondsOf("maxLag", options.maxLag);
  if (isPattern(source)) return statusOfMatches(source, options);
  const from = sourceOf(source, options);
  const session = await openSource(from, "watch");
  try {
    const ledger = new Ledger(session.notes);
    // Before the notes, so that a backup which ends meanwhile is not missed.
    const dataSets = (await session.dataSets?.()) ?? [];
    const log = await session.keptLog?.();
    const [limits, attachments, copies, reports] = await Promise.all([
      ledger.backlogLimits(),
      ledger.attachments(),
      ledger.copies(),
      readReports(session.notes),
    ]);
    const position = await session.head();
    const isHold = ({ repository }: Attachment): boolean =>
      copies.some(({ id }) => id === repository);
    const ofRepositories = attachments.filter((each) => !isHold(each));
    const repositories: RepositoryStatus[] = [];
    const known = [...ofRepositories, ...reports, ...(repository ? [repository] : [])];
    for (const location of new Set(known.map((each) => each.location))) {
      const here = <T extends { location: string | null }>(all: readonly T[]): T[] =>
        all.filter((each) => each.location === location);
      const facts = {
        attachments: here(ofRepositories),
        copies: here(copies),
        reports: here(reports),
        log,
        maxBacklog: limits.get(location),
        dataSets,
        found:
          location === repository?.location
            ? await problemsIn(repository, session, nameOfSource(from))
            : [],
      };
      repositories.push(await repositoryStatus(session, position, location, facts, maxLagMs));
    }
    const pending = pendingNamesIn(dataSets);
    const unprotected: string[] = [];
    if (repositories.length + copies.length === 0) unprotected.push("It has never been backed up.");
    else if (copies.length > 0 && !(await ledger.isBackedUp()))
      unprotected.push("No backup has the whole store.");
    else if (ofRepositories.length === 0)
      unprotected.push(
        ...problemsUnattached(
          copies,
          session.hasLog && !session.observer ? position : undefined,
          maxLagMs ?? MAX_LAG_MS.otherwise,
        ),
      );
    const problems = [
      ...((await session.problems?.()) ?? []),
      ...pending.map((name) => `Data set ${JSON.stringify(name)} is recovery-pending.`),
      ...unprotected,
      ...repositories.flatMap(({ location, problems }) =>
        problems.map((problem) => `${location}: ${problem}`),
      ),
    ];
    return {
      location: from.location,
      timeline: session.timeline,
      position,
      updaters: (await session.updaters?.()) ?? [],
      repositories,
      copies: copies.map((copy) => ({
        ...copy,
        keepsLog: attachments.some(({ repository }) => repository === copy.id),
      })),
      recoveryComplete: pending.length === 0,
      problems,
      healthy: problems.length === 0,
    };
  } finally {
    await session.close();
  }
}

async function statusOfMatches(
  pattern: SourcePattern,
  options: StatusOptions,
): Promise<PatternStatus> {
  const names = [...(await pattern.scan()).matches.keys()].sort();
  const { results, failures } = await forEachSource(
    names,
    PARALLEL_SOURCES,
    (name) => name,
    async (name) => {
      const match = await pattern.open(name);
      const found = status(match, { ...options, repository: options.repository?.source(name) });
      return { source: name, ...(await found.finally(() => match.close())) };
    },
  );
  const problems = [
    ...(names.length === 0 ? ["Nothing matches it."] : []),
    ...failures.map(({ source, error }) => `${source}: ${error.message}`),
    ...results.flatMap(({ source, problems }) =>
      problems.map((problem) => `${source}: ${problem}`),
    ),
  ];
  return { location: pattern.location, sources: results, problems, healthy: problems.length === 0 };
}

/** No log is kept that would date the commits, so the last backup's age stands for theirs. With no log, nothing shows a head. */
function problemsUnattached(
  copies: readonly CopyNote[],
  head: number | undefined,
  limitMs: number,
): string[] {
  const last = copies.findLast(({ whole }) => whole);
  if (
    !last?.whole ||
    (head ?? Infinity) <= last.whole.end ||
    Math.abs(Date.now() - last.time) <= limitMs
  )
    return [];
  const taken = new Date(last.time).toISOString();
  if (head === undefined) return [`It has no log, and its last backup was at ${taken}.`];
  return [`No repository is attached, and no backup has the commits since ${taken}.`];
}

/** What a repository lacks, held against what the source knows that it should have. */
async function problemsIn(
  repository: Repository,
  session: OpenSource,
  name: string,
): Promise<string[]> {
  try {
    const coverage = await coverageReaderOf(
      session,
      placed(repository, { name, identity: session }),
      name,
    )(undefined);
    if (!coverage) return ["It has no backup that the source's log joins."];
    const { loss, rivals, timeline } = coverage;
    const losses = [loss, await new BaseWatch().lossOf(coverage)];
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
