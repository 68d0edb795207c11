import {
  checkOptions,
  endOf,
  firstPositionOf,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
} from "@stillopen/core/internal";
import { countWhile, Vault } from "@stillopen/objects/internal";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import { lockedAfter } from "../locks/respect.js";
import { type Report, reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { oneSourceEntries } from "../options/upkeep.js";
import { readArchive } from "../repository/archive-reader.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { sweepHeartbeats } from "../repository/heartbeat.js";
import { batchesIn } from "../repository/log-batches.js";
import { type LogObject, parseLogName } from "../repository/log-object.js";
import { wasPruned } from "../repository/overtaken.js";
import { checkMayDelete } from "../repository/removals.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { nameOfAccess, PARALLEL_SOURCES, requireSources } from "../repository/sources.js";
import type { Timeline } from "../repository/timeline.js";
import { SMALL_LOG_BYTES } from "./recent-log.js";

export interface CompactOptions extends OptionsOf<typeof oneSourceEntries>, LongCallOptions {}

export interface CompactResult {
  readonly written: number;
  readonly removed: number;
  /** From `protect`: the repository refuses deletes, so it has stopped compacting. */
  readonly deniedDeletes?: boolean;
}

const GROUP_BYTES = 2 ** 20;

/** Merges small log objects. The old ones go only once the new one has been read back. */
export async function compact(
  repository: Repository,
  options: CompactOptions = {},
): Promise<CompactResult> {
  checkOptions("compact", { ...oneSourceEntries, ...longCallEntries }, options);
  checkRepository(repository);
  const sources = await requireSources(repository, options);
  const total = { written: 0, removed: 0 };
  const outcomes = await forEachSource(sources, PARALLEL_SOURCES, nameOfAccess, async (access) => {
    for (const timeline of (await access.history({ sizes: true })).timelines) {
      const { written, removed } = await compactTimeline(access, timeline, reporterOf(options));
      total.written += written;
      total.removed += removed;
    }
    return nameOfAccess(access);
  });
  throwIfAnyFailed(outcomes);
  await sweepHeartbeats((sources[0] as Access).top.objects);
  return total;
}

/** `listed` has the sizes of its log objects, and may have only the later ones. */
export async function compactTimeline(
  access: Access,
  listed: Timeline,
  report: Report,
): Promise<CompactResult> {
  const locked = await lockedAfter(access, listed);
  let [timeline, groups] = [listed, groupsOf(listed, locked)];
  // Where even the oldest of them wait to be merged, so may those that were not listed. Under locks, only those can.
  if (listed.listedAfter > 0 && ((groups[0]?.length ?? 0) > 1 || access.locks.isAsked)) {
    timeline = (await access.history({ sizes: true })).find(listed.id) ?? listed;
    groups = groupsOf(timeline, locked);
  }
  let [written, removed] = [0, 0];
  for (const group of groups) {
    const [first, last] = [(group[0] as LogObject).first, (group.at(-1) as LogObject).end.position];
    // Those with the very span of a lone object are spared: two compactions could each pick the other.
    const within = timeline
      .logStartingIn(first, last)
      .filter(
        (each) =>
          !each.backup &&
          each.end.position <= last &&
          (group.length > 1 || each.first > first || each.end.position < last),
      );
    if (within.length === 0) continue;
    if (removed === 0) await checkMayDelete(access.vault);
    const keepers = await keepersOf(access, timeline, group);
    const stamps = keepers && (await readBack(access, keepers));
    if (!stamps) continue;
    // A forked copy's object has the same positions and other commits, so nothing here replaces it.
    const replaced = within.filter(({ end }) => stamps.get(end.position) === end.stamp);
    await access.vault.objects.delete(replaced.map(({ name }) => name));
    written += group.length > 1 ? keepers.length : 0;
    removed += replaced.length;
    await report({ step: "compact", position: last });
  }
  return { written, removed };
}

/** What is to hold a group's log. Undefined if a prune got there first. */
async function keepersOf(
  access: Access,
  timeline: Timeline,
  group: readonly LogObject[],
): Promise<readonly LogObject[] | undefined> {
  if (group.length === 1) return group;
  const [first, last] = [group[0] as LogObject, group.at(-1) as LogObject];
  return merge(access, timeline, first.first, last.end.position).catch(async (error) => {
    if (wasPruned(error)) return undefined;
    // A prune of this stretch also takes the new object, even before its upload is confirmed.
    const unconfirmed = isStillOpenError(error, "STORAGE_FAILED");
    if (unconfirmed && (await access.vault.objects.sizeOf(first.name)) === undefined)
      return undefined;
    throw error;
  });
}

/** The stamps of the batches that these objects hold, by position. Undefined if one has been deleted. */
async function readBack(
  access: Access,
  objects: readonly LogObject[],
): Promise<Map<number, string> | undefined> {
  const { vault } = access;
  const stamps = new Map<number, string>();
  for (const object of objects) {
    const stored = await vault.blocks(object.name).catch(async (error) => {
      if ((await vault.objects.sizeOf(object.name)) !== undefined) throw error;
    });
    if (!stored) return undefined;
    for (const batch of batchesIn(access, object, stored.blocks))
      stamps.set(endOf(batch).position, batch.stamp);
  }
  return stamps;
}

/** Neighbours that should be one object. The last object is never among them, so a listing always shows the head. */
function groupsOf(timeline: Timeline, lockedAfter: number): LogObject[][] {
  const groups: LogObject[][] = [];
  let [reached, bytes] = [0, Number.POSITIVE_INFINITY];
  // Prune cuts at Recovery Times, and can free only whole objects.
  const edges = timeline.backups
    .map(({ recoveryTime }) => recoveryTime.position)
    .sort((a, b) => a - b);
  const stretchOf = (position: number): number => countWhile(edges, (edge) => edge < position);
  const stepsBack = new Set(timeline.chronology.steps.map(({ after }) => after.position));
  for (const start of timeline.log) {
    if (start.end.position <= reached) continue;
    bytes = Number.POSITIVE_INFINITY;
    for (const object of timeline.cover(
      Math.max(reached, start.first - 1),
      Number.POSITIVE_INFINITY,
    ).objects) {
      const crosses = stretchOf(object.end.position) > stretchOf(reached);
      reached = object.end.position;
      // The names have to go on showing where a clock was put back.
      const mergeable = object.size < SMALL_LOG_BYTES && !object.backup && !stepsBack.has(reached);
      if (!mergeable || crosses || bytes >= GROUP_BYTES) {
        groups.push([]);
        bytes = mergeable ? 0 : Number.POSITIVE_INFINITY;
      }
      if (reached < timeline.head && reached <= lockedAfter && !object.backup)
        groups.at(-1)?.push(object);
      bytes += object.size;
    }
  }
  return groups.filter((group) => group.length > 0);
}

async function merge(
  access: Access,
  timeline: Timeline,
  first: number,
  last: number,
): Promise<LogObject[]> {
  const { objects, keys, compressor } = access.vault;
  // The locks on this log have ended, and a new one would keep it past its time.
  const vault = new Vault(objects.writingWith({ lockUntil: 0 }), keys, compressor);
  let writer: ArchiveWriter | undefined;
  try {
    for await (const batch of readArchive(access, timeline, { position: first - 1 }, last)) {
      writer ??= new ArchiveWriter(vault, timeline.id, {
        position: firstPositionOf(batch) - 1,
        time: 0,
        stamp: batch.previous,
      });
      await writer.add(batch);
    }
    await writer?.flush();
    return writer?.names.flatMap((name) => parseLogName(name) ?? []) ?? [];
  } finally {
    await writer?.settle();
  }
}
