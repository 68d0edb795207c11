// `history` and `undo` for a source whose rows follow from pages.
import type { LongCallOptions, Source, Undone } from "@stillopen/core";
import { checkOptions, isStillOpenError } from "@stillopen/core/internal";
import type { Commits, RecordChange } from "@stillopen/store";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import { undoEntries } from "../options/past.js";
import type { GoalOptions } from "../options/restore.js";
import { rangeIn } from "./diff.js";
import { Line, type LineOptions, type Subject } from "./line.js";
import { checkTables, lineEntries } from "./log.js";
import { requireReplays } from "./readers.js";
import { Replays } from "./replays.js";

export interface DatabaseUndoOptions
  extends OptionsOf<typeof undoEntries>,
    LongCallOptions,
    Pick<LineOptions, "repository"> {}

export interface DatabaseUndoResult extends Undone {
  /** Of the new commit. Undefined after a dry run, where nothing changed, and after a gap that no backup has ended. */
  readonly position: number | undefined;
}

export async function* rowHistory(
  of: Subject,
  table: string,
  key: unknown,
  options: LineOptions & GoalOptions,
): AsyncGenerator<RecordChange> {
  await using line = await Line.open(of, options);
  const reader = requireReplays(line.reader, line.kind, "rows with keys");
  const states = new Replays(line, reader, [table], reporterOf(options));
  let hasTable = false;
  for await (const { commit, time, updater, replay } of states.steps(
    1,
    await line.positionOf(options),
  )) {
    for await (const changes of replay.changes(options.signal, key)) {
      hasTable = true;
      for (const { before, after } of changes)
        yield {
          position: commit.position,
          time,
          updater,
          action: after ? "put" : "delete",
          before,
          after,
        };
    }
    hasTable ||= (await replay.schemaChanges()).length > 0;
  }
  if (!hasTable) checkTables([table], await states.lastTables());
}

export async function undoRows(
  source: Source,
  commits: Commits,
  options: DatabaseUndoOptions,
): Promise<DatabaseUndoResult> {
  const { timeline: _, source: __, ...entries } = lineEntries;
  checkOptions("undo", { ...undoEntries, ...entries }, options);
  const { tables, dryRun = false, beside, signal } = options;
  await using line = await Line.open(source, options);
  const reader = requireReplays(line.reader, line.kind, "undo");
  const { from, to } = rangeIn(line, commits);
  const replay = await new Replays(line, reader, tables, reporterOf(options)).across(from, to);
  let before = line.head;
  const onReady = async (): Promise<void> => {
    before = await line.catchUp();
  };
  let undone: Undone;
  try {
    checkTables(tables ?? [], await replay.tables());
    undone = await replay.undo(source, {
      dryRun,
      besideSuffix: beside ? `_before_${from}` : undefined,
      signal,
      async *later(names) {
        const states = new Replays(line, reader, names, reporterOf(options));
        yield* states.steps(to + 1, await line.catchUp());
      },
      onReady,
    });
  } finally {
    await replay.close();
  }
  // It is committed, so nothing that fails from here on may pass for a failure of the undo.
  const position = dryRun
    ? undefined
    : await positionOf(undone, before, line).catch((error) => {
        if (!isStillOpenError(error)) throw error;
        return undefined;
      });
  return { ...undone, position };
}

/** SQLite does not number its commits. Among those since `before`, ours is the first with a change that it made. */
async function positionOf(
  { rows: [row], schema, beside: [table] }: Undone,
  before: number,
  line: Line,
): Promise<number | undefined> {
  const name = table?.name ?? schema[0]?.name;
  if (!row && name === undefined) return undefined;
  const head = await line.catchUp();
  if (head === before + 1) return head;
  const reader = requireReplays(line.reader, line.kind, "undo");
  const states = new Replays(
    line,
    reader,
    name === undefined && row ? [row.table] : undefined,
    async () => {},
  );
  for await (const { commit, replay } of states.steps(before + 1, head)) {
    if (name === undefined) {
      for await (const changes of replay.changes(undefined, row?.key))
        if (changes.length > 0) return commit.position;
    } else if (
      (await replay.schemaChanges()).some((each) => each.name === name || each.from === name)
    )
      return commit.position;
  }
  return undefined;
}
