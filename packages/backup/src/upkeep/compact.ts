import {
  checkOptions,
  firstPositionOf,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
} from "@stillopen/core";
import { countWhile } from "@stillopen/objects";
import { type Report, reporterOf } from "../long-call.js";
import { readArchive } from "../repository/archive-reader.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import { batchesIn, type LogObject, parseLogName } from "../repository/log-object.js";
import { checkMayDelete } from "../repository/pruning-marks.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";

export interface CompactResult {
  readonly written: number;
  readonly removed: number;
  /** From `protect`: the repository refuses deletes, so it has stopped compacting. */
  readonly deniedDeletes?: boolean;
}

const SMALL_BYTES = 256 * 1024;
const GROUP_BYTES = 2 ** 20;

/** Merges small log objects. The old ones go only once the new one has been read back. */
export async function compact(
  repository: Repository,
  options: LongCallOptions = {},
): Promise<CompactResult> {
  checkOptions("compact", longCallEntries, options);
  checkRepository(repository);
  const access = await repository.require(options.signal);
  const total = { written: 0, removed: 0 };
  for (const timeline of (await access.history()).timelines) {
    const { written, removed } = await compactTimeline(access, timeline, reporterOf(options));
    total.written += written;
    total.removed += removed;
  }
  return total;
}

export async function compactTimeline(
  access: Access,
  timeline: Timeline,
  report: Report,
): Promise<CompactResult> {
  let [written, removed] = [0, 0];
  for (const group of groupsOf(timeline)) {
    const [first, last] = [(group[0] as LogObject).first, (group.at(-1) as LogObject).end.position];
    // Those with the very span of a lone object are spared: two compactions could each pick the other.
    const replaced = timeline.log.filter(
      (each) =>
        !each.backup &&
        each.first >= first &&
        each.end.position <= last &&
        (group.length > 1 || each.first > first || each.end.position < last),
    );
    if (replaced.length === 0) continue;
    if (removed === 0) await checkMayDelete(access.vault);
    const keepers = await keepersOf(access, timeline, group);
    if (!keepers) continue;
    await access.vault.objects.delete(replaced.map(({ name }) => name));
    written += group.length > 1 ? keepers.length : 0;
    removed += replaced.length;
    await report({ step: "compact", position: last });
  }
  return { written, removed };
}

/** What is to hold a group's log, once it has been read back. Undefined if someone else got there first. */
async function keepersOf(
  access: Access,
  timeline: Timeline,
  group: readonly LogObject[],
): Promise<readonly LogObject[] | undefined> {
  const { vault } = access;
  const [first, last] = [(group[0] as LogObject).first, (group.at(-1) as LogObject).end.position];
  const ifOvertaken = async (error: unknown): Promise<undefined> => {
    if (isStillOpenError(error, "RETIRED")) return;
    // A prune of this stretch also takes the new object, even before its upload is confirmed.
    const unconfirmed = isStillOpenError(error, "STORAGE_FAILED");
    if (!unconfirmed || (await vault.objects.sizeOf((group[0] as LogObject).name)) !== undefined)
      throw error;
  };
  const keepers =
    group.length === 1 ? group : await merge(access, timeline, first, last).catch(ifOvertaken);
  for (const object of keepers ?? []) {
    const stored = await vault.blocks(object.name).catch(async (error) => {
      if ((await vault.objects.sizeOf(object.name)) !== undefined) throw error;
    });
    if (!stored) return undefined;
    for (const _ of batchesIn(vault, object, stored.blocks));
  }
  return keepers;
}

/** Neighbours that should be one object. The last object is never among them, so a listing always shows the head. */
function groupsOf(timeline: Timeline): LogObject[][] {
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
      const mergeable = object.size < SMALL_BYTES && !object.backup && !stepsBack.has(reached);
      if (!mergeable || crosses || bytes >= GROUP_BYTES) {
        groups.push([]);
        bytes = mergeable ? 0 : Number.POSITIVE_INFINITY;
      }
      if (reached < timeline.head && !object.backup) groups.at(-1)?.push(object);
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
  let writer: ArchiveWriter | undefined;
  try {
    for await (const batch of readArchive(access, timeline, { position: first - 1 }, last)) {
      writer ??= new ArchiveWriter(access.vault, timeline.id, {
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
