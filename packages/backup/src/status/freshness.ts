import {
  checkOptions,
  type ObjectInfo,
  StillOpenError,
  signalSchema,
} from "@stillopen/core/internal";
import { whatIsAt } from "@stillopen/objects/internal";
import { millisecondsOf } from "../duration.js";
import type { OptionsOf } from "../options/option.js";
import { statusEntries } from "../options/protect.js";
import { oneSourceEntries } from "../options/upkeep.js";
import { isFuture } from "../repository/chronology.js";
import {
  type Heartbeat,
  type Pulse,
  protectionOf,
  readHeartbeats,
} from "../repository/heartbeat.js";
import { parseLogName } from "../repository/log-object.js";
import { parsePublication } from "../repository/manifest.js";
import { withOlderVersions } from "../repository/older-versions.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { ofSilence } from "../repository/silence.js";
import { doesNotOpen } from "../repository/small-objects.js";
import { parseRecordName, splitSourceName } from "../repository/source-records.js";
import { requireSources } from "../repository/sources.js";
import { MAX_LAG_MS } from "./repository-status.js";

const DAY_MS = 86_400_000;

const UNDATED =
  "It has no heartbeat and no log, and its backups are of format 1, so only the passphrase shows its age.";

export interface FreshnessOptions
  extends OptionsOf<typeof statusEntries & typeof oneSourceEntries> {
  readonly signal?: AbortSignal | undefined;
}

export interface SourceFreshness {
  /** Its name. That takes the passphrase. */
  readonly source: string | undefined;
  /** The id of its folder of `sources/`, if it has one. */
  readonly id: string | undefined;
  readonly timeline: string;
  /** The repository has the log up to here. */
  readonly position: number;
  /** The last time at which it was known to have every commit, and how long ago that is. */
  readonly currentAt: number;
  readonly lagMs: number;
  /** Nothing more is expected of one that `protect` saw deleted. */
  readonly deleted: boolean;
  readonly bytes: number;
}

export interface Freshness {
  readonly location: string;
  /** "silent" is a `protect` that has missed its heartbeats, and "none" a repository that only takes backups. */
  readonly protection: "alive" | "silent" | "stopped" | "none";
  readonly heartbeatAt: number | undefined;
  readonly sources: readonly SourceFreshness[];
  readonly bytes: number;
  /** What the commits of the last 24 hours take. */
  readonly logBytesPerDay: number;
  readonly problems: readonly string[];
  /** With `asOf`: the sources that may lack versions which have expired. */
  readonly warnings: readonly string[];
  readonly healthy: boolean;
}

type Reach = Pick<SourceFreshness, "timeline" | "position" | "currentAt">;

/** What the names of one source's objects show. */
interface Stored {
  bytes: number;
  logBytesPerDay: number;
  hasBackup: boolean;
  /** Its last commit or backup. */
  newest: Reach | undefined;
  record: { readonly number: number; readonly isDeleted: boolean } | undefined;
}

/** Whether protection is alive, from the repository alone. Opened with `lazy`, that needs no passphrase. */
export async function freshness(
  repository: Repository,
  options: FreshnessOptions = {},
): Promise<Freshness> {
  checkOptions(
    "freshness",
    { ...statusEntries, ...oneSourceEntries, signal: signalSchema },
    options,
  );
  checkRepository(repository);
  const { location } = repository;
  const objects = repository.objectsWith(options.signal);
  if ((await whatIsAt(objects)) !== "repository") {
    const absent = new StillOpenError(
      "REPOSITORY_NOT_FOUND",
      `There is no repository at ${location}.`,
      {
        hint: "Check the location. The first backup creates a repository.",
      },
    );
    throw await withOlderVersions(objects, absent);
  }
  const isOfOne = options.source !== undefined || repository.placement !== undefined;
  const opened = await requireSources(repository, options).catch((error) => {
    if (isOfOne || !doesNotOpen(error)) throw error;
    return [];
  });
  const byId = new Map(opened.map((access) => [access.place?.id ?? "", access]));
  const stored = storedIn(await objects.list(""));
  const heartbeats = await readHeartbeats(objects);
  const said = lastSaidOfEach(heartbeats);
  const maxLagMs =
    options.maxLag === undefined ? undefined : millisecondsOf("maxLag", options.maxLag);
  const now = repository.asOf ?? Date.now();
  const wanted = [...stored].filter(([id]) => !isOfOne || byId.has(id));
  const [sources, problems, heard] = [
    [] as SourceFreshness[],
    [] as string[],
    new Set<Heartbeat>(),
  ];

  for (const [id, own] of wanted.filter(([, { hasBackup }]) => hasBackup)) {
    const access = byId.get(id);
    const history =
      id === "" ? await access?.history({ from: Infinity }).catch(() => {}) : undefined;
    // Format 1 has no time in a receipt's name, so only the key dates its backups.
    const newest = (history?.backups ?? []).reduce(
      (found, { timeline, end, endedAt }) =>
        later(found, { timeline, position: end.position, currentAt: endedAt }),
      own.newest,
    );
    const last = said.get(id);
    // Backups that go on long after a protect was stopped are the source's routine now.
    const isOver = last?.heartbeat.isLast && newest && newest.currentAt > last.heartbeat.time;
    const deleted = own.record?.isDeleted ?? false;
    const { heartbeat, pulses = [] } = (!isOver && !deleted && last) || {};
    if (heartbeat) heard.add(heartbeat);
    const reaches = heartbeat
      ? pulses.map((pulse) => furthest(pulse, newest))
      : [newest ?? []].flat();
    const of =
      id === "" ? "" : `Source ${access?.place ? JSON.stringify(access.place.name) : id}: `;
    if (reaches.length === 0) problems.push(of + UNDATED);
    if (heartbeat && protectionOf(heartbeat, now) === "alive")
      for (const [task, code] of pulses.flatMap(({ failing }) => Object.entries(failing)))
        problems.push(`${of}The last ${task} failed, with ${code}.`);
    const usualMs = heartbeat
      ? MAX_LAG_MS.protected + heartbeat.everyMs + heartbeat.shipEveryMs
      : MAX_LAG_MS.otherwise;
    for (const { timeline, position, currentAt } of reaches) {
      const source = access?.place?.name ?? history?.find(timeline)?.latest.member;
      const lagMs = Math.max(now - currentAt, 0);
      sources.push({
        source,
        id: id || undefined,
        timeline,
        position,
        currentAt,
        lagMs,
        deleted,
        bytes: own.bytes,
      });
      if (!deleted && lagMs > (maxLagMs ?? usualMs))
        problems.push(
          `${of}Timeline ${timeline} was last known to be current ${Math.round(lagMs / 1000)} s ago.`,
        );
    }
  }

  // A fleet speaks even while it has no source, or none that it can protect.
  const [latest] = heartbeats;
  if (latest && !isOfOne && (latest.unprotected || latest.sources.length === 0) && !latest.isLast)
    heard.add(latest);
  const states = [...heard].map((heartbeat) => protectionOf(heartbeat, now));
  const protection =
    (["silent", "alive", "stopped"] as const).find((each) => states.includes(each)) ?? "none";
  const ofProtection = [...heard].flatMap((each) =>
    problemsIn(each, protectionOf(each, now), isOfOne),
  );
  const awaitsSources = protection === "alive" && latest?.sources.length === 0;
  if (!awaitsSources && !wanted.some(([, { hasBackup }]) => hasBackup))
    ofProtection.unshift("Its first backup has not finished.");
  const total = (field: "bytes" | "logBytesPerDay"): number =>
    wanted.reduce((sum, [, own]) => sum + own[field], 0);
  return {
    location,
    protection,
    heartbeatAt: latest?.time,
    sources: sources.sort((a, b) => ((a.source ?? "") < (b.source ?? "") ? -1 : 1)),
    bytes: total("bytes"),
    logBytesPerDay: total("logBytesPerDay"),
    problems: [...ofProtection, ...problems],
    warnings: sources.flatMap(({ deleted, currentAt, id, source }) =>
      deleted ? [] : ofSilence(repository.asOf, currentAt, id && (source ?? id)),
    ),
    healthy: ofProtection.length + problems.length === 0,
  };
}

