import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Connection, uriOf } from "../binding.js";
import type { SchemaObject } from "../rows/schema-object.js";
import { definitionOf, joined, literalOf, quoted, tokensOf } from "../rows/sql-text.js";
import { folded } from "../rows/values.js";
import { type ForeignKey, foreignKeysIn } from "./foreign-keys.js";
import type { StagedTable } from "./staged-table.js";
import type { Attempt, Venue } from "./venue.js";

/** A condition on `t`, a row of the live table, that every row meets. */
const EVERY_ROW = "1";

/**
 * An undo on an excerpt of the database, which takes no write lock there. The connection's own database is a
 * temporary one, and the live one is attached read-only. SQLite looks for a name in that order, so a table
 * that has an excerpt is read and changed there, and any other is read where it is.
 *
 * An excerpt has the rows that change, and those that can be in their way by a key, a unique value or a
 * foreign key. Triggers, views and full-text indexes put nothing in the way, and are left out.
 */
export class Rehearsal implements Venue {
  readonly connection: Connection;
  readonly live = "live";
  /** The tables that are in the temporary database, by folded name. */
  #own = new Set<string>();

  /** Both connections get one more database, `staged`, whose file has no name. */
  constructor(temporary: Connection, real: Connection, path: string) {
    this.connection = temporary;
    const { encoding } = real.prepare("PRAGMA encoding").get();
    temporary.exec(`PRAGMA encoding = ${literalOf(encoding)}`);
    attach(temporary, uriOf(path, "ro"), this.live);
    const folder = mkdtempSync(join(tmpdir(), "stillopen-undo-"));
    try {
      const staged = join(folder, "staged");
      closeSync(openSync(staged, "wx", 0o600));
      attach(temporary, uriOf(staged, "rw"), "staged");
      temporary.exec(`PRAGMA staged.journal_mode = OFF; PRAGMA staged.synchronous = OFF;
        PRAGMA staged.user_version = 1`);
      attach(real, uriOf(staged, "ro"), "staged");
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  begin({ work: { added, removed }, tables, objects }: Attempt): void {
    const kept = tables.filter(({ role, blockedBy }) => role === "kept" && !blockedBy);
    const created = added.filter(({ type }) => type === "table");
    const isCreated = (table: string): boolean =>
      created.some(({ name }) => folded(name) === table);
    // Any two rows can keep a unique index from coming back.
    const whole = new Set(
      added
        .filter(({ type, sql }) => type === "index" && tokensOf(sql)[1]?.word === "unique")
        .map(({ table }) => folded(table))
        .filter((table) => !isCreated(table)),
    );
    const copied = new Set([...whole, ...kept.map(({ name }) => folded(name))]);
    this.#cloneDefinitions(copied, removed);
    for (const { name, columnNames } of kept.filter(({ isVirtual }) => isVirtual))
      this.#run(`CREATE TABLE ${quoted(name)} (${columnNames.slice(0, -1).map(quoted).join()})`);
    for (const table of created) this.#run(definitionOf(table));
    this.#own = new Set([...copied, ...created.map(({ name }) => folded(name))]);

    const keys = foreignKeysIn(this.connection, objects);
    for (const table of kept) {
      const conditions = whole.delete(folded(table.name))
        ? [EVERY_ROW]
        : [...this.#rivalsOf(table), ...keys.flatMap((key) => relativesIn(table, key, tables))];
      const { name, columnNames } = table;
      for (const staged of conditions.includes(EVERY_ROW) ? [] : [table.going, table.coming])
        this.#copy(name, columnNames, table.hasKey, `${staged} AS s CROSS JOIN`);
      for (const condition of new Set(conditions)) this.#copy(name, columnNames, condition);
    }
    for (const table of whole) {
      const written = this.#pragma("table_xinfo", table).filter(({ hidden }) => !hidden);
      const columns = written.map(({ name }) => name);
      this.#copy(table, columns, EVERY_ROW);
    }
  }

  lastStatementsOf({ work: { added } }: Attempt): string[] {
    return added
      .filter(({ type, table }) => type === "index" && this.#own.has(folded(table)))
      .map(definitionOf);
  }

  /**
   * Makes empty tables, with the indexes that stay. CREATE would refuse a definition that names one of the
   * app's own functions or collations, so each is given to an empty b-tree that was made under another name.
   */
  #cloneDefinitions(tables: ReadonlySet<string>, removed: readonly SchemaObject[]): void {
    const { connection } = this;
    const going = new Set(removed.flatMap(({ type, name }) => (type === "index" ? [name] : [])));
    // An attempt that was rolled back has left its definitions in memory.
    connection.exec("PRAGMA writable_schema = RESET");
    const entries = connection
      .prepare(
        `SELECT type, name, tbl_name, sql FROM ${this.live}.sqlite_schema WHERE rootpage > 0`,
      )
      .all()
      .filter(({ name, tbl_name }) => tables.has(folded(tbl_name)) && !going.has(name));
    // That makes sqlite_sequence.
    connection.exec(
      "CREATE TABLE blank (n INTEGER PRIMARY KEY AUTOINCREMENT); DROP TABLE main.blank",
    );
    for (const [at, { type, name }] of entries.entries()) {
      const hasRowid = type === "table" && !this.#pragma("table_list", name, this.live)[0].wr;
      const options = hasRowid ? "" : "WITHOUT ROWID";
      connection.exec(`CREATE TABLE blank${at} (n INTEGER PRIMARY KEY) ${options}`);
    }
    const roots = connection
      .prepare("SELECT rowid AS id FROM main.sqlite_schema WHERE name LIKE 'blank%' ORDER BY rowid")
      .all();
    connection.exec("PRAGMA writable_schema = ON");
    const define = connection.prepare(
      "UPDATE main.sqlite_schema SET type = ?, name = ?, tbl_name = ?, sql = ? WHERE rowid = ?",
    );
    for (const [at, { type, name, tbl_name, sql }] of entries.entries())
      define.run(type, name, tbl_name, sql, roots[at].id);
    connection.exec("PRAGMA writable_schema = RESET");
  }

  /** Conditions for the rows that have a unique value of one that comes. */
  #rivalsOf(table: StagedTable): string[] {
    return this.#pragma("index_list", table.name)
      .filter(({ unique }) => unique)
      .map((index) => {
        const parts = this.#pragma("index_xinfo", index.name).filter(({ key }) => key);
        // An expression has no name.
        const staged = parts.map(({ name }) =>
          name === null ? undefined : table.stagedColumn(name),
        );
        if (staged.includes(undefined)) return EVERY_ROW;
        const own = parts.map(({ name, coll }) => `t.${quoted(name)} COLLATE ${quoted(coll)}`);
        return `(${own.join()}) IN (SELECT ${staged.join()} FROM ${table.coming})`;
      });
  }

  #copy(table: string, columns: readonly string[], condition: string, join = ""): void {
    const names = columns.map(quoted);
    this.#run(
      `INSERT OR IGNORE INTO main.${quoted(table)} (${names.join()})
       SELECT ${names.map((name) => `t.${name}`).join()}
       FROM ${join} ${this.live}.${quoted(table)} AS t WHERE ${condition}`,
    );
  }

