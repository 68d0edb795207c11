import type { UndoConflict } from "@stillopen/core";
import type { Connection } from "../binding.js";
import { fromWhole, whole } from "../query/whole-values.js";
import { joined, literalOf, quoted } from "../rows/sql-text.js";
import { folded, isOddText, plainValue, type Value } from "../rows/values.js";
import { hasNullKey, keyedByRowid, type Target } from "./target.js";
import type { TableWork } from "./work.js";

export type Reason = UndoConflict["reason"];

/** The row that has to be there and goes, and the one that comes in its place. */
export type StagedRow = readonly [Value[] | undefined, Value[] | undefined];

const STATEMENTS_KEPT = 256;
const ACTIONS = [undefined, "delete", "insert", "update"] as const;

/**
 * One table's rows of an undo, in tables of a temporary file, so that the work under the write lock is a few
 * statements. In the SQL here, `t` is the real table and `s` a staged one, whose columns are n, c0, c1 and so on.
 */
export class StagedTable {
  readonly name: string;
  readonly role: TableWork["role"];
  /** The staged tables. The two sides of an update have the same number, `n`. */
  readonly going: string;
  readonly coming: string;
  /** By number: why a row cannot go back. */
  readonly conflicts = new Map<number, Reason>();
  /** Set where none of its rows can. */
  blockedBy: Reason | undefined;
  /** The rows that later commits have updated or deleted. */
  readonly #replaced: string;
  readonly #shownKey: Target["key"];
  readonly #isConflict: string;
  readonly #inserts = new Map<string, ReturnType<Connection["prepare"]>>();
  /** By number, an index into ACTIONS. */
  readonly #actions: number[] = [];
  #target: Target;
  #connection!: Connection;

