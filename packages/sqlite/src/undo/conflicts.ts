import { StillOpenError, type UndoConflict } from "@stillopen/core";
import { givenValue } from "../rows/keys.js";
import type { Schema } from "../rows/schema.js";
import { idOf, type SchemaObject } from "../rows/schema-object.js";
import { literalOf } from "../rows/sql-text.js";
import { folded } from "../rows/values.js";
import type { Work } from "./work.js";

const NAMES_SHOWN = 10;
const KEY_CHARACTERS = 60;
const REASONS: Readonly<Record<UndoConflict["reason"], string>> = {
  changed: "has changed since",
  "key-taken": "has a key that is in use again",
  unique: "has a unique value that another row has now",
  "foreign-key": "would break a foreign key",
  schema: "has had its definition changed since",
  "later-rows": "would be dropped or rebuilt, and has later rows",
};

/** The names of what has to be as the commits left it, and is not. `relied` are the tables whose rows change. */
export function schemaConflicts(
  live: Schema,
  { removed, added }: Work,
  relied: readonly SchemaObject[],
): string[] {
  const now = new Map(live.objects.map((each) => [idOf(each), each]));
  const going = new Set(removed.map(idOf));
  const goingTables = new Set(
    removed.flatMap(({ type, name }) =>
      type === "table" || type === "view" ? [folded(name)] : [],
    ),
  );
  const conflicts = [
    ...[...relied, ...removed].filter((each) => now.get(idOf(each))?.sql !== each.sql),
    ...added.filter((each) => now.has(idOf(each)) && !going.has(idOf(each))),
    // A later index or trigger would go with its table.
    ...live.declared.filter(
      (each) => goingTables.has(folded(each.table)) && !going.has(idOf(each)),
    ),
  ];
  return [...new Set(conflicts.map(({ name }) => name))];
}

export function conflictError(conflicts: readonly UndoConflict[], count: number): StillOpenError {
  const shown = conflicts.slice(0, NAMES_SHOWN).map(({ table, key, reason }) => {
    const values =
      Array.isArray(key) && key.map((each) => literalOf(givenValue(each)).slice(0, KEY_CHARACTERS));
    return `${values ? `row (${values.join(", ")}) of ` : ""}${JSON.stringify(table)} ${REASONS[reason]}`;
  });
  const more = count > shown.length ? `; and ${count - shown.length} more` : "";
  return new StillOpenError(
    "CONFLICT",
    `Later commits are in the way: ${shown.join("; ")}${more}.`,
    {
      hint: "Nothing was changed. With --beside, those stay as they are, their old rows go to a new table beside them, and the rest is undone. Or undo a range that takes in the later commits too.",
      details: { conflicts, count },
    },
  );
}

export function undoneError(conflicts: readonly UndoConflict[], count: number): StillOpenError {
  return new StillOpenError(
    "CONFLICT",
    "Those commits are undone already: every row that they changed is as it was before them.",
    { hint: "Nothing was changed. log shows the later commits.", details: { conflicts, count } },
  );
}
