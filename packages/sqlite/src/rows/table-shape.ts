// What a table's definition means for its records. SQLite itself reads the definition, in a database in memory.
import { messageOf, StillOpenError } from "@stillopen/core/internal";
import {
  bindValue,
  loadWasm,
  valuesOf,
  type Wasm,
  type WasmDatabase,
  type WasmStatement,
} from "../query/wasm.js";
import type { Table } from "./schema.js";
import type { SchemaObject } from "./schema-object.js";
import { definitionOf, quoted } from "./sql-text.js";
import { type Affinity, affinityOf, folded, type Value } from "./values.js";

export interface Column {
  readonly name: string;
  readonly affinity: Affinity;
  /** Its place in a record. A virtual generated column has none. */
  readonly field: number | undefined;
  readonly isGenerated: boolean;
  /** Whether a UNIQUE constraint has it. */
  readonly isUnique: boolean;
  /** What a record that was written before ADD COLUMN stands for. */
  readonly absent: Value;
}

export interface KeyPart {
  /** An index into the columns. */
  readonly column: number;
  readonly collation: string;
  readonly isDescending: boolean;
}

export interface TableShape {
  readonly columns: readonly Column[];
  /** The primary key. Empty if there is none, and the rowid serves. */
  readonly key: readonly KeyPart[];
  readonly hasRowid: boolean;
  /** The INTEGER PRIMARY KEY, which is the rowid. */
  readonly alias: number | undefined;
}

const HIDDEN = { virtual: 2, stored: 3 };

/** Reads each definition once. */
export class Shapes {
  readonly #shapes = new Map<string, TableShape>();
  readonly #generators = new Map<string, GeneratedColumns | undefined>();

  async of({ object, stored, owner }: Table): Promise<TableShape> {
    let shape = this.#shapes.get(object.sql);
    if (!shape) {
      shape = readShape(await loadWasm(), stored);
      if (object !== stored) shape = fullTextShape(shape, owner?.columns);
      this.#shapes.set(object.sql, shape);
    }
    return shape;
  }

