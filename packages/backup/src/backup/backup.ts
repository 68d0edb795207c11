import {
  type BackupMode,
  checkOptions,
  type Driver,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  type Source,
  type SourcePattern,
  type State,
  StillOpenError,
} from "@stillopen/core/internal";
import { randomId } from "@stillopen/objects";
import { limitBacklog } from "../backlog.js";
import { throwIfAnyFailed } from "../each-source.js";
import { type BackupInfo, backupInfoOf } from "../list.js";
import {
  checkApart,
  locationsOf,
  type SourceOptions,
  sourceEntries,
  sourcesOf,
} from "../locations.js";
import { renewLocksOf, startWriting } from "../locks/while-locking.js";
import { reporterOf } from "../long-call.js";
import { backupEntries } from "../options/backup.js";
import type { OptionsOf } from "../options/option.js";
import { Reports } from "../reports.js";
import { MANIFESTS } from "../repository/manifest.js";
import { belongsToOthers } from "../repository/placement.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { SOURCES } from "../repository/source-records.js";
import { placed } from "../repository/sources.js";
import {
  type GivenAlone,
  type GivenSource,
  isSeveral,
  type NamedSource,
  placeForGiven,
  sortOut,
  wantedFor,
} from "../sources/given.js";
import { type OpenSource, openSource } from "../sources/open-source.js";
import { recall } from "../sources/recall.js";
import { rivalsWarning } from "./admission.js";
import { closeAll, Matches, type OpenMatch } from "./matches.js";
import type { RunSettings } from "./settings.js";
import { type Part, takeTogether } from "./together.js";

/** @internal The key of an option that only `protect` gives. */
export const KEPT_POINT = Symbol("keptPoint");

export interface BackupOptions
  extends OptionsOf<typeof backupEntries>,
    SourceOptions,
    LongCallOptions {
  /** @internal For a snapshot of one source: an earlier state that it has kept, and when that was its last. */
  readonly [KEPT_POINT]?: { readonly state: State; readonly time: number } | undefined;
}

export interface BackupResult extends BackupInfo {
  readonly createdRepository: boolean;
  /** Whether the source now keeps its log until this repository has it. */
  readonly attached: boolean;
  /** Why this is a full backup, where an incremental one was asked for. */
  readonly fullBecause: string | undefined;
  /** What an interrupted backup had uploaded, and this one kept. */
  readonly keptBytes: number;
  readonly warnings: readonly string[];
}

type Backable = Source | Driver;

/** Backs up an open store, or the store at a location, without making any commit wait. */
export function backup(
  source: Backable,
  repository: Repository,
  options?: BackupOptions,
): Promise<BackupResult>;
/**
 * Captures several sources at one common point, holding their commits for moments only. Each match of a
 * pattern has a point of its own, and one that fails is thrown once the rest are done. A folder has the
 * files of all those points.
 */
export function backup(
  sources: readonly GivenSource[] | SourcePattern | NamedSource,
  repository: Repository,
  options?: BackupOptions,
): Promise<BackupResult[]>;
export async function backup(
  given: GivenSource | readonly GivenSource[],
  whole: Repository,
  options: BackupOptions = {},
): Promise<BackupResult | BackupResult[]> {
  checkOptions("backup", { ...backupEntries, ...sourceEntries, ...longCallEntries }, options);
  checkRepository(whole);
  const { singles, patterns } = sortOut(given);
  const isAlone = singles.length === 1 && patterns.length === 0;
  const repository = placeForGiven(whole, options, isAlone);
  using _locking = await startWriting(repository, options);
  const matches = new Matches(patterns, singles, repository);
  const {
    results: together,
    joined,
    hasFolder,
  } = await backUpTogether(singles, isAlone, repository, options, matches);
  await renewLocksOf(
    repository,
    together.map(({ source }) => source),
    options,
  );
  if (!isSeveral(given)) return together[0] as BackupResult;
  const matched = await matches.backUpEach(joined, async (source, place) => {
    const made = await backup(source, place, options);
    return hasFolder ? { ...made, warnings: [...made.warnings, UNMATCHED] } : made;
  });
  const results = [...together, ...matched.results];
  throwIfAnyFailed({ ...matched, results });
  return results;
}