  #pragma(which: string, of: string, database = "main") {
    return this.connection.prepare(`PRAGMA ${database}.${which}(${quoted(of)})`).all();
  }

  #run(sql: string): void {
    this.connection.prepare(sql).run();
  }
}

function attach(connection: Connection, uri: string, name: string): void {
  connection.exec(`ATTACH ${literalOf(uri)} AS ${name}`);
}

/** Conditions for the rows of a table that the checks of a foreign key can come to read. */
function relativesIn(
  table: StagedTable,
  { child, parent, parts }: ForeignKey,
  tables: readonly StagedTable[],
): string[] {
  const named = (name: string) => tables.filter((each) => folded(each.name) === folded(name));
  const conditions: string[] = [];
  if (named(parent).includes(table)) {
    const own = parts.map(({ to }) => `t.${quoted(to)}`).join();
    const among = (staged: string, columns: (string | undefined)[]): string =>
      columns.includes(undefined)
        ? EVERY_ROW
        : `(${own}) IN (SELECT ${columns.map((each) => `+${each}`).join()} FROM ${staged})`;
    const keyColumns = parts.map(({ to }) => table.stagedColumn(to));
    conditions.push(among(table.going, keyColumns));
    for (const each of named(child).filter(({ role }) => role !== "removed")) {
      const columns = parts.map(({ from }) => each.stagedColumn(from));
      conditions.push(among(each.coming, columns));
    }
  }
  for (const each of named(child).includes(table) ? named(parent) : []) {
    const columns = parts.map(({ to }) => each.stagedColumn(to));
    if (columns.includes(undefined)) return [EVERY_ROW];
    const same = columns.map((column) => `c.${column} IS g.${column}`);
    const lost = `SELECT ${columns.join()} FROM ${each.going} AS g WHERE NOT EXISTS
      (SELECT 1 FROM ${each.coming} AS c WHERE c.n = g.n AND ${joined(same, " AND ")})`;
    const own = parts.map(
      ({ from, collation }) => `+t.${quoted(from)} COLLATE ${quoted(collation)}`,
    );
    // No index serves this, so the table is read only if some parent's key goes.
    conditions.push(`EXISTS (${lost}) AND (${own.join()}) IN (${lost})`);
  }
  return conditions;
}
