import {
  checkOptions,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  StillOpenError,
} from "@stillopen/core/internal";
import { millisecondsOf } from "../duration.js";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import { backupInfoOf } from "../list.js";
import { lockPeriodOf } from "../locks/period.js";
import { renewLocks } from "../locks/renew.js";
import { lockedMatches } from "../locks/respect.js";
import { startWriting } from "../locks/while-locking.js";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { pruneEntries } from "../options/upkeep.js";
import type { History } from "../repository/history.js";
import { renewBundles } from "../repository/read-history.js";
import type { Subject } from "../repository/removal-record.js";
import { checkMayDelete, newRemovalName, writeRemoval } from "../repository/removals.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { nameOfAccess, PARALLEL_SOURCES, requireSources } from "../repository/sources.js";
import { checkClock } from "./ages.js";
import { expiredOf } from "./expiry.js";
import { forgetGroups, KeptGroups } from "./kept-groups.js";
import { checkTimelinesSettled, lineagesOf } from "./lineages.js";
import { type Freed, makeRoom } from "./make-room.js";
import { Needs } from "./needs.js";
import { applyPolicy, checkPolicy, hasPolicy, type Match, matchesNothing } from "./policy.js";
import { mayBePublishing, type Survey, seemsAlive, survey } from "./survey.js";
import { goesFurther, shortListing } from "./survey-checks.js";
import { type Proposal, Sweep, type Swept } from "./sweep.js";

export interface PruneOptions extends OptionsOf<typeof pruneEntries>, LongCallOptions {}

export interface PruneResult extends Swept {
  /** Timelines that another has displaced. The rules keep each on its own, until `removeTimelines` names it. */
  readonly displaced: readonly string[];
}

/** Removes all that no kept point needs. It is safe beside backups, restores and other prunes. */
export async function prune(repository: Repository, options: PruneOptions): Promise<PruneResult> {
  checkOptions("prune", { ...pruneEntries, ...longCallEntries }, options);
  checkRepository(repository);
  const { removeTimelines, keepDeleted } = options;
  if (hasPolicy(options) || !(removeTimelines || keepDeleted !== undefined)) checkPolicy(options);
  const abandonedMs = millisecondsOf("abandonedAfter", options.abandonedAfter ?? "1d");
  if (keepDeleted !== undefined) millisecondsOf("keepDeleted", keepDeleted);
  using _locking = await startWriting(repository, options);
  const sources = await requireSources(repository, options);
  const isAmongOthers = sources.length > 1;
  const unknown = new Set(removeTimelines);
  const groups = new KeptGroups(repository, (history) =>
    rulesIn(history, { ...options, isAmongOthers: true }, Date.now()),
  );
  const wishes = new Map<Access, Wishes>();
  for (const access of sources) {
    if (!access.place && options.source !== undefined) await checkAloneAtTop(access);
    const history = isAmongOthers && removeTimelines && (await access.history({ from: Infinity }));
    const own = removeTimelines?.filter((id) => !history || history.find(id));
    for (const id of own ?? []) unknown.delete(id);
    wishes.set(access, { ...options, removeTimelines: own, isAmongOthers, groups });
  }
  for (const id of unknown) throw noTimeline(id);

  const outcomes = await forEachSource(
    [...wishes],
    PARALLEL_SOURCES,
    ([access]) => nameOfAccess(access),
    async ([access, asked]) => {
      const expired = await expiredOf(access, keepDeleted);
      if (!expired) return pruneSource(access, asked, abandonedMs);
      const all = { ...asked, removeTimelines: expired.timelines, removesAll: true };
      const result = await pruneSource(access, all, abandonedMs);
      // Whoever has taken the name meanwhile has written a later record, which stays.
      if (!options.dryRun && result.kept.length === 0)
        await access.top.objects.delete(expired.records);
      return result;
    },
  );
  throwIfAnyFailed(outcomes);
  const { results } = outcomes;
  if (!options.dryRun) await forgetGroups(sources[0] as Access, results);
  const total = (field: "abandoned" | "logObjects" | "bytes"): number =>
    results.reduce((sum, each) => sum + each[field], 0);
  return {
    kept: results.flatMap(({ kept }) => kept),
    removed: results.flatMap(({ removed }) => removed),
    displaced: results.flatMap(({ displaced }) => displaced),
    abandoned: total("abandoned"),
    logObjects: total("logObjects"),
    bytes: total("bytes"),
    dryRun: options.dryRun ?? false,
  };
}

