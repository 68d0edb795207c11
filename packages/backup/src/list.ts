import {
  type BackupMode,
  checkOptions,
  type Point,
  type RecoveryBasis,
  signalSchema,
} from "@stillopen/core";
import type { Manifest } from "./repository/manifest.js";
import { checkRepository, type Repository } from "./repository/repository.js";
import type { Range } from "./repository/timeline.js";

export interface Moment {
  readonly position: number;
  /** Milliseconds since 1970. */
  readonly time: number;
}

export interface BackupInfo extends Moment {
  readonly id: string;
  readonly timeline: string;
  readonly mode: BackupMode;
  readonly basis: RecoveryBasis;
  /** `position` and `time` are the end of the copy: the first point that it restores to. */
  readonly recoveryTime: Moment;
  readonly startedAt: number;
  readonly dataSets: readonly { readonly name: string; readonly count: number }[];
  /** As stored. */
  readonly copyBytes: number;
  readonly logBytes: number;
}

/** Every position from `from` to `to` restores, and every time from `from` up to `until`. */
export interface RestorableRange {
  readonly from: Moment;
  readonly to: Moment;
  readonly until: number;
}

export interface TimelineInfo {
  readonly id: string;
  /** Whether a restore takes it unasked. If several are, a restore asks which. */
  readonly current: boolean;
  /** Where it was restored from. */
  readonly parent: { readonly timeline: string; readonly position: number } | undefined;
  readonly ranges: readonly RestorableRange[];
}

export interface Listing {
  readonly location: string;
  readonly encrypted: boolean;
  readonly timelines: readonly TimelineInfo[];
  readonly backups: readonly BackupInfo[];
  /** Damage that shows without reading the data. `verify` finds the rest. */
  readonly problems: readonly string[];
}

const momentOf = ({ position, time }: Point): Moment => ({ position, time });

export function backupInfoOf(manifest: Manifest): BackupInfo {
  const { id, timeline, mode, basis, startedAt, copyBytes, logBytes } = manifest;
  return {
    id,
    timeline,
    mode,
    basis,
    recoveryTime: momentOf(manifest.recoveryTime),
    ...momentOf(manifest.end),
    startedAt,
    dataSets: manifest.dataSets.map(({ name, count }) => ({ name, count })),
    copyBytes,
    logBytes,
  };
}

export function rangeInfoOf({ from, to, until }: Range): RestorableRange {
  return { from: momentOf(from), to: momentOf(to), until };
}

/** A repository's timelines, restorable ranges and backups. */
export async function list(
  repository: Repository,
  options: { readonly signal?: AbortSignal | undefined } = {},
): Promise<Listing> {
  checkOptions("list", { signal: signalSchema }, options);
  checkRepository(repository);
  const { vault, history } = await repository.require(options.signal);
  const { timelines, current, unreadable } = await history();
  return {
    location: repository.location,
    encrypted: vault.keys.current.secret !== undefined,
    timelines: timelines.map((timeline) => {
      const [fork] = timeline.standing.ancestry.ancestors;
      return {
        id: timeline.id,
        current: current.includes(timeline),
        parent: fork && { timeline: fork.timeline, position: fork.position },
        ranges: timeline.presentRanges().map(rangeInfoOf),
      };
    }),
    backups: timelines.flatMap(({ backups }) => backups.map(backupInfoOf)),
    problems: [
      ...unreadable.map(({ error }) => error.message),
      ...timelines.flatMap(({ missing }) =>
        missing.map(({ name }) => `Object ${vault.objects.describe(name)} is missing.`),
      ),
    ],
  };
}