const UNMATCHED =
  "A pattern's database was backed up apart from the folder, so a row may lack its file. `stillopen protect` matches any number of them.";

interface Together {
  readonly results: BackupResult[];
  /** The locations of the matches that are among the results. */
  readonly joined: ReadonlySet<string>;
  readonly hasFolder: boolean;
}

/** The `matches` join a group that has a folder. If that fails, it is taken without them, since one may be the cause. */
async function backUpTogether(
  singles: readonly GivenAlone[],
  isAlone: boolean,
  repository: Repository,
  options: BackupOptions,
  matches: Matches | undefined,
): Promise<Together> {
  if (singles.length === 0) return { results: [], joined: new Set(), hasFolder: false };
  const sources = sourcesOf(
    singles.map(({ source }) => source),
    options,
  );
  checkCombination(sources, options);
  repository.expectCreation();
  const sessions: OpenSource[] = [];
  let joining: OpenMatch[] = [];
  try {
    const placeOf = (single: GivenAlone, session: OpenSource): Repository =>
      placed(repository, wantedFor(single, session, isAlone ? undefined : singles, options));
    for (const [index, source] of sources.entries()) {
      await recall(source, (its) => placeOf(singles[index] as GivenAlone, its), options.signal);
      const session = await openSource(source, "backup");
      sessions.push(session);
      checkApart(source, session, repository.location);
      repository.spareRoom.forSourceAt(locationsOf(source, session));
    }
    checkDistinct(sources, sessions);
    const members = sessions.map((session, index) => {
      const single = singles[index] as GivenAlone;
      return { session, name: single.name, place: placeOf(single, session) };
    });
    const mayBeStrangers =
      singles.length > 1 && !options.takeOver && !singles.some(({ isNamed }) => isNamed);
    if (mayBeStrangers) await checkOneBelongs(members, repository, options.signal);
    const hasFolder = sessions.some(({ observer }) => observer);
    if (hasFolder && matches) joining = await matches.openAll();
    for (const { source, session } of joining) {
      checkApart(source, session, repository.location);
      repository.spareRoom.forSourceAt(locationsOf(source, session));
    }
    const all = [...members, ...joining.map((match) => ({ ...match, hasOwnPoint: true }))];
    const joined = new Set(joining.map(({ source }) => source.location));
    return { results: await backUp(all, repository, options), joined, hasFolder };
  } catch (error) {
    const mayBeMatch =
      joining.length > 0 &&
      isStillOpenError(error) &&
      !["ABORTED", "UNAVAILABLE"].includes(error.code);
    if (!mayBeMatch) {
      for (const { notes } of sessions)
        await new Reports(notes, repository.location).failedIfKnown("backup", error);
      throw error;
    }
  } finally {
    await Promise.all([...sessions.map((session) => session.close()), closeAll(joining)]);
  }
  return backUpTogether(singles, isAlone, repository, options, undefined);
}

interface Member {
  readonly session: OpenSource;
  readonly name: string;
  readonly place: Repository;
  readonly hasOwnPoint?: boolean;
}

/** New sources may join a repository together with one that it has. */
async function checkOneBelongs(
  members: readonly Member[],
  repository: Repository,
  signal: AbortSignal | undefined,
): Promise<void> {
  const top = await repository.find(signal);
  if (!top) return;
  for (const { place: handle } of members) {
    const { place } = await handle.require(signal);
    if (!place || (await place.record(top.vault))) return;
  }
  for (const folder of [MANIFESTS, SOURCES])
    if (await top.vault.objects.holdsAnything(folder)) throw belongsToOthers(repository.location);
}