/** What is asked of the prune of one source. */
interface Wishes extends PruneOptions {
  /** Many of a fleet are idle for longer than any rule looks back, and that stops no prune of the rest. */
  readonly isAmongOthers: boolean;
  readonly groups: KeptGroups;
  /** The source was deleted long enough ago, so its current timeline goes too. */
  readonly removesAll?: boolean;
}

async function checkAloneAtTop({ history }: Access): Promise<void> {
  if ((await history({ from: Infinity })).members.length <= 1) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    "Sources that were first backed up together in format 1 can only be pruned together.",
    { hint: "Nothing was deleted. Leave the source option (--source) out." },
  );
}

async function pruneSource(
  access: Access,
  options: Wishes,
  abandonedMs: number,
): Promise<PruneResult> {
  const period = lockPeriodOf(options.lockFor);
  if (period && !options.dryRun) await renewLocks(access, period);
  const freed: Freed = { removed: [], bytes: 0 };
  for (let found = await survey(access); ; found = await survey(access)) {
    if (freed.bytes === 0) checkKnown(found.history, options.removeTimelines ?? []);
    const now = Date.now();
    const silentSince = now - abandonedMs;
    const needs = new Needs(options.removeTimelines ?? []);
    const named = options.removesAll ? [] : (options.removeTimelines ?? []);
    const locked = await lockedMatches(access, found.history, period, named);
    needs.add(found, [...(await matchesOf(found, options, now)), ...locked], (each) =>
      seemsAlive(each, found, silentSince),
    );
    const proposal = await propose(access, found, needs);
    try {
      const result = await carryOut(access, found, needs, proposal, options, now);
      const removed = [...freed.removed.map(backupInfoOf), ...result.removed];
      const displaced = displacedOf(found.history, options.removeTimelines ?? []);
      return { ...result, removed, displaced, bytes: result.bytes + freed.bytes };
    } catch (error) {
      const room =
        isStillOpenError(error, "DISK_FULL") &&
        (await makeRoom(access, found, proposal.backups, now));
      if (!room) throw error;
      freed.removed.push(...room.removed);
      freed.bytes += room.bytes;
    }
  }
}

/** The two phases: say what is to go, look again, and remove what nothing has come to need (invariant 5). */
async function carryOut(
  access: Access,
  first: Survey,
  needs: Needs,
  proposal: Proposal,
  options: Wishes,
  now: number,
): Promise<Swept> {
  const { vault } = access;
  const planned = new Sweep(access, first, needs, proposal);
  if (options.dryRun) return planned.result(true);
  const finish = async (sweep: Sweep): Promise<Swept> => {
    const result = await sweep.result(false);
    await sweep.run(now);
    // Finding the bundles to replace takes reading them all.
    await renewBundles(vault, sweep.hasRemoved);
    return result;
  };

  const subjects: Subject[] = [
    ...proposal.backups.map((id) => ({ of: "backup", id, finished: false }) as const),
    ...[...proposal.logThrough].map(
      ([timeline, last]) => ({ of: "log", timeline, first: 1, last }) as const,
    ),
  ];
  const records = new Map(subjects.map((subject) => [newRemovalName("proposed"), subject]));
  if (records.size > 0) await checkMayDelete(vault);
  if (planned.takesNothing) {
    await reporterOf(options)({ step: "prune" });
    return finish(planned);
  }
  try {
    for (const [name, subject] of records) await writeRemoval(vault, subject, now, name);
    const [newest] = [...records.keys()].slice(-1);
    if (newest && (options.keepWithin ?? options.keepDeleted) !== undefined)
      await checkClock(vault.objects, newest, now);
    await reporterOf(options)({ step: "prune" });
    // Whoever began to rely on any of that before the proposal was there shows now.
    const second = await survey(access, first);
    const { backups } = second.history;
    const wasPublished = new Set(first.history.backups.map(({ id }) => id));
    // What was not proposed can still be published. What has just been published has reported success.
    const arrived = backups.filter(({ id }) => !wasPublished.has(id));
    needs.add(
      second,
      [
        ...(await matchesOf(second, options, now)),
        ...arrived.map((each) => [each, false] as const),
      ],
      ({ id }) => (!first.folders.has(id) && !wasPublished.has(id)) || mayBePublishing(id, second),
    );
    return await finish(new Sweep(access, second, needs, proposal));
  } finally {
    await vault
      .withSignal(undefined)
      .objects.delete([...records.keys()])
      .catch(() => {});
  }
}

