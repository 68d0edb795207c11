import { type Log, type LoggedCommit, type LogOptions, log } from "@stillopen/backup";
import { goalEntries, LOG_LIMIT, logEntries, readTime } from "@stillopen/backup/internal/options";
import type { Source } from "@stillopen/core";
import { pointOf } from "../arguments/point-flags.js";
import { addSubjectArguments } from "../arguments/read-arguments.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { failureOf } from "../failure.js";
import { activityOf, barOf } from "../output/activity.js";
import { isoOf, positionsOf } from "../output/format.js";
import { countsTextOf, schemaTextOf } from "../output/rows.js";
import { tableOf } from "../output/table.js";
import { withRepositoryOf } from "../past/attached.js";
import type { ReadFlags } from "../past/reading.js";
import { openSubject, STORE_KIND } from "../past/subject.js";

interface Flags extends ReadFlags, Pick<LogOptions, "tables" | "minRows" | "limit"> {
  readonly since?: string;
  readonly until?: string;
}

const CUT = `These are the newest ${LOG_LIMIT} that fit. To see others, use --min-rows, --table, --since or --limit.`;

export const define: Definition = (program, action) => {
  addSubjectArguments(addSdkFlags(program.command("log"), { ...logEntries, ...goalEntries }))
    .description("list commits, with the rows that each inserted, updated and deleted")
    .action(action(run));
};

async function run(context: Context, location: string, flags: Flags): Promise<Outcome> {
  const { tables, minRows, limit } = flags;
  const point = pointOf(flags);
  const [since, until] = [flags.since, flags.until].map((text) =>
    text === undefined ? undefined : readTime(text),
  );
  const options = {
    ...point.options,
    tables,
    minRows,
    limit,
    since: since?.time,
    until: until?.time,
    signal: context.signal,
  };
  await using subject = await openSubject(context, location, flags);
  const { of, from } = subject;
  let found = await subject.read((repository) => log(of, { ...options, repository }));
  const warnings: string[] = [];
  // A store's own log is short. What it lacks is worth a look in its repository, but no failure.
  if (subject.kind === STORE_KIND && "source" in from && found.gaps.length > 0) {
    const older = withRepositoryOf(context, of as Source, flags.repository, (repository) =>
      log(of, { ...options, repository }),
    );
    found =
      (await older.catch((error) => {
        if (flags.repository !== undefined || context.signal.aborted) throw error;
        warnings.push(`Its repository could not be read. ${failureOf(error).message}`);
      })) ?? found;
  }
  const { timeline, commits, gaps } = found;
  const isCut = limit === undefined && commits.length === LOG_LIMIT;
  const readings = [since, until].flatMap((each) =>
    each ? `Read ${JSON.stringify(each.text)} as ${isoOf(each.time)} (${each.readAs}).` : [],
  );
  return {
    result: {
      ...from,
      timeline,
      commits: commits.map((each) => ({ ...each, time: isoOf(each.time) })),
      gaps,
    },
    lines: context.json
      ? []
      : [
          ...point.lines,
          ...readings,
          ...linesOf(found, process.stdout.isTTY),
          ...(isCut ? [CUT] : []),
        ],
    warnings,
  };
}

function linesOf({ commits, gaps }: Log, draws: boolean): string[] {
  const unread = gaps.map(({ from, to }) => `There is no log of ${positionsOf(from, to)}.`);
  if (commits.length === 0) return ["No commit fits.", ...unread];
  const rowsIn = ({ tables }: LoggedCommit): number =>
    Object.values(tables).reduce(
      (sum, { inserted, updated, deleted }) => sum + inserted + updated + deleted,
      0,
    );
  const most = commits.reduce((highest, each) => Math.max(highest, rowsIn(each)), 0);
  const rows = commits.map((commit) => [
    commit.position,
    isoOf(commit.time),
    ...(draws ? [barOf(rowsIn(commit), most)] : []),
    changesOf(commit),
  ]);
  const table = tableOf(["Position", "Time", ...(draws ? ["Rows"] : []), "Changes"], rows);
  return [...table, ...unread, ...(draws ? ["", ...activityOf(commits)] : [])];
}

function changesOf({ tables, schema = [], mark }: LoggedCommit): string {
  const parts = [
    ...(mark === undefined ? [] : [`mark ${JSON.stringify(mark)}`]),
    ...schema.map(schemaTextOf),
    ...Object.entries(tables).map(([table, counts]) => `${table}: ${countsTextOf(counts)}`),
  ];
  return parts.join("; ") || "no rows";
}