/** By the id of each source, which is "" at the top. */
function storedIn(all: readonly ObjectInfo[]): Map<string, Stored> {
  const [found, now] = [new Map<string, Stored>(), Date.now()];
  for (const { name: whole, size } of all) {
    const record = parseRecordName(whole);
    const [id, name] = record ? [record.id, ""] : splitSourceName(whole);
    const own = found.get(id) ?? {
      bytes: 0,
      logBytesPerDay: 0,
      hasBackup: false,
      newest: undefined,
      record,
    };
    found.set(id, own);
    own.bytes += size;
    if (record && record.number >= (own.record?.number ?? 0)) own.record = record;
    const log = parseLogName(name);
    const backup = log ? undefined : parsePublication(name);
    own.hasBackup ||= backup !== undefined;
    if (log) {
      const { position, time } = log.end;
      own.newest = later(own.newest, { timeline: log.timeline, position, currentAt: time });
      if (time > now - DAY_MS && !isFuture(time, now)) own.logBytesPerDay += size;
    } else if (backup?.endedAt !== undefined) {
      const { timeline, end: position, endedAt: currentAt } = backup;
      own.newest = later(own.newest, { timeline, position, currentAt });
    }
  }
  return found;
}

/** What a wrong clock has dated in the future must not pass for the newest. */
function later(known: Reach | undefined, other: Reach): Reach | undefined {
  return isFuture(other.currentAt, Date.now()) || (known && known.currentAt > other.currentAt)
    ? known
    : other;
}

/** Shipments go on between heartbeats. */
function furthest(said: Pulse, newest: Reach | undefined): Reach {
  if (newest?.timeline !== said.timeline || newest.position <= said.position) return said;
  return { ...newest, currentAt: Math.max(said.currentAt, newest.currentAt) };
}

/** Several processes can each speak for some of the sources. `heartbeats` are newest first. */
function lastSaidOfEach(
  heartbeats: readonly Heartbeat[],
): Map<string, { heartbeat: Heartbeat; pulses: Pulse[] }> {
  const found = new Map<string, { heartbeat: Heartbeat; pulses: Pulse[] }>();
  for (const heartbeat of heartbeats) {
    for (const pulse of heartbeat.sources) {
      const last = found.get(pulse.source ?? "") ?? { heartbeat, pulses: [] };
      found.set(pulse.source ?? "", last);
      if (last.heartbeat === heartbeat) last.pulses.push(pulse);
    }
  }
  return found;
}

function problemsIn(
  { time, unprotected = {} }: Heartbeat,
  protection: Freshness["protection"],
  isOfOne: boolean,
): string[] {
  const since = new Date(time).toISOString();
  if (protection === "stopped") return [`Protection was stopped at ${since}.`];
  if (protection === "silent") return [`There has been no heartbeat since ${since}.`];
  return Object.entries(isOfOne ? {} : unprotected).map(
    ([code, count]) =>
      `${count} of the sources cannot be protected, with ${code}. The log of protect has their names.`,
  );
}
