import {
  type Driver,
  isDriver,
  isStillOpenError,
  Ledger,
  longCallEntries,
  type RestoreTarget,
  StillOpenError,
} from "@stillopen/core/internal";
import { locationEntries } from "@stillopen/objects/internal";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import { targetOf } from "../locations.js";
import type { History } from "../repository/history.js";
import { residentsAtTop } from "../repository/placement.js";
import type { Access, Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { unrecordedSources } from "../repository/sources.js";
import { holdsNoBackup } from "../restore/first-deploy.js";
import { type MatchingPoint, MOST_LOST_MS, matchingPoints } from "../restore/matching-points.js";
import { restore } from "../restore/restore.js";
import { PARALLEL_RESTORES } from "../restore/restore-all.js";
import {
  type GivenAlone,
  type GivenPattern,
  type GivenSource,
  placeForGiven,
  sortOut,
} from "../sources/given.js";
import { openSource } from "../sources/open-source.js";
import type { ProtectOptions } from "./options.js";

interface Stored {
  readonly name: string;
  readonly from: Repository;
}

interface Absent extends Stored {
  readonly target: RestoreTarget;
}

interface Known {
  readonly name: string;
  readonly pattern?: string | undefined;
  readonly deletedAt?: number | undefined;
}

/**
 * Restores each source that is absent and backed up, unless `protect` saw it deleted. The repository is opened
 * only if something may be absent, since its outage must not keep an app from starting on the data that it has.
 */
export async function restoreAbsent(
  given: GivenSource | readonly GivenSource[],
  open: () => Promise<Repository>,
  options: ProtectOptions,
): Promise<void> {
  const { singles, patterns } = sortOut(given);
  const isAlone = singles.length === 1 && patterns.length === 0;
  const { signal, onEvent } = options;
  const shared = Object.keys({ ...locationEntries, ...longCallEntries });
  const how = Object.fromEntries(Object.entries(options).filter(([name]) => shared.includes(name)));

  const absent: Absent[] = [];
  for (const { source, name, isNamed } of singles) {
    // A source that is no target too, such as an open store, is there already.
    if (!isDriver(source) && !("openWriter" in source)) continue;
    // A passphrase is for those of them that are remote stores.
    const isRemote = isDriver(source) && (source.remote || options.logs?.remote);
    const ofTarget = isRemote ? how : { ...how, passphrase: undefined };
    const target = await targetOf(source as Driver | RestoreTarget, ofTarget);
    if ((await target.inspect()) === "present") continue;
    const repository = placeForGiven(await open(), options, isAlone);
    const isKnown = async (): Promise<boolean> =>
      (await knownIn(repository, false, signal)).some((each) => each.name === name);
    // One that is given by itself need not have the name that it was backed up under.
    const byName = !repository.placement && (!isAlone || isNamed || (await isKnown()));
    absent.push({ name, target, from: byName ? repository.source(name) : repository });
  }
  const matches = await matchesToRestore(patterns, singles, open, signal);
  // A folder is never a pattern's match. A source that is present has gone on from any point.
  const all =
    absent.length > 0 ? [...absent, ...matches.filter(({ isPresent }) => !isPresent)] : [];
  const points = all.length > 1 ? await pointsOf(all, signal) : undefined;

  async function restoreOne({ from, name }: Stored, to: RestoreTarget): Promise<string> {
    const source = isAlone ? from.placement?.wanted.name : name;
    const point = points?.get(name);
    const result = await restore(from, to, {
      signal,
      onProgress: options.onProgress,
      source,
      position: point?.position,
      ifAbsent: true,
      ifBackedUp: true,
    });
    if (result.outcome !== "restored") return name;
    const [{ position }, warnings] = [result, [...result.warnings, ...(point?.warnings ?? [])]];
    onEvent?.({ type: "restored", position, warnings, ...(!isAlone && { source: name }) });
    return name;
  }

  // A database can lie within a folder, which would no longer be absent after it.
  const pathLength = ({ target }: Absent): number => target.location.replace(/^\w+:/, "").length;
  for (const each of absent.sort((a, b) => pathLength(a) - pathLength(b)))
    await restoreOne(each, each.target);
  const outcomes = await forEachSource(
    matches,
    PARALLEL_RESTORES,
    ({ name }) => name,
    async (each) => {
      const owner = ownerOf(each, patterns);
      if (!owner) return each.name;
      const match = await owner.pattern.open(each.name.slice(owner.prefix.length));
      return restoreOne(each, match).finally(() => match.close());
    },
  );
  throwIfAnyFailed(outcomes);
}

function pointsOf(
  sources: readonly Stored[],
  signal: AbortSignal | undefined,
): Promise<Map<string, MatchingPoint>> {
  const handles = new Map(sources.map(({ name, from }) => [name, from]));
  const read = async (name: string): Promise<{ access: Access; history: History }> => {
    const access = await (handles.get(name) as Repository).require(signal);
    return { access, history: await access.history({ from: Infinity }) };
  };
  return matchingPoints([...handles.keys()], read, undefined, MOST_LOST_MS);
}

/** The sources of the repository that the patterns would match. */
async function matchesToRestore(
  patterns: readonly GivenPattern[],
  singles: readonly GivenAlone[],
  open: () => Promise<Repository>,
  signal: AbortSignal | undefined,
): Promise<(Known & Stored & { readonly isPresent: boolean })[]> {
  if (patterns.length === 0) return [];
  const present = await Promise.all(
    patterns.map(async ({ pattern, prefix }) =>
      [...(await pattern.scan()).matches.keys()].map((name) => prefix + name),
    ),
  );
  let repository: Repository;
  let known: Known[];
  try {
    repository = await open();
    if (await holdsNoBackup(repository, signal)) return [];
    known = await knownIn(
      repository,
      present.some(({ length }) => length === 0),
      signal,
    );
  } catch (error) {
    if (
      isStillOpenError(error, "UNAVAILABLE") &&
      (await Promise.all(patterns.map(wasProtected))).every(Boolean)
    )
      return [];
    throw error;
  }
  const presentNames = new Set(present.flat());
  return known
    .filter(({ name, deletedAt }) => deletedAt === undefined && fitting(name, patterns).length > 0)
    .filter(({ name }) => !singles.some((each) => each.name === name))
    .map((each) => ({
      ...each,
      from: repository.source(each.name),
      isPresent: presentNames.has(each.name),
    }));
}

async function knownIn(
  repository: Repository,
  isThorough: boolean,
  signal: AbortSignal | undefined,
): Promise<Known[]> {
  const top = await repository.whole.find(signal);
  if (!top) return [];
  const unrecorded = isThorough ? await unrecordedSources(top) : [];
  return [
    ...(await residentsAtTop(top)),
    ...(await readSourceRecords(top.vault)),
    ...unrecorded.flatMap(({ place }) => place ?? []),
  ];
}

function fitting(name: string, patterns: readonly GivenPattern[]): GivenPattern[] {
  return patterns.filter(
    ({ pattern, prefix }) => name.startsWith(prefix) && pattern.matches(name.slice(prefix.length)),
  );
}

function ownerOf(
  { name, pattern: earlier }: Known,
  patterns: readonly GivenPattern[],
): GivenPattern | undefined {
  const all = fitting(name, patterns);
  const owner = all.length > 1 ? all.find(({ pattern }) => pattern.location === earlier) : all[0];
  if (owner || all.length === 0) return owner;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `Source ${JSON.stringify(name)} fits several patterns, and was backed up from none of them.`,
    { hint: "Restore it to the right folder first, with restore --source or restore --all." },
  );
}

/** Protection begins only once all are restored. So this shows a folder that no restore has left half filled. */
async function wasProtected({ pattern }: GivenPattern): Promise<boolean> {
  for (const name of (await pattern.scan()).matches.keys()) {
    const match = await pattern.open(name);
    try {
      const session = await openSource(match, "watch");
      const attachments = await new Ledger(session.notes)
        .attachments()
        .finally(() => session.close());
      if (attachments.length > 0) return true;
    } catch (error) {
      if (!isStillOpenError(error)) throw error;
    } finally {
      await match.close();
    }
  }
  return false;
}
