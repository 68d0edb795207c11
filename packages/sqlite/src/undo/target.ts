import { StillOpenError } from "@stillopen/core";
import type { StoredRow } from "../rows/cursor.js";
import { rowidNameAmong } from "../rows/keys.js";
import type { Column } from "../rows/table-shape.js";
import type { TableVersion } from "../rows/table-version.js";
import type { Affinity, Value } from "../rows/values.js";

/** A table as statements write to it. */
export interface Target {
  readonly name: string;
  /** The ones that can be given a value. A rowid that no column stands for comes last. */
  readonly columns: readonly { readonly name: string; readonly affinity: Affinity }[];
  /** What finds a row: its primary key, or else its rowid. Each part is an index into `columns`. */
  readonly key: readonly { readonly column: number; readonly collation: string }[];
  /** The index of that rowid. */
  readonly rowid: number | undefined;
  readonly isVirtual: boolean;
}

export function targetOf({ table, shape }: TableVersion): Target {
  const written = shape.columns.filter(({ isGenerated }) => !isGenerated);
  const name =
    shape.hasRowid && shape.alias === undefined ? rowidNameAmong(shape.columns) : undefined;
  const rowid = name === undefined ? undefined : written.length;
  const key = shape.key.map(({ column, collation }) => ({
    column: written.indexOf(shape.columns[column] as Column),
    collation,
  }));
  const columns = written.map(({ name, affinity }) => ({ name, affinity }));
  if (name !== undefined) columns.push({ name, affinity: "INTEGER" });
  const target = {
    name: table.name,
    columns,
    key,
    rowid,
    isVirtual: table.object !== table.stored,
  };
  return key.length > 0 ? target : keyedByRowid(target);
}

/** For a table with no primary key, and for rows that have NULL in theirs. */
export function keyedByRowid(target: Target): Target {
  if (target.rowid !== undefined)
    return { ...target, key: [{ column: target.rowid, collation: "binary" }] };
  throw new StillOpenError(
    "UNSUPPORTED",
    `SQL cannot tell the rows of table ${JSON.stringify(target.name)} apart: columns have all three names of its rowid.`,
    { hint: "Name the other tables (--table)." },
  );
}

/** One for each of the target's columns. */
export function valuesFor({ rowid }: Target, version: TableVersion, row: StoredRow): Value[] {
  const values = version.valuesOf(row).filter((_, at) => !version.shape.columns[at]?.isGenerated);
  if (rowid !== undefined) values.push(BigInt(row.rowid ?? 0));
  return values;
}

export function hasNullKey({ key }: Target, values: readonly Value[]): boolean {
  return key.some(({ column }) => values[column] === null);
}