async function backUp(
  members: readonly Member[],
  repository: Repository,
  options: BackupOptions,
): Promise<BackupResult[]> {
  const { signal, participants = [], incremental = false } = options;
  const sessions = members.map(({ session }) => session);
  const accesses = await Promise.all(members.map(({ place }) => place.find(signal)));
  const found = accesses.every((access) => access !== undefined);
  if (!found) await repository.checkCreatable(signal);
  if (options.maxBacklog !== undefined)
    for (const session of sessions) await limitBacklog(session, repository.location, options);
  const group = sessions.length > 1 ? randomId() : undefined;
  const shared = {
    startedAt: options[KEPT_POINT]?.time ?? Date.now(),
    kept: options[KEPT_POINT]?.state,
    location: repository.location,
    group,
    incremental,
    chosen: options.dataSets && [...options.dataSets],
    takeOver: options.takeOver ?? false,
    answerTimeoutMs: options.answerTimeoutMs ?? 30_000,
    rateLimit: options.rateLimit,
    scratchBytes: options.scratchBytes ?? 8 * 2 ** 30,
    signal,
    report: reporterOf(options),
  };
  const allHaveLogs = sessions.every((session) => session.hasLog);
  const parts = members.map(({ session, name, place, hasOwnPoint = false }, index): Part => {
    const mode = modeOf(session, options.mode, group !== undefined);
    const settings: RunSettings = {
      ...shared,
      id: randomId(),
      name,
      mode,
      participants: mode === "snapshot" || session.observer ? [] : participants,
      attach: allHaveLogs ? options.attach : false,
    };
    return {
      session,
      settings,
      hasOwnPoint,
      access: async () => (accesses[index] ??= await place.create(signal)),
    };
  });

  const results: BackupResult[] = [];
  for (const [index, { manifest, rivals, ...rest }] of (
    await takeTogether(parts, participants)
  ).entries()) {
    const reports = new Reports((sessions[index] as OpenSource).notes, repository.location);
    await reports.note("backup", undefined);
    await reports.note("timeline", rivals.length > 0 ? rivalsWarning(rivals) : undefined);
    results.push({ ...backupInfoOf(manifest), createdRepository: !found, ...rest });
  }
  return results;
}

function modeOf(
  { hasLog, observer, kind }: OpenSource,
  asked: BackupOptions["mode"],
  isInGroup: boolean,
): BackupMode {
  if (observer && asked === "snapshot" && !isInGroup) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `A source of kind "${kind}" cannot be held still for a snapshot.`,
      {
        hint: "Leave the mode out.",
      },
    );
  }
  if (asked === "sharp") return asked;
  if (observer) return "fuzzy";
  // With no log to bring a copy forward, it has to be exact.
  return isInGroup || !hasLog ? "snapshot" : (asked ?? "fuzzy");
}

/** One source can be reached by several locations, and two accounts can have buckets of one name. */
function checkDistinct(sources: readonly Source[], sessions: readonly OpenSource[]): void {
  for (const [index, { timeline }] of sessions.entries()) {
    const first = sessions.findIndex((other) => other.timeline === timeline);
    if (first === index) continue;
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `One source was given twice: ${sources[index]?.location} is ${sources[first]?.location}, or a copy of it.`,
    );
  }
}

function checkCombination(
  sources: readonly Source[],
  { mode, participants, incremental, dataSets, logs }: BackupOptions,
): void {
  const several = sources.length > 1;
  const problem = [
    several &&
      mode !== undefined &&
      mode !== "snapshot" &&
      "Several sources are captured at one point, which takes snapshot mode.",
    several && logs && "With several sources, one log location cannot serve. Pass open stores.",
    mode === "sharp" &&
      participants?.length &&
      "A sharp backup is of a closed store, which has no participants.",
    incremental &&
      dataSets &&
      "An incremental backup is of the whole source, not of chosen data sets.",
  ].find(Boolean);
  if (problem) throw new StillOpenError("INVALID_ARGUMENT", problem);
}
