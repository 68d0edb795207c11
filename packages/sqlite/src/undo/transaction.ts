import { type RowCounts, StillOpenError, type UndoConflict, type Undone } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import type { Connection } from "../binding.js";
import { codeOf } from "../error-codes.js";
import { changesBetween, Schema, userVersionChange } from "../rows/schema.js";
import type { SchemaObject } from "../rows/schema-object.js";
import { folded, type Value } from "../rows/values.js";
import { conflictError, schemaConflicts, undoneError } from "./conflicts.js";
import { foreignKeysIn, markOrphans } from "./foreign-keys.js";
import { planOf } from "./plan.js";
import { type StagedRow, StagedTable } from "./staged-table.js";
import type { Target } from "./target.js";
import type { TableWork, Work } from "./work.js";

const LISTED = 1000;
/** A row that stays can hold others back, and those more. After so many rounds everything stays. */
const ROUNDS = 16;
const COUNTED = { insert: "inserted", update: "updated", delete: "deleted" } as const;

export interface UndoJob {
  readonly work: Work;
  /** The tables that the work is on, as the commits left them. */
  readonly relied: readonly SchemaObject[];
  readonly dryRun: boolean;
  readonly besideSuffix: string | undefined;
}

/** An undo in the live database. Rows are staged with no lock, and `run` is its one transaction. */
export class UndoTransaction {
  readonly #connection: Connection;
  readonly #prefix = `stillopen_${randomId()}`;
  #tables: StagedTable[] = [];
  /** What has kept the schema from going back. */
  readonly #blockers = new Map<string, UndoConflict["reason"]>();

  constructor(connection: Connection) {
    this.#connection = connection;
    // The old rows have passed their CHECK constraints once, and those can need the app's functions.
    connection.exec(`PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON;
      PRAGMA synchronous = FULL; PRAGMA temp_store = FILE`);
    // Temporary tables get the database's encoding only once that has been read.
    connection.exec("SELECT count(*) FROM sqlite_schema");
  }

  startTable(target: Target, role: TableWork["role"]): void {
    const prefix = `${this.#prefix}_${this.#tables.length}`;
    this.#tables.push(new StagedTable(this.#connection, prefix, target, role));
  }

  /** For the table that was started last. */
  addRows(rows: readonly StagedRow[]): void {
    this.#connection.exec("BEGIN");
    this.#tables.at(-1)?.add(rows);
    this.#connection.exec("COMMIT");
  }

  /** Rows that later commits have updated or deleted. Tables count from 0, as they were started. */
  addReplaced(table: number, rows: readonly Value[][]): void {
    this.#connection.exec("BEGIN");
    this.#tables[table]?.addReplaced(rows);
    this.#connection.exec("COMMIT");
  }

