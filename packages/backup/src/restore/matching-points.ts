// A folder's files go with a database's rows only at some points, which the folder's log and manifests name.
import { isStillOpenError, type Match } from "@stillopen/core";
import { forEachSource } from "../each-source.js";
import { readArchive } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import type { LogObject } from "../repository/log-object.js";
import type { Access } from "../repository/repository.js";
import { PARALLEL_SOURCES } from "../repository/sources.js";
import type { Range, Timeline } from "../repository/timeline.js";
import { isoOf } from "./time.js";

/** How many of a folder's commits are searched, which is about half an hour of a busy one's. */
const SEARCHED_COMMITS = 3600;
/** How far back the log is listed for that. */
const SEARCHED_MS = 60 * 60_000;

/** Where nobody has asked for a matching pair, no more than this span of a database's commits is given up for one. */
export const MOST_LOST_MS = 60_000;

/** A source that is to be restored with others, and its current timeline. */
export interface Part {
  readonly name: string;
  readonly access: Access;
  timeline: Timeline;
}

export interface MatchingPoint {
  /** Undefined where the source is restored as it would be alone. */
  readonly position: number | undefined;
  readonly warnings: readonly string[];
}

interface Candidate {
  readonly position: number;
  readonly time: number;
  readonly positions: Match;
  readonly lacks: number;
}

/**
 * By name: the latest points, no later than `time`, at which every folder has the files of the others' rows.
 * If they leave out more than `mostLostMs` of a source's commits, each source is restored as it would be alone.
 */
export async function matchingPoints(
  names: readonly string[],
  read: (name: string) => Promise<{ access: Access; history: History }>,
  time: number | undefined,
  mostLostMs = Infinity,
): Promise<Map<string, MatchingPoint>> {
  // A source that cannot be read, or has two current timelines, fails when its own turn comes.
  const { results } = await forEachSource(
    names,
    PARALLEL_SOURCES,
    String,
    async (name): Promise<Part[]> => {
      const { access, history } = await read(name);
      const [timeline, ...rivals] = history.currentOf(name);
      return timeline && rivals.length === 0 ? [{ name, access, timeline }] : [];
    },
  );
  const parts = results.flat();
  const points = new Map<string, MatchingPoint>();
  if (!hasPairs(parts)) return points;
  await listFurtherBack(parts, time);
  const pairing = await pair(parts, time, new KnownMatches());
  for (const [part, { position }] of mostLostMs < Infinity ? pairing : []) {
    if (isFolder(part) || (await spanAfter(part, position ?? Infinity)) <= mostLostMs) continue;
    return new Map(parts.map(({ name }) => [name, { position: undefined, warnings: [TOO_OLD] }]));
  }
  for (const [{ name, timeline }, { position, warnings }] of pairing) {
    const later = ofLaterPoints(timeline, position ?? Infinity, time);
    points.set(name, { position, warnings: [...later, ...warnings] });
  }
  return points;
}

export function isFolder({ timeline }: Pick<Part, "timeline">): boolean {
  return timeline.latest.observed === true;
}

function hasPairs(parts: readonly Part[]): boolean {
  return parts.some(isFolder) && !parts.every(isFolder);
}

/** The matching point can lie before a source's last backup, from which on its log has been listed so far. */
export async function listFurtherBack(parts: readonly Part[], time = Infinity): Promise<void> {
  const ends = parts.filter(isFolder).map(({ timeline }) => timeline.end.time);
  const earliest = Math.min(time, ...ends) - SEARCHED_MS;
  for (const part of parts) {
    const before = part.timeline.backupsOf().findLast(({ startedAt }) => startedAt < earliest);
    if (part.timeline.listedAfter <= (before?.recoveryTime.position ?? 0)) continue;
    const history = await part.access.history({ from: before?.end.position ?? 0 });
    part.timeline = history.find(part.timeline.id) ?? part.timeline;
  }
}

/** The latest matching points of these parts. Where no folder matches, only the folders are in the result. */
export async function pair(
  parts: readonly Part[],
  time: number | undefined,
  known: KnownMatches,
): Promise<Map<Part, MatchingPoint & { readonly time?: number | undefined }>> {
  const points: Awaited<ReturnType<typeof pair>> = new Map();
  if (!hasPairs(parts)) return points;
  const others = parts.filter((part) => !isFolder(part));
  const byTimeline = new Map(others.map((part) => [part.timeline.latest.source, part]));
  const isUsable = ({ positions }: Candidate): boolean => {
    const named = Object.entries(positions).flatMap(([id, position]) => {
      const part = byTimeline.get(id);
      return part ? [restores(part.timeline, position)] : [];
    });
    return named.length > 0 && !named.includes(false);
  };
  known.beginSearch();
  const searches = parts
    .filter(isFolder)
    .map((folder) => new Search(folder, time ?? Infinity, isUsable, known));
  const matched: Search[] = [];
  for (const search of searches) if (await search.at(0)) matched.push(search);
  const chosen = (await agreeing(matched, {})) ?? [];

  for (const search of searches) {
    const found = chosen[matched.indexOf(search)];
    const warnings = found ? [] : [UNMATCHED_FOLDER];
    if (found?.lacks)
      warnings.push(`At this point, ${found.lacks} of its files could not be backed up.`);
    points.set(search.part, { position: found?.position, warnings });
  }
  for (const [id, part] of chosen.length > 0 ? byTimeline : []) {
    const found = chosen.find(({ positions }) => id in positions);
    const warnings = found ? [] : [UNMATCHED_OTHER];
    points.set(part, { position: found?.positions[id], time: found?.time, warnings });
  }
  return points;
}