  /** `prefix` starts names that nothing else has. */
  constructor(connection: Connection, prefix: string, target: Target, role: TableWork["role"]) {
    this.#target = target;
    this.#shownKey = target.key;
    this.name = target.name;
    this.role = role;
    this.going = `staged.${prefix}_going`;
    this.coming = `staged.${prefix}_coming`;
    this.#replaced = `staged.${prefix}_replaced`;
    this.#isConflict = `${prefix}_is_conflict`;
    this.moveTo(connection);
    const columns = target.columns.map(({ affinity }, at) => `c${at} ${affinity}`);
    for (const table of [this.going, this.coming, this.#replaced])
      connection.exec(`CREATE TABLE ${table} (n INTEGER PRIMARY KEY, ${columns.join()})`);
  }

  /** Has its statements run on a connection from here on. */
  moveTo(connection: Connection): void {
    this.#connection = connection;
    connection.function(this.#isConflict, {}, (n: number) => Number(this.conflicts.has(n)));
  }

  get isVirtual(): boolean {
    return this.#target.isVirtual;
  }

  /** Those that can be given a value. A rowid that no column stands for comes last. */
  get columnNames(): string[] {
    return this.#target.columns.map(({ name }) => name);
  }

  get size(): number {
    return this.#actions.length;
  }

  /** It names no database, so that in a rehearsal it is the excerpt once there is one. */
  get real(): string {
    return quoted(this.name);
  }

  /** For the staged rows that are to be changed. */
  get isActive(): string {
    if (this.blockedBy) return "0";
    return this.conflicts.size > 0 ? `NOT ${this.#isConflict}(s.n)` : "1";
  }

  /** Whether `t` is the row that has the key of `s`. */
  get hasKey(): string {
    const terms = this.#target.key.map(
      ({ column, collation }) =>
        `${this.#column(column)} = s.c${column} COLLATE ${quoted(collation)}`,
    );
    return joined(terms, " AND ");
  }

  /** The staged column for one of the table's. A generated one has none. */
  stagedColumn(name: string): string | undefined {
    const at = this.#target.columns.findIndex((each) => folded(each.name) === folded(name));
    return at < 0 ? undefined : `c${at}`;
  }

  add(rows: readonly StagedRow[]): void {
    for (const row of rows) {
      const n =
        this.#actions.push(Number(row[0] !== undefined) + 2 * Number(row[1] !== undefined)) - 1;
      for (const [side, values] of row.entries()) {
        if (!values) continue;
        if (hasNullKey(this.#target, values)) this.#target = keyedByRowid(this.#target);
        this.#stage(side === 0 ? this.going : this.coming, n, values);
      }
    }
  }

  /** Only their keys are needed. */
  addReplaced(rows: readonly Value[][]): void {
    for (const values of rows) this.#stage(this.#replaced, null, values);
  }

  /** The rows that later commits have written to, even if they are as they were again. It reads no real table. */
  markReplaced(): void {
    const key = this.#target.key.map(({ column }) => `s.c${column}`).join();
    this.mark("changed", this.going, `(${key}) IN (SELECT ${key} FROM ${this.#replaced} AS s)`);
  }

  /** Marks the active rows of a staged table that meet a condition. Returns whether there were any. */
  mark(reason: Reason, staged: string, condition: string): boolean {
    const before = this.conflicts.size;
    const select = this.#connection.prepare(
      `SELECT s.n FROM ${staged} AS s WHERE ${this.isActive} AND ${condition}`,
    );
    select.setReturnArrays(true);
    for (const [n] of select.iterate()) this.conflicts.set(n, reason);
    return this.conflicts.size > before;
  }

  /** The rows that are no longer as the commits left them, in value or in type. */
  markChanged(): void {
    this.mark("changed", this.going, `NOT ${this.#isThere()}`);
  }

  /** Whether all its rows are as they were before the commits. */
  isUndone(): boolean {
    const isInserted = `s.n NOT IN (SELECT n FROM ${this.coming})`;
    const select = `SELECT 1 FROM ${this.coming} AS s WHERE NOT ${this.#isThere()}
      UNION ALL SELECT 1 FROM ${this.going} AS s WHERE ${isInserted} AND ${this.#exists(this.hasKey)} LIMIT 1`;
    return this.#connection.prepare(select).all().length === 0;
  }

  hasOtherRows(): boolean {
    return this.#connection.prepare(`SELECT count(*) AS n FROM ${this.real}`).get().n > this.size;
  }

  deleteRows(): void {
    const { key } = this.#target;
    const staged = key.map(({ column, collation }) => `s.c${column} COLLATE ${quoted(collation)}`);
    this.#connection.exec(
      `DELETE FROM ${this.real} AS t WHERE (${key.map(({ column }) => this.#column(column)).join()})
       IN (SELECT ${staged.join()} FROM ${this.going} AS s WHERE ${this.isActive})`,
    );
  }

  /** Inserts those that it can, and marks the rest. */
  insertRows(): void {
    const { columns, rowid, key, isVirtual } = this.#target;
    this.mark("key-taken", this.coming, this.#exists(this.hasKey));
    const active = `FROM ${this.coming} AS s WHERE ${this.isActive}`;
    // DO NOTHING also overrules a constraint's own ON CONFLICT REPLACE, which would delete a later row.
    const insert = (count: number, condition: string): number => {
      const some = columns.slice(0, count);
      const statement = this.#connection.prepare(
        `INSERT INTO ${this.real} (${some.map(({ name }) => quoted(name)).join()})
         SELECT ${some.map((_, at) => `s.c${at}`).join()} ${active} AND ${condition}
         ORDER BY s.n ${isVirtual ? "" : "ON CONFLICT DO NOTHING"}`,
      );
      return Number(statement.run().changes);
    };
    const { wanted } = this.#connection.prepare(`SELECT count(*) AS wanted ${active}`).get();
    if (insert(columns.length, "1") === wanted) return;
    // A rowid that is no key may be in use again. Such a row gets a new one, after the others have theirs.
    if (rowid !== undefined && key[0]?.column !== rowid)
      insert(rowid, `NOT ${this.#exists(this.hasKey)}`);
    this.mark("unique", this.coming, `NOT ${this.#exists(this.hasKey)}`);
  }

  /** Makes a plain table of the old rows that cannot go back, and returns how many it has. With none it makes none. */
  putBeside(name: string): number {
    const isLeft = `FROM ${this.coming} AS s WHERE NOT (${this.isActive})`;
    const { n } = this.#connection.prepare(`SELECT count(*) AS n ${isLeft}`).get();
    if (n === 0) return 0;
    const columns = this.#target.columns.slice(0, this.#target.rowid);
    this.#connection.exec(
      `CREATE TABLE main.${quoted(name)} (${columns.map((each) => `${quoted(each.name)} ${each.affinity}`).join(", ")});
       INSERT INTO main.${quoted(name)} SELECT ${columns.map((_, at) => `s.c${at}`).join()} ${isLeft}`,
    );
    return n;
  }

  /** The numbers of the rows that are changed, each with what happens to it. */
  *actions(): Generator<[number, "insert" | "update" | "delete"]> {
    if (this.blockedBy) return;
    for (const [n, code] of this.#actions.entries()) {
      const action = ACTIONS[code];
      if (action && !this.conflicts.has(n)) yield [n, action];
    }
  }

  keyOf(n: number): unknown[] {
    const staged = ACTIONS[this.#actions[n] ?? 0] === "delete" ? this.going : this.coming;
    const columns = this.#shownKey.map(({ column }) => whole(`c${column}`));
    const select = this.#connection.prepare(
      `SELECT ${columns.join()} FROM ${staged} WHERE n = ${n}`,
    );
    select.setReadBigInts(true);
    select.setReturnArrays(true);
    return select.get().map(fromWhole).map(plainValue);
  }

  #stage(table: string, n: number | null, values: readonly Value[]): void {
    const sql = `INSERT INTO ${table} VALUES (?, ${values.map(slotOf).join()})`;
    let insert = this.#inserts.get(sql);
    if (!insert) {
      if (this.#inserts.size >= STATEMENTS_KEPT) this.#inserts.clear();
      insert = this.#connection.prepare(sql);
      this.#inserts.set(sql, insert);
    }
    insert.run(n, ...values.filter((value) => !needsLiteral(value)));
  }

  #column(at: number): string {
    return `t.${quoted(this.#target.columns[at]?.name ?? "")}`;
  }

  /** Whether the real table has the row `s`, in value and in type. */
  #isThere(): string {
    const terms = this.#target.columns.flatMap((_, at) =>
      at === this.#target.rowid
        ? []
        : `${this.#column(at)} IS s.c${at} COLLATE BINARY AND typeof(${this.#column(at)}) = typeof(s.c${at})`,
    );
    return this.#exists(joined([this.hasKey, ...terms], " AND "));
  }

  #exists(condition: string): string {
    return `EXISTS (SELECT 1 FROM ${this.real} AS t WHERE ${condition})`;
  }
}

/** Node 20's binding takes a whole number for an integer. */
function slotOf(value: Value): string {
  if (needsLiteral(value)) return literalOf(value);
  return typeof value === "number" ? "CAST(? AS REAL)" : "?";
}

/** The bindings would change these: an empty blob to NULL, for one. */
function needsLiteral(value: Value): boolean {
  return (
    isOddText(value) || Object.is(value, -0) || (value instanceof Uint8Array && value.length === 0)
  );
}
