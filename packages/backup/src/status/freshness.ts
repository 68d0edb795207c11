import { checkOptions, StillOpenError, signalSchema } from "@stillopen/core/internal";
import { whatIsAt } from "@stillopen/objects/internal";
import { millisecondsOf } from "../duration.js";
import type { OptionsOf } from "../options/option.js";
import { statusEntries } from "../options/protect.js";
import { isFuture } from "../repository/chronology.js";
import { type Heartbeat, readHeartbeats } from "../repository/heartbeat.js";
import { parseLogName } from "../repository/log-object.js";
import { parsePublication } from "../repository/manifest.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { MAX_LAG_MS } from "./repository-status.js";

const DAY_MS = 86_400_000;
const SILENCE_SLACK_MS = 5000;

export interface FreshnessOptions extends OptionsOf<typeof statusEntries> {
  readonly signal?: AbortSignal | undefined;
}

export interface SourceFreshness {
  readonly timeline: string;
  /** The repository has the log up to here. */
  readonly position: number;
  /** The last time at which it was known to have every commit, and how long ago that is. */
  readonly currentAt: number;
  readonly lagMs: number;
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
  readonly healthy: boolean;
}

/** Whether protection is alive, from the repository alone. Opened with `lazy`, that needs no passphrase. */
export async function freshness(
  repository: Repository,
  options: FreshnessOptions = {},
): Promise<Freshness> {
  checkOptions("freshness", { ...statusEntries, signal: signalSchema }, options);
  checkRepository(repository);
  const { location } = repository;
  const objects = repository.objectsWith(options.signal);
  if ((await whatIsAt(objects)) !== "repository") {
    throw new StillOpenError("REPOSITORY_NOT_FOUND", `There is no repository at ${location}.`, {
      hint: "Check the location. The first backup creates a repository.",
    });
  }
  const all = await objects.list("");
  const [last] = await readHeartbeats(objects);
  const now = Date.now();
  const log = all
    .flatMap(({ name, size }) => parseLogName(name, size) ?? [])
    .filter(({ end }) => !isFuture(end.time, now));
  const newest = log.reduce((a, b) => (a && a.end.time > b.end.time ? a : b), log[0]);
  const shipped = newest && {
    timeline: newest.timeline,
    position: newest.end.position,
    currentAt: newest.end.time,
  };
  // Backups that go on long after a protect was stopped are the repository's routine now.
  const heartbeat = last?.isLast && shipped && shipped.currentAt > last.time ? undefined : last;
  const sources = (heartbeat?.sources ?? (shipped ? [shipped] : [])).map((said) => {
    const isOutdated = shipped?.timeline === said.timeline && shipped.position > said.position;
    const { timeline, position } = isOutdated ? shipped : said;
    const currentAt = Math.max(said.currentAt, isOutdated ? shipped.currentAt : 0);
    return { timeline, position, currentAt, lagMs: Math.max(now - currentAt, 0) };
  });

  const protection = protectionOf(heartbeat, now);
  const usualMs = heartbeat
    ? MAX_LAG_MS.protected + heartbeat.everyMs + heartbeat.shipEveryMs
    : MAX_LAG_MS.otherwise;
  const limitMs = options.maxLag === undefined ? usualMs : millisecondsOf("maxLag", options.maxLag);
  const problems = [
    ...(all.some(({ name }) => parsePublication(name))
      ? []
      : ["Its first backup has not finished."]),
    ...(heartbeat ? problemsIn(heartbeat, protection) : []),
    ...(sources.length > 0
      ? []
      : [
          "It has no heartbeat and no log, so nothing shows its age without the passphrase. Use list, or the source's status.",
        ]),
    ...sources.flatMap(({ timeline, lagMs }) =>
      lagMs > limitMs
        ? [`Timeline ${timeline} was last known to be current ${Math.round(lagMs / 1000)} s ago.`]
        : [],
    ),
  ];
  const sizeOf = (some: readonly { size: number }[]): number =>
    some.reduce((sum, { size }) => sum + size, 0);
  return {
    location,
    protection,
    heartbeatAt: last?.time,
    sources,
    bytes: sizeOf(all),
    logBytesPerDay: sizeOf(log.filter(({ end }) => end.time > now - DAY_MS)),
    problems,
    healthy: problems.length === 0,
  };
}

function protectionOf(heartbeat: Heartbeat | undefined, now: number): Freshness["protection"] {
  if (!heartbeat) return "none";
  if (heartbeat.isLast) return "stopped";
  // One may be missed, and the two clocks may differ a little.
  return now - heartbeat.time > 2 * heartbeat.everyMs + SILENCE_SLACK_MS ? "silent" : "alive";
}

function problemsIn({ time, sources }: Heartbeat, protection: Freshness["protection"]): string[] {
  const since = new Date(time).toISOString();
  if (protection === "stopped") return [`Protection was stopped at ${since}.`];
  if (protection === "silent") return [`There has been no heartbeat since ${since}.`];
  return sources.flatMap(({ failing }) =>
    Object.entries(failing).map(([task, code]) => `The last ${task} failed, with ${code}.`),
  );
}