const UNMATCHED_FOLDER =
  "It was not backed up to one point with the other sources, so a row may lack its file.";
const UNMATCHED_OTHER = "No folder was backed up to one point with it, so a row may lack its file.";

const TOO_OLD =
  "It is restored to its latest point, so a row may lack its file. The last point at which the rows and the files match is much older, and restore --all gives it.";

/** How long a source went on committing after a position. Infinite if it was backed up again, or has no log to tell. */
export async function spanAfter({ access, timeline }: Part, position: number): Promise<number> {
  const { end, latest } = timeline;
  if (end.position <= position) return 0;
  if (latest.end.position > position || !restores(timeline, position + 1)) return Infinity;
  for await (const { time } of readArchive(access, timeline, { position }, position + 1))
    return end.time - time;
  return Infinity;
}

function ofLaterPoints({ end }: Timeline, position: number, time: number | undefined): string[] {
  if (time !== undefined || end.position <= position) return [];
  return [
    `It is restored to the last point at which the rows and the files match. Restored alone (--source), it goes on to position ${end.position}, of ${isoOf(end.time)}.`,
  ];
}

const presentRanges = new WeakMap<Timeline, readonly Range[]>();

function restores(timeline: Timeline, position: number): boolean {
  const ranges = presentRanges.get(timeline) ?? timeline.presentRanges();
  presentRanges.set(timeline, ranges);
  return ranges.some(({ from, to }) => from.position <= position && position <= to.position);
}

/** A candidate of each folder, such that all ask for the same position of any source. */
async function agreeing(
  [search, ...rest]: readonly Search[],
  fixed: Match,
): Promise<Candidate[] | undefined> {
  if (!search) return [];
  for (let index = 0; ; index++) {
    const candidate = await search.at(index);
    if (!candidate) return undefined;
    if (
      Object.entries(candidate.positions).some(
        ([id, position]) => (fixed[id] ?? position) !== position,
      )
    )
      continue;
    const others = await agreeing(rest, { ...fixed, ...candidate.positions });
    if (others) return [candidate, ...others];
  }
}

/** One folder's usable candidates, newest first. It reads no more of the log than is asked for. */
class Search {
  readonly part: Part;
  readonly #found: Candidate[] = [];
  readonly #rest: AsyncGenerator<Candidate>;
  readonly #isUsable: (candidate: Candidate) => boolean;

  constructor(
    part: Part,
    time: number,
    isUsable: (candidate: Candidate) => boolean,
    known: KnownMatches,
  ) {
    this.part = part;
    this.#rest = candidatesOf(part, time, known);
    this.#isUsable = (each) =>
      each.time <= time && restores(part.timeline, each.position) && isUsable(each);
  }

  async at(index: number): Promise<Candidate | undefined> {
    while (this.#found.length <= index) {
      const { done, value } = await this.#rest.next();
      if (done) return undefined;
      if (this.#isUsable(value)) this.#found.push(value);
    }
    return this.#found[index];
  }
}

async function* candidatesOf(
  { access, timeline }: Part,
  time: number,
  known: KnownMatches,
): AsyncGenerator<Candidate> {
  const backups = timeline.backupsOf().filter(({ end }) => end.time <= time);
  const log = timeline.log.filter((_, index) => (timeline.log[index - 1]?.end.time ?? 0) <= time);
  const newestFirst = [...log, ...backups]
    .sort((a, b) => a.end.position - b.end.position)
    .reverse();
  const oldest = (newestFirst[0]?.end.position ?? 0) - SEARCHED_COMMITS;
  for (const each of newestFirst) {
    const { position } = each.end;
    if (position < oldest) return;
    if ("recoveryTime" in each) {
      // The databases' point is later than the start of the folder's copy.
      if (each.match) yield { position, time: each.endedAt, positions: each.match, lacks: 0 };
      // Whoever backed the folder up by itself wants that, and not a pair from before.
      else if (each.noLog) return;
      continue;
    }
    yield* await known.of(each.name, () => candidatesIn({ access, timeline }, each));
  }
}

/** Newest first. */
async function candidatesIn(
  { access, timeline }: Omit<Part, "name">,
  { first, end }: LogObject,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  try {
    const log = readArchive(access, timeline, { position: first - 1 }, end.position);
    for await (const { commits, time } of log) {
      for (const { position, events } of commits)
        for (const event of events)
          if (event.type === "match") candidates.push({ ...event, position, time });
    }
  } catch (error) {
    // The start of an object can lie in what a prune has cut.
    if (!isStillOpenError(error, "RETIRED")) throw error;
  }
  return candidates.reverse();
}

/** What the last search read in log objects, so that the next one downloads only those that are new. */
export class KnownMatches {
  #last = new Map<string, readonly Candidate[]>();
  #current = new Map<string, readonly Candidate[]>();

  beginSearch(): void {
    [this.#last, this.#current] = [this.#current, new Map()];
  }

  async of(object: string, read: () => Promise<Candidate[]>): Promise<readonly Candidate[]> {
    const candidates = this.#last.get(object) ?? (await read());
    this.#current.set(object, candidates);
    return candidates;
  }
}
