import {
  isStillOpenError,
  type Source,
  StillOpenError,
  type Undone,
  type UndoRequest,
} from "@stillopen/core";
import { BUILT_FILES } from "../built-files.js";
import { pathOf } from "../pages.js";
import { type Caller, callChild } from "../query/calls.js";
import type { Comparison } from "../rows/comparison.js";
import { folded, type Value } from "../rows/values.js";
import { type Target, targetOf, valuesFor } from "./target.js";
import type { UndoTransaction } from "./transaction.js";
import { workOf } from "./work.js";

const KEYS_AT_A_TIME = 1024;

/** A staged table in which the commits left rows, with those later rows that are still to be sent. */
interface Watched {
  readonly index: number;
  readonly target: Target;
  readonly sql: string;
  readonly rows: Value[][];
}

/** Takes the difference between two states back in the live database. */
export async function undoIn(
  source: Source,
  comparison: Comparison,
  later: (tables: readonly string[]) => AsyncIterable<Comparison>,
  { dryRun, besideSuffix, signal, onReady }: UndoRequest,
): Promise<Undone> {
  const { work, tables, from } = await workOf(comparison, true, signal);
  const hasSchemaWork =
    work.removed.length + work.added.length > 0 || work.userVersion !== undefined;
  if (tables.length === 0 && !hasSchemaWork)
    return { tables: {}, rows: [], schema: [], conflicts: [], beside: [] };
  const child = callChild<UndoTransaction>(
    new URL("undo/undo-main.js", BUILT_FILES),
    pathOf(source),
    signal,
  );
  try {
    // Later commits have built on a shadow table's rows, so those never go back one by one.
    const staged = tables.filter(
      ({ version: { table } }) => !table.owner || table.object !== table.stored,
    );
    const watched = new Map<string, Watched>();
    for (const [index, { role, version, rows }] of staged.entries()) {
      const target = targetOf(version);
      await child.call("startTable", target, role);
      let sending: Promise<void> | undefined;
      for await (const pairs of rows()) {
        const valuesOf = (row: (typeof pairs)[number]["from"]) =>
          row && valuesFor(target, version, row);
        const values = pairs.map(({ from, to }) => [valuesOf(from), valuesOf(to)] as const);
        if (pairs.some(({ from }) => from))
          watched.set(target.name, { index, target, sql: version.table.object.sql, rows: [] });
        // The next rows are decoded while these are stored. A failure is thrown when it is waited for.
        await sending;
        sending = child.call("addRows", values);
        sending.catch(() => {});
      }
      await sending;
    }
    if (watched.size > 0) await sendReplaced(child, watched, later([...watched.keys()]), signal);
    const names = new Set(
      [
        ...staged.flatMap(({ role, version }) => (role === "kept" ? [version.table.name] : [])),
        ...work.added.map(({ table }) => table),
      ].map(folded),
    );
    const relied = from.schema.declared.filter(
      ({ type, name }) => type !== "trigger" && names.has(folded(name)),
    );
    const job = { work, relied, besideSuffix };
    const rehearsed = await child.call("rehearse", job);
    if (dryRun) return rehearsed;
    await onReady();
    return await child.call("commit", job).catch((error) => {
      throw isStillOpenError(error, "ABORTED", "STORAGE_FAILED") ? outcomeUnknown(error) : error;
    });
  } finally {
    await child.close();
  }
}

/** The live rows do not show that one was changed and changed back, so the later commits are read too. */
async function sendReplaced(
  child: Caller<UndoTransaction>,
  watched: ReadonlyMap<string, Watched>,
  commits: AsyncIterable<Comparison>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const send = ({ index, rows }: Watched): Promise<void> =>
    child.call("addReplaced", index, rows.splice(0));
  for await (const commit of commits) {
    for await (const { version, rows } of commit.replacedRows(signal)) {
      const table = watched.get(version.table.name);
      // Under another definition its columns are other ones.
      if (table?.sql !== version.table.object.sql) continue;
      const { target } = table;
      const isKey = (at: number): boolean =>
        at === target.rowid || target.key.some(({ column }) => column === at);
      for (const row of rows)
        table.rows.push(
          valuesFor(target, version, row).map((value, at) => (isKey(at) ? value : null)),
        );
      if (table.rows.length >= KEYS_AT_A_TIME) await send(table);
    }
  }
  for (const table of watched.values()) await send(table);
}

function outcomeUnknown(cause: StillOpenError): StillOpenError {
  return new StillOpenError(
    "COMMIT_UNKNOWN",
    `The undo was cut short, and is either whole or absent. ${cause.message}`,
    {
      hint: "Look at the last commits with log. A second undo of the same commits is refused if the first took place.",
      cause,
    },
  );
}
