import {
  type Commit,
  checkOptions,
  type LongCallOptions,
  longCallEntries,
  type RowCounts,
  type SchemaChange,
  tableNotFound,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { LOG_LIMIT, logEntries } from "../options/past.js";
import { type GoalOptions, goalEntries, timelineEntries } from "../options/restore.js";
import { timeOf } from "../restore/time.js";
import { Line, type LineOptions, type Subject } from "./line.js";
import { replays } from "./readers.js";
import { RecordRows } from "./record-rows.js";
import { Replays } from "./replays.js";

/** A position, a time or a mark ends the list there. */
export interface LogOptions
  extends OptionsOf<typeof logEntries>,
    GoalOptions,
    LineOptions,
    LongCallOptions {}

export interface LoggedCommit {
  readonly position: number;
  readonly time: number;
  /** By table. One that did not change is left out. */
  readonly tables: Readonly<Record<string, RowCounts>>;
  readonly schema?: readonly SchemaChange[];
  readonly mark?: string;
}

export interface Log {
  readonly timeline: string;
  /** Oldest first. */
  readonly commits: readonly LoggedCommit[];
  /** The positions, among those that were searched, whose commits cannot be read. */
  readonly gaps: readonly { readonly from: number; readonly to: number }[];
}

/** A commit, which is looked into only if its time fits. */
interface Candidate {
  readonly commit: Commit;
  readonly time: number;
  count(): Promise<Map<string, RowCounts>>;
  schemaChanges(): Promise<SchemaChange[]>;
}

interface Candidates {
  between(from: number, through: number): AsyncIterable<Candidate>;
  /** Undefined if it cannot tell. */
  tables(): Promise<readonly string[] | undefined>;
}

/** The search goes back from the head in stretches. Each replays the log since a backup, so they grow quickly. */
const STRETCH = { firstWithFilter: 4096, growth: 8 };

export const lineEntries = {
  ...timelineEntries,
  repository: v.optional(v.unknown()),
  ...longCallEntries,
};

/** The newest commits of a repository or of a live source, with how many rows each changed. */
export async function log(of: Subject, options: LogOptions = {}): Promise<Log> {
  checkOptions("log", { ...logEntries, ...goalEntries, ...lineEntries }, options);
  const { tables, minRows = 0, limit = LOG_LIMIT } = options;
  const [since, until] = [options.since, options.until].map((time) =>
    time === undefined ? undefined : timeOf(time),
  );
  await using line = await Line.open(of, options);
  const candidates = candidatesIn(line, options);
  const { first, last } = boundsOf(line, since, until, await line.positionOf(options));

  let commits: LoggedCommit[] = [];
  const gaps: { from: number; to: number }[] = [];
  const isFiltered = tables !== undefined || minRows > 0 || until !== undefined;
  let size = isFiltered ? Math.max(limit, STRETCH.firstWithFilter) : limit;
  for (let through = last; through >= first && commits.length < limit; size *= STRETCH.growth) {
    const from = Math.max(first, Math.floor(through - size + 1));
    const found: LoggedCommit[] = [];
    let next = from;
    for await (const candidate of candidates.between(from, through)) {
      const { commit, time } = candidate;
      if (commit.position > next) gaps.push({ from: next, to: commit.position - 1 });
      next = commit.position + 1;
      if (time < (since ?? time) || time > (until ?? time)) continue;
      const logged = await loggedOf(candidate);
      const rows = rowsIn(logged);
      if (rows >= minRows && (!tables || rows > 0 || logged.schema)) found.push(logged);
      if (found.length > 2 * limit) found.splice(0, found.length - limit);
    }
    if (next <= through) gaps.push({ from: next, to: through });
    commits = found.concat(commits).slice(-limit);
    through = from - 1;
  }
  if (tables && commits.length === 0) checkTables(tables, await candidates.tables());
  // What came before the first backup is no gap in a repository.
  const { history, timeline } = line.archive ?? {};
  const oldest = timeline && history?.lineOf(timeline).at(-1)?.timeline.backups[0];
  const floor = (commits.length < limit ? oldest?.end.position : commits[0]?.position) ?? 0;
  const above = gaps.flatMap(({ from, to }) =>
    to > floor ? [{ from: Math.max(from, floor + 1), to }] : [],
  );
  return { timeline: line.timeline, commits, gaps: joined(above) };
}

function rowsIn({ tables }: Pick<LoggedCommit, "tables">): number {
  return Object.values(tables).reduce(
    (sum, each) => sum + each.inserted + each.updated + each.deleted,
    0,
  );
}

/** A name that is mistyped must not pass for a table that did not change. */
export function checkTables(wanted: readonly string[], known: readonly string[] | undefined): void {
  const names = known?.map((name) => name.toLowerCase());
  const unknown = wanted.find((name) => names?.includes(name.toLowerCase()) === false);
  if (unknown !== undefined) throw tableNotFound(unknown, known ?? []);
}

function candidatesIn(line: Line, options: LogOptions): Candidates {
  const [{ reader }, { tables, signal }] = [line, options];
  if (!replays(reader)) {
    const rows = new RecordRows(line, reader, tables, signal);
    return {
      async *between(from, through) {
        for await (const { commit, time } of rows.commits(from, through))
          yield {
            commit,
            time,
            count: () => rows.count(commit),
            schemaChanges: () => rows.schemaChanges(commit),
          };
      },
      tables: async () => rows.knownTables,
    };
  }
  const states = new Replays(line, reader, tables, reporterOf(options));
  const met = new Set<string>();
  return {
    async *between(from, through) {
      for await (const { commit, time, replay } of states.steps(from, through)) {
        const schemaChanges = async (): Promise<SchemaChange[]> => {
          const changes = await replay.schemaChanges();
          for (const { type, name } of changes) if (type === "table") met.add(name);
          return changes;
        };
        yield { commit, time, count: () => replay.count(signal), schemaChanges };
      }
    },
    tables: async () => [...new Set([...(await states.lastTables()), ...met])],
  };
}

async function loggedOf({ commit, time, count, schemaChanges }: Candidate): Promise<LoggedCommit> {
  const [tables, schema] = [Object.fromEntries(await count()), await schemaChanges()];
  const mark = commit.events.find((event) => event.type === "mark")?.name;
  return {
    position: commit.position,
    time,
    tables,
    ...(schema.length > 0 && { schema }),
    ...(mark !== undefined && { mark }),
  };
}

/** The positions that can have these times, going by the names of objects, which show each step back of a clock. */
function boundsOf(
  line: Line,
  since: number | undefined,
  until: number | undefined,
  end: number,
): { first: number; last: number } {
  if (!line.archive || (since === undefined && until === undefined)) return { first: 1, last: end };
  const { history, timeline: own } = line.archive;
  const moments = history
    .lineOf(own)
    .reverse()
    .flatMap(({ timeline, shared }) =>
      timeline.moments.filter(({ position }) => position <= shared),
    );
  const reached = moments.findIndex(({ time }) => time >= (since ?? 0));
  const first = (moments[(reached < 0 ? moments.length : reached) - 1]?.position ?? 0) + 1;
  const passed = moments[moments.findLastIndex(({ time }) => time <= (until ?? time)) + 1];
  return { first, last: Math.min(passed?.position ?? end, end) };
}

function joined(gaps: readonly { from: number; to: number }[]): Log["gaps"] {
  const all: { from: number; to: number }[] = [];
  for (const gap of gaps.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (last?.to === gap.from - 1) last.to = gap.to;
    else all.push(gap);
  }
  return all;
}
