import {
  type Driver,
  isStillOpenError,
  type RestoreTarget,
  type SourcePattern,
  StillOpenError,
} from "@stillopen/core";
import { forEachSource, throwIfAnyFailed } from "../each-source.js";
import type { History } from "../repository/history.js";
import { residentsAtTop } from "../repository/placement.js";
import type { Access, Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { unrecordedSources } from "../repository/sources.js";
import { isPattern } from "../sources/given.js";
import { noBackup } from "./choose.js";
import { holdsNoBackup } from "./first-deploy.js";
import { goalOf } from "./goal.js";
import { matchingPoints } from "./matching-points.js";
import type { RestoreOptions } from "./restore-into.js";
import type { RestoreResult } from "./result.js";

export const PARALLEL_RESTORES = 4;

type Target = RestoreTarget | Driver;

export interface StoredSource {
  readonly name: string;
  /** The name as a relative path, which cannot climb out of a folder. */
  readonly path: string;
  /** "store", or another kind of source. */
  readonly kind: string;
}

/** Where each source is to go: a pattern takes those that it would match, and a function may leave some out. */
export type Targets =
  SourcePattern | ((source: StoredSource) => Target | undefined | Promise<Target | undefined>);

export type SourceRestoreResult = (
  | RestoreResult
  | { readonly outcome: "skipped"; readonly reason: "deleted" | "not-yet-there" | "not-in-backup" }
) & {
  readonly source: string;
  /** When `protect` found that it had been deleted, if it did. */
  readonly deletedAt: number | undefined;
};

type RestoreOne = (from: Repository, to: Target, options: RestoreOptions) => Promise<RestoreResult>;

/** Restores every source. One that fails keeps no other from being restored, and is thrown at the end. */
export async function restoreAll(
  repository: Repository,
  targets: Targets,
  { all: _, skipDeleted, ...options }: RestoreOptions,
  restoreOne: RestoreOne,
): Promise<SourceRestoreResult[]> {
  checkCombination(targets, options);
  const { signal, backup } = options;
  // "10 minutes ago" has to be one time for all.
  const { time } = goalOf(options);
  if (options.ifBackedUp && (await holdsNoBackup(repository, signal))) return [];
  const top = await repository.whole.require(signal);
  const sources: { name: string; deletedAt?: number | undefined }[] = [
    ...(await residentsAtTop(top)),
    ...(await readSourceRecords(top.vault)),
    ...(await unrecordedSources(top)).flatMap(({ place }) => place ?? []),
  ];
  if (sources.length === 0)
    throw (await top.history()).unreadable[0]?.error ?? noBackup(repository.location);

  const histories = new Map<string, Promise<{ access: Access; history: History }>>();
  const read = (source: string): Promise<{ access: Access; history: History }> => {
    const reading =
      histories.get(source) ??
      repository
        .source(source)
        .require(signal)
        .then(async (access) => ({ access, history: await access.history({ from: Infinity }) }));
    histories.set(source, reading);
    return reading;
  };
  const live = sources.flatMap(({ name, deletedAt }) => (deletedAt === undefined ? [name] : []));
  const points =
    backup === undefined && options.mark === undefined
      ? await matchingPoints(live, read, time)
      : undefined;

  async function restoreSource(source: string, deletedAt: number | undefined) {
    const skipped = <const Reason>(reason: Reason) => ({ outcome: "skipped", reason }) as const;
    if (deletedAt !== undefined && (time === undefined ? skipDeleted : deletedAt <= time))
      return skipped("deleted");
    const handle = repository.source(source);
    const { history } = await read(source);
    const own = history.timelines.filter(({ latest }) => latest.member === source);
    const kind = own.at(-1)?.latest.kind;
    if (kind === undefined) {
      if (await holdsNoBackup(handle, signal)) return skipped("not-backed-up");
      throw history.unreadable[0]?.error ?? noBackup(repository.location);
    }
    const isSure = history.unreadable.length === 0;
    if (
      isSure &&
      backup &&
      !own.some(({ backups }) => backups.some(({ group }) => group === backup))
    )
      return skipped("not-in-backup");
    if (isSure && time !== undefined && cameAfter(history, source, time))
      return skipped("not-yet-there");

    const found = await openTargetFor(targets, source, kind);
    if (!found) return undefined;
    const { target, close } = found;
    try {
      const { position, warnings = [] } = points?.get(source) ?? {};
      const how = { ...options, source, position, at: position === undefined ? time : undefined };
      const result = await restoreOne(handle, target, how).catch((error) => {
        const timeline = time !== undefined && earlierBearer(history, source, time);
        if (!timeline || !isStillOpenError(error, "OUT_OF_RANGE")) throw error;
        return restoreOne(handle, target, { ...how, timeline });
      });
      return result.outcome === "skipped"
        ? result
        : { ...result, warnings: [...result.warnings, ...warnings] };
    } finally {
      await close();
    }
  }

  const outcomes = await forEachSource(
    sources,
    PARALLEL_RESTORES,
    ({ name }) => name,
    async ({ name: source, deletedAt }): Promise<SourceRestoreResult[]> => {
      const result = await restoreSource(source, deletedAt);
      return result ? [{ ...result, source, deletedAt }] : [];
    },
  );
  const results = outcomes.results.flat();
  throwIfAnyFailed({ ...outcomes, results });
  const misses: readonly unknown[] = ["not-yet-there", "not-in-backup"];
  if (results.some((each) => each.outcome !== "skipped" || !misses.includes(each.reason)))
    return results;
  throw new StillOpenError(
    "OUT_OF_RANGE",
    `No source at ${repository.location} has that point, or fits the target.`,
    {
      hint: "`list` shows the sources, and what can be restored.",
    },
  );
}

/** Undefined for a source that the targets leave out. */
export async function openTargetFor(
  targets: Targets,
  name: string,
  kind: string,
): Promise<{ target: Target; close(): Promise<void> } | undefined> {
  if (!isPattern(targets)) {
    const target = await targets({ name, path: pathOf(name), kind });
    return target && { target, close: async () => {} };
  }
  if (targets.kind !== kind || !targets.matches(name)) return undefined;
  const target = await targets.open(name);
  return { target, close: () => target.close() };
}

/** Whether a source's very first backup is later than a time. Where older ones were pruned, that is not known. */
function cameAfter({ timelines, leftovers }: History, source: string, time: number): boolean {
  const backups = timelines
    .flatMap((each) => each.backups)
    .filter(({ member }) => member === source);
  const isPruned = leftovers.removals.some(
    (each) => each.of === "log" || (each.of === "backup" && each.finished),
  );
  return !isPruned && backups.every(({ recoveryTime }) => recoveryTime.time > time);
}

/** Where a name has been used again since a time: the timeline that had it then. */
function earlierBearer({ timelines }: History, source: string, time: number): string | undefined {
  return timelines.findLast(
    ({ latest, backups }) =>
      latest.member === source && backups.some(({ end }) => end.time <= time),
  )?.id;
}

/** Sources with the same base name are named by their whole locations. */
function pathOf(name: string): string {
  const parts = name.replace(/^[a-z][a-z0-9+.-]*:\//i, "").split(/[\\/]/);
  return parts.filter((part) => !/^\.{0,2}$/.test(part)).join("/") || "source";
}

export function checkCombination(targets: unknown, options: RestoreOptions): void {
  if (typeof targets !== "function" && !isPattern(targets)) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "A restore of all sources needs a target for each.",
      {
        hint: 'Pass a pattern, such as await sqlite("tenants/**"), or a function from a source to its target.',
      },
    );
  }
  const ofOne = ["source", "timeline", "position", "dataSets", "survivingLogs", "logs"] as const;
  const given = ofOne.find((name) => options[name] !== undefined);
  if (!given) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `${given} is about one source, and does not go with all.`,
    {
      hint: "Choose the point by a time (--at), a mark, or a common point (--backup).",
    },
  );
}
