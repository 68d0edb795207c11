// `get`, `history` and `undo` for a SQLite database.
import {
  type DatabaseUndoOptions,
  type DatabaseUndoResult,
  history,
  undo,
} from "@stillopen/backup";
import { isStillOpenError, type Source } from "@stillopen/core";
import type { RecordChange } from "@stillopen/store";
import { parseRowKey } from "../arguments/key.js";
import { pointOf } from "../arguments/point-flags.js";
import type { Outcome } from "../command.js";
import type { Context } from "../context.js";
import { Failure, failureOf } from "../failure.js";
import { withTypes } from "../json-lines/types.js";
import { countOf, positionsOf, withIsoTimes } from "../output/format.js";
import { countsTextOf, keyTextOf, schemaTextOf } from "../output/rows.js";
import { tableOf } from "../output/table.js";
import type { ReadFlags } from "./reading.js";
import { openSubject } from "./subject.js";
import { openView } from "./view.js";

const CONFLICTS_SHOWN = 20;

export interface UndoFlags
  extends ReadFlags,
    Pick<DatabaseUndoOptions, "tables" | "dryRun" | "beside"> {}

export async function getRow(
  context: Context,
  location: string,
  table: string,
  text: string,
  flags: ReadFlags,
): Promise<Outcome> {
  const [key, point] = [parseRowKey(text), pointOf(flags)];
  await using subject = await openSubject(context, location, flags);
  await using view = await openView(context, subject, point);
  const value = await view.get(table, key);
  const facts = withIsoTimes({ ...subject.from, table, ...view.point, at: point.at });
  if (value) {
    const record = withTypes({ key, value });
    return { result: { ...record, ...facts }, lines: [JSON.stringify(record)], notes: point.lines };
  }
  const where = view.point ? ` at position ${view.point.position}` : "";
  throw new Failure({
    code: "RECORD_NOT_FOUND",
    message: [
      ...point.lines,
      `${JSON.stringify(table)} has no row ${keyTextOf(key)}${where}.`,
    ].join(" "),
    hint: "history shows when it was there.",
    details: { ...facts, ...withTypes({ key }) },
  });
}

export async function rowChanges(
  context: Context,
  location: string,
  table: string,
  key: ReturnType<typeof parseRowKey>,
  flags: ReadFlags,
): Promise<RecordChange[]> {
  const { options } = pointOf(flags);
  await using subject = await openSubject(context, location, flags);
  return await subject.read(async (repository) => {
    const changes: RecordChange[] = [];
    for await (const change of history(subject.of, table, key, {
      ...options,
      repository,
      signal: context.signal,
    }))
      changes.push(change);
    return changes;
  });
}

export async function undoRows(
  context: Context,
  location: string,
  commits: { from: number; to: number },
  flags: UndoFlags,
): Promise<Outcome> {
  const { tables, beside, dryRun = false } = flags;
  await using subject = await openSubject(context, location, flags);
  const done = await subject.read((repository) =>
    undo(subject.of as Source, commits, {
      tables,
      beside,
      dryRun,
      repository,
      signal: context.signal,
    }).catch((error) => {
      if (!isStillOpenError(error, "CONFLICT")) throw error;
      const { code, message, hint, details } = failureOf(error);
      throw new Failure({
        code,
        message,
        hint,
        details: { ...details, conflicts: (details.conflicts as object[]).map(withTypes) },
      });
    }),
  );
  return {
    result: {
      ...subject.from,
      ...commits,
      dryRun,
      ...done,
      rows: done.rows.map(withTypes),
      conflicts: done.conflicts.map(withTypes),
    },
    lines: linesOf(done, positionsOf(commits.from, commits.to), dryRun),
  };
}

function linesOf(
  { position, tables, schema, conflicts, beside }: DatabaseUndoResult,
  what: string,
  dryRun: boolean,
): string[] {
  const changes = [
    ...schema.map(schemaTextOf),
    ...Object.entries(tables).map(([table, counts]) => `${table}: ${countsTextOf(counts)}`),
    ...beside.map(
      ({ name, rows }) =>
        `${name}: a new table with ${countOf(rows, "old row")} that could not go back`,
    ),
  ];
  if (changes.length + conflicts.length === 0)
    return [`Nothing was done: no row changed in ${what}.`];
  const part = conflicts.length > 0 ? `what it could of ${what}` : what;
  const left = conflicts
    .slice(0, CONFLICTS_SHOWN)
    .map(({ table, key, reason }) => [table, keyTextOf(key), reason]);
  return [
    dryRun
      ? `Would undo ${part}. Nothing was committed.`
      : `Undid ${part}${position === undefined ? "" : ` as position ${position}`}.`,
    ...changes.map((line) => `  ${line}`),
    ...(left.length > 0
      ? ["These stay as they are:", ...tableOf(["Table", "Key", "Reason"], left)]
      : []),
    ...(conflicts.length > left.length ? ["  and more; --json lists up to a thousand."] : []),
  ];
}
