import {
  type BackupMode,
  checkOptions,
  type Point,
  type RecoveryBasis,
  signalSchema,
} from "@stillopen/core/internal";
import { countWhile, readAhead } from "@stillopen/objects/internal";
import type { OptionsOf } from "./options/option.js";
import { oneSourceEntries } from "./options/upkeep.js";
import { holeError } from "./repository/archive-reader.js";
import type { Moment } from "./repository/chronology.js";
import { type Heartbeat, readHeartbeats } from "./repository/heartbeat.js";
import type { Manifest } from "./repository/manifest.js";
import type { Mark } from "./repository/marks.js";
import { hiddenBackups } from "./repository/older-versions.js";
import { pulsesOf } from "./repository/place.js";
import { sortOutMarks } from "./repository/real-marks.js";
import { type Access, checkRepository, type Repository } from "./repository/repository.js";
import { PARALLEL_SOURCES, requireSources } from "./repository/sources.js";
import type { Range, Timeline } from "./repository/timeline.js";

export interface BackupInfo extends Moment {
  readonly id: string;
  readonly timeline: string;
  /** The source's name in the repository. */
  readonly source: string;
  /** "store", or another kind of source. */
  readonly kind: string;
  readonly mode: BackupMode;
  readonly basis: RecoveryBasis;
  /** Set for an increment. */
  readonly parent: string | undefined;
  /** True for a backup of chosen data sets. */
  readonly partial: boolean;
  /** Shared by the backups of several sources at one common point. */
  readonly group: string | undefined;
  /** Sentences on what a folder's backup should have and lacks. Undefined if it is complete. */
  readonly incomplete: readonly string[] | undefined;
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
  readonly source: string;
  /** "store", or another kind of source. */
  readonly kind: string;
  /** Whether a restore takes it unasked. If several of one source are, a restore asks which. */
  readonly current: boolean;
  /** Where it was restored from. */
  readonly parent: { readonly timeline: string; readonly position: number } | undefined;
  /** Of the whole source. */
  readonly ranges: readonly RestorableRange[];
  /** Those that lie in a range. */
  readonly marks: readonly Mark[];
}

export interface Listing {
  readonly location: string;
  readonly encrypted: boolean;
  /** Those that have a backup. `deletedAt` is when `protect` found that one had been deleted. */
  readonly sources: readonly { readonly name: string; readonly deletedAt: number | undefined }[];
  readonly timelines: readonly TimelineInfo[];
  readonly backups: readonly BackupInfo[];
  /** Damage that shows without reading the data. `verify` finds the rest. */
  readonly problems: readonly string[];
}

const momentOf = ({ position, time }: Point): Moment => ({ position, time });

export function backupInfoOf(manifest: Manifest): BackupInfo {
  const { id, timeline, member, mode, basis, parent, group, startedAt, copyBytes, logBytes } =
    manifest;
  return {
    id,
    timeline,
    source: member,
    kind: manifest.kind,
    mode,
    basis,
    parent,
    partial: manifest.chosen !== undefined,
    group,
    incomplete: manifest.incomplete,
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

export interface ListOptions extends OptionsOf<typeof oneSourceEntries> {
  readonly signal?: AbortSignal | undefined;
}

/** A repository's sources, timelines, restorable ranges, marks and backups. */
export async function list(repository: Repository, options: ListOptions = {}): Promise<Listing> {
  checkOptions("list", { ...oneSourceEntries, signal: signalSchema }, options);
  checkRepository(repository);
  const accesses = await requireSources(repository, options);
  const { top } = accesses[0] as Access;
  const heartbeats = await readHeartbeats(top);
  const parts: Part[] = [];
  for await (const part of readAhead(accesses, PARALLEL_SOURCES, (each) =>
    listSource(each, heartbeats),
  ))
    parts.push(part);
  const isEmpty = parts.every(({ backups }) => backups.length === 0);
  const hidden = isEmpty ? await hiddenBackups(top.objects, accesses[0]) : undefined;
  const isWanted = (name: string): boolean => name === (options.source ?? name);
  return {
    location: repository.location,
    encrypted: top.keys.current.secret !== undefined,
    sources: parts.flatMap(({ sources }) => sources).filter(({ name }) => isWanted(name)),
    timelines: parts.flatMap(({ timelines }) => timelines).filter(({ source }) => isWanted(source)),
    backups: parts.flatMap(({ backups }) => backups).filter(({ source }) => isWanted(source)),
    problems: [...parts.flatMap(({ problems }) => problems), ...(hidden ? [hidden.message] : [])],
  };
}

type Part = Omit<Listing, "location" | "encrypted">;

async function listSource(access: Access, heartbeats: readonly Heartbeat[]): Promise<Part> {
  const { vault, place, top } = access;
  const [history, record] = await Promise.all([access.history(), place?.record(top)]);
  const pulses = pulsesOf(place, heartbeats, record);
  const { timelines, current, backups } = history;

  async function infoOf(timeline: Timeline): Promise<TimelineInfo> {
    const { ancestry, member, kind } = timeline.standing;
    const [fork] = ancestry.ancestors;
    timeline.addPulses(pulses);
    const ranges = timeline.presentRanges();
    const restorable = ({ position }: Mark): boolean =>
      position <=
      (ranges[countWhile(ranges, ({ from }) => from.position <= position) - 1]?.to.position ?? -1);
    return {
      id: timeline.id,
      source: member,
      kind,
      current: current.includes(timeline),
      parent: fork && { timeline: fork.timeline, position: fork.position },
      ranges: ranges.map(rangeInfoOf),
      marks: (await sortOutMarks(access, history, timeline)).marks.filter(restorable),
    };
  }

  return {
    sources: history.members.map((name) => ({ name, deletedAt: record?.deletedAt })),
    timelines: await Promise.all(timelines.map(infoOf)),
    backups: backups.map(backupInfoOf),
    problems: [
      ...history.problemsOf(vault),
      ...timelines.flatMap((timeline) =>
        timeline.holes().map((hole) => holeError(vault, timeline, hole).message),
      ),
    ],
  };
}
