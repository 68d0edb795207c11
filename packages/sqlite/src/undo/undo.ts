import {
  isStillOpenError,
  type Source,
  StillOpenError,
  type Undone,
  type UndoRequest,
} from "@stillopen/core";
import { pathOf } from "../pages.js";
import { callChild } from "../query/calls.js";
import type { Comparison } from "../rows/comparison.js";
import { folded } from "../rows/values.js";
import { targetOf, valuesFor } from "./target.js";
import type { UndoTransaction } from "./transaction.js";
import { workOf } from "./work.js";

/** Takes the difference between two states back in the live database. */
export async function undoIn(
  source: Source,
  comparison: Comparison,
  { dryRun, besideSuffix, signal, onReady }: UndoRequest,
): Promise<Undone> {
  const { work, tables, from } = await workOf(comparison, true, signal);
  const hasSchemaWork =
    work.removed.length + work.added.length > 0 || work.userVersion !== undefined;
  if (tables.length === 0 && !hasSchemaWork)
    return { tables: {}, rows: [], schema: [], conflicts: [], beside: [] };
  const child = callChild<UndoTransaction>(
    new URL("./undo-main.js", import.meta.url),
    pathOf(source),
    signal,
  );
  try {
    // Later commits have built on a shadow table's rows, so those never go back one by one.
    const staged = tables.filter(
      ({ version: { table } }) => !table.owner || table.object !== table.stored,
    );
    for (const { role, version, rows } of staged) {
      const target = targetOf(version);
      await child.call("startTable", target, role);
      let sending: Promise<void> | undefined;
      for await (const pairs of rows()) {
        const valuesOf = (row: (typeof pairs)[number]["from"]) =>
          row && valuesFor(target, version, row);
        const values = pairs.map(({ from, to }) => [valuesOf(from), valuesOf(to)] as const);
        // The next rows are decoded while these are stored. A failure is thrown when it is waited for.
        await sending;
        sending = child.call("addRows", values);
        sending.catch(() => {});
      }
      await sending;
    }
    const names = new Set(
      [
        ...staged.flatMap(({ role, version }) => (role === "kept" ? [version.table.name] : [])),
        ...work.added.map(({ table }) => table),
      ].map(folded),
    );
    const relied = from.schema.declared.filter(
      ({ type, name }) => type !== "trigger" && names.has(folded(name)),
    );
    await onReady();
    return await child.call("run", { work, relied, dryRun, besideSuffix }).catch((error) => {
      throw !dryRun && isStillOpenError(error, "ABORTED", "STORAGE_FAILED")
        ? outcomeUnknown(error)
        : error;
    });
  } finally {
    await child.close();
  }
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