  run(job: UndoJob): Undone {
    const connection = this.#connection;
    for (const table of this.#tables) table.markReplaced();
    connection.exec("BEGIN IMMEDIATE");
    try {
      const done = this.#change(job);
      if (!job.dryRun) connection.exec("COMMIT");
      return done;
    } finally {
      if (connection.isTransaction) connection.exec("ROLLBACK");
    }
  }

  #change({ work, relied, besideSuffix }: UndoJob): Undone {
    const live = this.#schema();
    const all = this.#tables;
    this.#checkSchema(live, work, relied);
    for (const table of all) {
      // Where a whole table is in the way, its rows need no naming.
      if (table.blockedBy) table.conflicts.clear();
      else if (table.role !== "added") table.markChanged();
    }
    const onlyRows = work.removed.length + work.added.length === 0 && this.#blockers.size === 0;
    const isUndone = onlyRows && all.length > 0 && all.every((table) => table.isUndone());
    for (let round = 1; ; round++) {
      const isPartial =
        work.isPartial || (besideSuffix !== undefined && (round > 1 || this.#conflictCount() > 0));
      if (round > ROUNDS) for (const table of all) this.#block(table, "foreign-key");
      const possible = this.#possibleOf(work);
      const plan = planOf(live, possible, isPartial);
      const [opaque] = plan.opaque;
      if (opaque) throw cannotUndo(opaque.object.name);
      this.#tables = all.filter(({ name }) => !plan.derived.has(folded(name)));
      const known = this.#conflictCount();
      this.#connection.exec("SAVEPOINT attempt");
      this.#runAll(plan.first);
      this.#changeRows();
      const count = this.#conflictCount();
      // Rows put beside would pass for lost ones, and be added a second time.
      if (count > 0 && isUndone) throw undoneError(this.#conflicts(), count);
      if (count > 0 && besideSuffix === undefined) throw conflictError(this.#conflicts(), count);
      if (count === known && this.#finish(plan.last, possible))
        return this.#resultOf(possible, besideSuffix);
      if (besideSuffix === undefined) throw conflictError(this.#conflicts(), this.#conflictCount());
      this.#connection.exec("ROLLBACK TO attempt");
    }
  }

  #schema(): Schema {
    const select = `SELECT type, name, tbl_name AS "table", coalesce(rootpage, 0) AS root, sql
      FROM main.sqlite_schema WHERE sql IS NOT NULL ORDER BY rowid`;
    return new Schema(this.#connection.prepare(select).all());
  }

  #checkSchema(live: Schema, work: Work, relied: readonly SchemaObject[]): void {
    for (const name of schemaConflicts(live, work, relied)) this.#blockers.set(name, "schema");
    const { user_version: version } = this.#connection.prepare("PRAGMA user_version").get();
    if (work.userVersion && work.userVersion.from !== version)
      this.#blockers.set("user_version", "schema");
    for (const table of this.#tables) {
      if (this.#blockers.has(table.name)) table.blockedBy = "schema";
      else if (table.role === "removed" && table.hasOtherRows()) this.#block(table, "later-rows");
    }
  }

  #block(table: StagedTable, reason: UndoConflict["reason"]): void {
    table.blockedBy ??= reason;
    if (!this.#blockers.has(table.name)) this.#blockers.set(table.name, reason);
  }

  /** The schema goes back whole or not at all, and a table is dropped only with all its rows. */
  #possibleOf(work: Work): Work {
    const isStuck = ({ role, conflicts }: StagedTable): boolean =>
      role === "removed" && conflicts.size > 0;
    if (this.#blockers.size === 0 && !this.#tables.some(isStuck)) return work;
    for (const table of this.#tables) if (table.role !== "kept") table.blockedBy ??= "schema";
    const blocked = new Set(
      this.#tables.flatMap(({ name, blockedBy }) => (blockedBy ? [folded(name)] : [])),
    );
    const changed = new Map([...work.changed].filter(([name]) => !blocked.has(name)));
    return {
      ...work,
      changed,
      removed: [],
      added: [],
      addedShadows: [],
      sequences: new Map(),
      userVersion: undefined,
    };
  }

  #changeRows(): void {
    const tables = this.#tables.filter(({ blockedBy }) => !blockedBy);
    // Tables are mostly created after those that they refer to, which a trigger may read.
    for (const table of tables.toReversed()) if (table.role === "kept") table.deleteRows();
    for (const table of tables) if (table.role !== "removed") table.insertRows();
    const names = new Set(tables.map(({ name }) => folded(name)));
    for (const key of foreignKeysIn(this.#connection, this.#schema())) {
      if (names.has(folded(key.child)) || names.has(folded(key.parent)))
        markOrphans(
          key,
          this.#tables.filter(({ role, blockedBy }) => role === "kept" || !blockedBy),
        );
    }
  }

  /** False if later rows keep a unique index from coming back. */
  #finish(statements: readonly string[], { added }: Work): boolean {
    for (const sql of statements) {
      try {
        this.#runAll([sql]);
      } catch (error) {
        const index = added.find((each) => each.type === "index" && each.sql.startsWith(sql));
        if (!index || codeOf(error) !== "SQLITE_CONSTRAINT") throw error;
        this.#blockers.set(index.name, "unique");
        return false;
      }
    }
    return true;
  }

  #runAll(statements: readonly string[]): void {
    // One at a time, so that whatever a stored definition holds, only one statement runs.
    for (const sql of statements) this.#connection.prepare(sql).run();
  }

  #conflictCount(): number {
    return this.#tables.reduce((sum, { conflicts }) => sum + conflicts.size, this.#blockers.size);
  }

  #conflicts(): UndoConflict[] {
    const listed: UndoConflict[] = [...this.#blockers].map(([table, reason]) => ({
      table,
      reason,
    }));
    for (const table of this.#tables) {
      for (const [n, reason] of table.conflicts) {
        if (listed.length >= LISTED) return listed;
        listed.push({ table: table.name, key: table.keyOf(n), reason });
      }
    }
    return listed;
  }

  #resultOf({ removed, added, userVersion }: Work, besideSuffix: string | undefined): Undone {
    const counts = new Map<string, RowCounts>();
    const rows: Undone["rows"][number][] = [];
    const beside: Undone["beside"][number][] = [];
    for (const table of this.#tables) {
      const own = counts.get(table.name) ?? { inserted: 0, updated: 0, deleted: 0 };
      for (const [n, action] of table.actions()) {
        own[COUNTED[action]]++;
        if (rows.length < LISTED) rows.push({ table: table.name, key: table.keyOf(n), action });
      }
      if (own.inserted + own.updated + own.deleted > 0) counts.set(table.name, own);
      if (besideSuffix === undefined || (table.conflicts.size === 0 && !table.blockedBy)) continue;
      const name = this.#freeName(table.name + besideSuffix);
      const count = table.putBeside(name);
      if (count > 0) beside.push({ table: table.name, name, rows: count });
    }
    const schema = [
      ...changesBetween(removed, added).map(({ table: _, ...change }) => change),
      ...(userVersion ? userVersionChange(userVersion.from, userVersion.to) : []),
    ];
    return {
      tables: Object.fromEntries(counts),
      rows,
      schema,
      conflicts: this.#conflicts(),
      beside,
    };
  }

  #freeName(wanted: string): string {
    const taken = new Set(this.#schema().objects.map(({ name }) => folded(name)));
    let name = wanted;
    for (let suffix = 2; taken.has(folded(name)); suffix++) name = `${wanted}_${suffix}`;
    return name;
  }
}

function cannotUndo(name: string): StillOpenError {
  return new StillOpenError(
    "UNSUPPORTED",
    `Those commits changed the virtual table ${JSON.stringify(name)}, whose rows cannot be read from pages, and no triggers keep it up.`,
    {
      hint: "Nothing was changed. Name the other tables (--table), and mend that one with the help of query.",
    },
  );
}