  /** Undefined for a table with no virtual generated column, or one that needs a function of the app's. */
  async generatorOf({ stored }: Table, shape: TableShape): Promise<GeneratedColumns | undefined> {
    if (shape.columns.every(({ field }) => field !== undefined)) return undefined;
    if (!this.#generators.has(stored.sql))
      this.#generators.set(stored.sql, GeneratedColumns.open(await loadWasm(), stored, shape));
    return this.#generators.get(stored.sql);
  }

  close(): void {
    for (const generator of this.#generators.values()) generator?.close();
    this.#generators.clear();
  }
}

function readShape(wasm: Wasm, { name, sql }: SchemaObject): TableShape {
  const database = new wasm.oo1.DB();
  try {
    // Loaded as a stored schema is, since CREATE would refuse a collation or a function that only the app has.
    database.exec("CREATE TABLE placeholder (x); PRAGMA writable_schema = ON");
    database.exec("UPDATE sqlite_schema SET name = ?1, tbl_name = ?1, sql = ?2", {
      bind: [name, sql],
    });
    database.exec("PRAGMA writable_schema = RESET");
    return shapeIn(wasm, database, name);
  } catch (error) {
    throw new StillOpenError(
      "UNSUPPORTED",
      `SQLite ${wasm.version.libVersion} cannot read the definition of table ${JSON.stringify(name)}: ${messageOf(error)}`,
      {
        hint: "Name the other tables (--table), or restore this point and open it with the app's SQLite.",
      },
    );
  } finally {
    database.close();
  }
}

function shapeIn(wasm: Wasm, database: WasmDatabase, name: string): TableShape {
  const pragma = (which: string, of: unknown) =>
    database.selectObjects(`PRAGMA ${which}(${quoted(String(of))})`);
  const [declared, indexes] = [pragma("table_xinfo", name), pragma("index_list", name)];
  const listed = pragma("table_list", name)[0];
  if (declared.length === 0) throw new Error("it has no columns");
  const hasRowid = !listed?.wr;
  const primary = indexes.find(({ origin }) => origin === "pk");
  const parts = primary ? pragma("index_xinfo", primary.name) : [];
  const unique = indexes
    .filter(({ origin }) => origin === "u")
    .flatMap((index) => pragma("index_info", index.name).map(({ cid }) => cid));
  // A WITHOUT ROWID table is stored as its primary key's index: the key first, and then the other columns.
  const fields = (
    hasRowid ? declared.filter(({ hidden }) => hidden !== HIDDEN.virtual) : parts
  ).map(({ cid }) => cid);
  const alias = primary ? -1 : declared.findIndex(({ pk }) => pk);
  const columns = declared.map(({ cid, name, type, hidden, dflt_value: fallback }): Column => {
    const affinity = affinityOf(String(type), Boolean(listed?.strict));
    return {
      name: String(name),
      affinity,
      field: hidden === HIDDEN.virtual ? undefined : fields.indexOf(cid),
      isGenerated: hidden !== 0,
      isUnique: unique.includes(cid),
      absent: fallback === null ? null : absentValue(wasm, affinity, String(fallback)),
    };
  });
  const key = parts
    .filter((part) => part.key)
    .map(({ cid, coll, desc }) => ({
      column: Number(cid),
      collation: folded(String(coll)),
      isDescending: desc === 1,
    }));
  if (alias < 0) return { columns, key, hasRowid, alias: undefined };
  return {
    columns,
    key: [{ column: alias, collation: "binary", isDescending: false }],
    hasRowid,
    alias,
  };
}

/** Adds such a column to a table with a row. Where SQLite refuses that, no record can lack the column. */
function absentValue(wasm: Wasm, affinity: Affinity, fallback: string): Value {
  const database = new wasm.oo1.DB();
  try {
    database.exec("CREATE TABLE t (first); INSERT INTO t VALUES (0)");
    // The pragma leaves out an expression's brackets, and a bare word must have none.
    for (const text of [`(${fallback}\n)`, fallback]) {
      try {
        database.exec(`ALTER TABLE t ADD COLUMN added ${affinity} DEFAULT ${text}`);
      } catch {
        continue;
      }
      const statement = database.prepare("SELECT added FROM t");
      statement.step();
      return valuesOf(wasm, statement)[0] ?? null;
    }
    return null;
  } finally {
    database.close();
  }
}

/** A full-text table's content has the rowid, and then its columns, named c0 and so on, or in FTS3 c0title. */
function fullTextShape(content: TableShape, names: readonly string[] | undefined): TableShape {
  const columns = content.columns.slice(1).map((column, index) => ({
    ...column,
    name: names?.[index] ?? column.name.slice(`c${index}`.length),
  }));
  return { columns, key: [], hasRowid: true, alias: undefined };
}

/** Works out a row's virtual generated columns, which no page holds, by inserting it in a table of its own. */
export class GeneratedColumns {
  readonly #wasm: Wasm;
  readonly #database: WasmDatabase;
  readonly #given: readonly number[];
  readonly #insert: WasmStatement;
  readonly #select: WasmStatement;
  readonly #clear: WasmStatement;

  private constructor(
    wasm: Wasm,
    database: WasmDatabase,
    table: SchemaObject,
    { columns }: TableShape,
  ) {
    this.#wasm = wasm;
    this.#database = database;
    this.#given = columns.flatMap(({ isGenerated }, index) => (isGenerated ? [] : [index]));
    database.exec(`PRAGMA ignore_check_constraints = ON; ${definitionOf(table)}`);
    const name = quoted(table.name);
    this.#insert = database.prepare(
      `INSERT INTO ${name} VALUES (${this.#given.map(() => "?").join()})`,
    );
    this.#select = database.prepare(`SELECT * FROM ${name}`);
    this.#clear = database.prepare(`DELETE FROM ${name}`);
  }

  static open(wasm: Wasm, table: SchemaObject, shape: TableShape): GeneratedColumns | undefined {
    const database = new wasm.oo1.DB();
    try {
      return new GeneratedColumns(wasm, database, table, shape);
    } catch {
      database.close();
      return undefined;
    }
  }

  /** All columns' values, from those that are stored. Undefined if an expression fails for this row. */
  complete(values: readonly Value[]): Value[] | undefined {
    const { capi } = this.#wasm;
    const statements = [this.#insert, this.#select, this.#clear];
    this.#given.forEach((column, index) => {
      bindValue(this.#wasm, this.#insert, index + 1, values[column] ?? null);
    });
    capi.sqlite3_step(this.#insert);
    const isThere = capi.sqlite3_step(this.#select) === capi.SQLITE_ROW;
    const all = isThere ? valuesOf(this.#wasm, this.#select) : undefined;
    capi.sqlite3_step(this.#clear);
    for (const statement of statements) capi.sqlite3_reset(statement);
    return all;
  }

  close(): void {
    this.#database.close();
  }
}