function checkKnown(history: History, ids: readonly string[]): void {
  const unknown = ids.find((id) => !history.find(id));
  if (unknown !== undefined) throw noTimeline(unknown);
}

function noTimeline(id: string): StillOpenError {
  return new StillOpenError("OUT_OF_RANGE", `There is no timeline ${JSON.stringify(id)}.`, {
    hint: "Nothing was deleted. `list` shows the timelines.",
  });
}

async function matchesOf({ history }: Survey, options: Wishes, now: number): Promise<Match[]> {
  const { removeTimelines: removed = [], groups, signal } = options;
  if (!options.removesAll) checkTimelinesSettled(history, removed);
  const forGroups = (await groups.of(history, signal)).filter(
    ([{ timeline }]) => !removed.includes(timeline),
  );
  return [...rulesIn(history, options, now), ...forGroups];
}

function rulesIn(history: History, options: Omit<Wishes, "groups">, now: number): Match[] {
  const { removeTimelines: removed = [] } = options;
  const lineages = lineagesOf(history, removed);
  const isIdle =
    options.isAmongOthers && !options.removesAll && matchesNothing(history, options, now);
  if (!hasPolicy(options) || isIdle)
    return lineages.flat().flatMap(({ backups }) => backups.map((each): Match => [each, true]));
  if (
    options.removesAll ||
    history.backups.every(({ chosen }) => chosen) ||
    !matchesNothing(history, options, now)
  )
    return lineages.flatMap((lineage) => applyPolicy(lineage, options, now));
  throw new StillOpenError("OUT_OF_RANGE", "The policy matches no restore point: all are older.", {
    hint: "Nothing was deleted. Check that backups are still being taken, or add keepLast (--keep-last).",
  });
}

function displacedOf(history: History, removed: readonly string[]): string[] {
  const tips = lineagesOf(history, removed).flatMap((lineage) => lineage.slice(-1));
  return tips.filter((tip) => !history.current.includes(tip)).map(({ id }) => id);
}

async function propose({ vault }: Access, found: Survey, needs: Needs): Promise<Proposal> {
  const { history, folders, pieces } = found;
  const logThrough = new Map<string, number>();
  for (const timeline of history.timelines) {
    const { id, head } = timeline;
    if (!needs.needsHeadOf(id) && (await goesFurther(vault, found, timeline)))
      throw shortListing(vault);
    // A shipment that never ended can have left pieces past the head.
    const end = pieces.reduce(
      (most, each) => (each.timeline === id ? Math.max(most, each.position) : most),
      head,
    );
    const last = needs.needsLogOf(id) ? needs.cutsOf(timeline).at(-1)?.last : end;
    if (last !== undefined) logThrough.set(id, last);
  }
  const all = new Set([...folders.keys(), ...history.backups.map(({ id }) => id)]);
  return { backups: [...all].filter((id) => !needs.backups.has(id)), logThrough };
}
