import { damaged, type SqlRow } from "@stillopen/core";
import type { StoredRow } from "./cursor.js";
import { rowOf } from "./keys.js";
import type { Table } from "./schema.js";
import type { Snapshot } from "./snapshot.js";
import type { GeneratedColumns, TableShape } from "./table-shape.js";
import { decodeRecord, identityOf, plainValue, type Value } from "./values.js";

/** A table in one state, which gives its stored rows their meaning. */
export class TableVersion {
  readonly table: Table;
  readonly shape: TableShape;
  readonly snapshot: Snapshot;
  readonly #fields: number;
  readonly #keyFields: number;

  constructor(table: Table, shape: TableShape, snapshot: Snapshot) {
    this.table = table;
    this.shape = shape;
    this.snapshot = snapshot;
    const { columns, key, hasRowid } = shape;
    const fieldsOf = (some: readonly (number | undefined)[]): number =>
      some.reduce<number>((most, field = -1) => Math.max(most, field + 1), 0);
    // A key that names a column twice has it twice in a WITHOUT ROWID table.
    this.#fields = Math.max(fieldsOf(columns.map(({ field }) => field)), hasRowid ? 0 : key.length);
    this.#keyFields = fieldsOf(key.map(({ column }) => columns[column]?.field));
  }

  /** One for each column. A virtual generated column's is null. */
  valuesOf(row: StoredRow): Value[] {
    const fields = this.#fieldsOf(row, this.#fields + 1);
    if (fields.length > this.#fields) throw this.#misfit();
    return this.shape.columns.map((_, column) => this.#valueOf(row, fields, column));
  }

  /** The primary key, or else the rowid. */
  keyOf(row: StoredRow): Value[] {
    const { key, alias } = this.shape;
    if (key.length === 0 || alias !== undefined) return [BigInt(row.rowid ?? 0)];
    const fields = this.#fieldsOf(row, this.#keyFields);
    return key.map(({ column }) => this.#valueOf(row, fields, column));
  }

  /** A table with rowids lets any number of rows have NULL in their keys. */
  identityOf(row: StoredRow): string {
    const key = this.keyOf(row);
    return identityOf(key.includes(null) ? [...key, BigInt(row.rowid ?? 0)] : key);
  }

  /** As `SELECT *` gives it, but for virtual generated columns that cannot be worked out. */
  plainRowOf(row: StoredRow, generated: GeneratedColumns | undefined): SqlRow {
    const stored = this.valuesOf(row);
    const all = generated?.complete(stored);
    const [names, values]: [string[], Value[]] = [[], []];
    this.shape.columns.forEach(({ name, field }, column) => {
      const value = field === undefined ? all?.[column] : stored[column];
      if (value === undefined) return;
      names.push(name);
      values.push(value);
    });
    return rowOf(names, values.map(plainValue));
  }

  #fieldsOf({ rowid, record }: StoredRow, most: number): Value[] {
    if ((rowid !== undefined) !== this.shape.hasRowid) throw this.#misfit();
    return decodeRecord(record, this.snapshot.encoding, most);
  }

  #valueOf({ rowid }: StoredRow, fields: readonly Value[], column: number): Value {
    if (column === this.shape.alias) return BigInt(rowid ?? 0);
    const { field, absent = null, affinity } = this.shape.columns[column] ?? {};
    if (field === undefined) return null;
    const value = field < fields.length ? (fields[field] as Value) : absent;
    // SQLite stores a whole REAL as an integer, to save space.
    return affinity === "REAL" && typeof value === "bigint" ? Number(value) : value;
  }

  #misfit(): Error {
    return damaged(
      `A row of table ${JSON.stringify(this.table.name)} does not fit its definition.`,
    );
  }
}
