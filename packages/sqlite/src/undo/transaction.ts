import { type RowCounts, StillOpenError, type UndoConflict, type Undone } from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import type { Connection } from "../binding.js";
import { codeOf } from "../error-codes.js";
import { changesBetween, Schema, userVersionChange } from "../rows/schema.js";
import { idOf, type SchemaObject } from "../rows/schema-object.js";
import { folded, type Value } from "../rows/values.js";
import { conflictError, schemaConflicts, undoneError } from "./conflicts.js";
import { foreignKeysIn, markOrphans } from "./foreign-keys.js";
import { planOf } from "./plan.js";
import { Rehearsal } from "./rehearsal.js";
import { type StagedRow, StagedTable } from "./staged-table.js";
import type { Target } from "./target.js";
import { type Attempt, inDatabase, type Venue } from "./venue.js";
import type { TableWork, Work } from "./work.js";

const LISTED = 1000;
/** A row that stays can hold others back, and those more. After so many rounds everything stays. */
const ROUNDS = 16;
const COUNTED = { insert: "inserted", update: "updated", delete: "deleted" } as const;

export interface UndoJob {
  readonly work: Work;
  /** The tables that the work is on, as the commits left them. */
  readonly relied: readonly SchemaObject[];
  readonly besideSuffix: string | undefined;
}

/**
 * An undo in the live database. Rows are staged with no lock, `rehearse` finds what is in the way with no
 * write lock, and `commit` is the one transaction.
 */
export class UndoTransaction {
  readonly #database: Venue;
  readonly #prefix = `stillopen_${randomId()}`;
  readonly #staged: StagedTable[] = [];
  /** What has kept the schema from going back. */
  readonly #blockers = new Map<string, UndoConflict["reason"]>();
  #venue: Venue;
  /** Those of the staged tables that no trigger or rebuild sees to. */
  #tables: readonly StagedTable[] = [];
  /** Of the database, from before the rehearsal read it. */
  #rehearsedVersion: number | undefined;

  /** With no path, `open` gives a temporary database. */
  constructor(path: string, open: (path: string | undefined) => Connection) {
    const [real, temporary] = [open(path), open(undefined)];
    // The database's encoding is known only once it has been read.
    real.exec("PRAGMA synchronous = FULL; SELECT count(*) FROM sqlite_schema");
    this.#database = inDatabase(real);
    this.#venue = new Rehearsal(temporary, real, path);
    // The old rows have passed their CHECK constraints once, and those can need the app's functions.
    for (const connection of [real, temporary])
      connection.exec(
        "PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA temp_store = FILE",
      );
  }

  get #connection(): Connection {
    return this.#venue.connection;
  }

  startTable(target: Target, role: TableWork["role"]): void {
    const prefix = `${this.#prefix}_${this.#staged.length}`;
    this.#staged.push(new StagedTable(this.#connection, prefix, target, role));
  }

  /** For the table that was started last. */
  addRows(rows: readonly StagedRow[]): void {
    this.#connection.exec("BEGIN");
    this.#staged.at(-1)?.add(rows);
    this.#connection.exec("COMMIT");
  }

  /** Rows that later commits have updated or deleted. Tables count from 0, as they were started. */
  addReplaced(table: number, rows: readonly Value[][]): void {
    this.#connection.exec("BEGIN");
    this.#staged[table]?.addReplaced(rows);
    this.#connection.exec("COMMIT");
  }

  /** What `commit` would do now. It fails as that would. */
  rehearse(job: UndoJob): Undone {
    for (const table of this.#staged) table.markReplaced();
    this.#rehearsedVersion = this.#version;
    return this.#inTransaction("BEGIN", () => this.#change(job, true));
  }

  /** Comes after `rehearse`, whose conflicts stand. */
  commit(job: UndoJob): Undone {
    this.#venue = this.#database;
    for (const table of this.#staged) table.moveTo(this.#connection);
    return this.#inTransaction("BEGIN IMMEDIATE", () => {
      const done = this.#change(job, this.#version !== this.#rehearsedVersion);
      this.#connection.exec("COMMIT");
      return done;
    });
  }

  /** Differs once anyone else has committed. */
  get #version(): number {
    return this.#database.connection.prepare("PRAGMA data_version").get().data_version;
  }

  #inTransaction(begin: string, work: () => Undone): Undone {
    const connection = this.#connection;
    connection.exec(begin);
    try {
      return work();
    } finally {
      if (connection.isTransaction) connection.exec("ROLLBACK");
    }
  }

  #change({ work, relied, besideSuffix }: UndoJob, mayHaveChanged: boolean): Undone {
    const live = this.#schema();
    const all = this.#staged;
    this.#tables = all;
    if (mayHaveChanged) this.#checkUnchanged(live, work, relied);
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
      const objects = objectsAfter(live, possible);
      const attempt = { work: possible, plan, tables: this.#tables, objects };
      // A savepoint has every page that changes copied aside first.
      if (besideSuffix !== undefined) this.#connection.exec("SAVEPOINT attempt");
      this.#venue.begin(attempt);
      this.#changeRows(objects);
      const count = this.#conflictCount();
      // Rows put beside would pass for lost ones, and be added a second time.
      if (count > 0 && isUndone) throw undoneError(this.#conflicts(), count);
      if (count > 0 && besideSuffix === undefined) throw conflictError(this.#conflicts(), count);
      if (count === known && this.#finish(attempt)) return this.#resultOf(attempt, besideSuffix);
      if (besideSuffix === undefined) throw conflictError(this.#conflicts(), this.#conflictCount());
      this.#connection.exec("ROLLBACK TO attempt");
    }
  }

  #schema(): Schema {
    const select = `SELECT type, name, tbl_name AS "table", coalesce(rootpage, 0) AS root, sql
      FROM ${this.#venue.live}.sqlite_schema WHERE sql IS NOT NULL ORDER BY rowid`;
    return new Schema(this.#connection.prepare(select).all());
  }

  #checkUnchanged(live: Schema, work: Work, relied: readonly SchemaObject[]): void {
    for (const name of schemaConflicts(live, work, relied)) this.#blockers.set(name, "schema");
    const { user_version: version } = this.#connection
      .prepare(`PRAGMA ${this.#venue.live}.user_version`)
      .get();
    if (work.userVersion && work.userVersion.from !== version)
      this.#blockers.set("user_version", "schema");
    for (const table of this.#tables) {
      if (this.#blockers.has(table.name)) table.blockedBy = "schema";
      else if (table.role === "removed" && table.hasOtherRows()) this.#block(table, "later-rows");
      // Where a whole table is in the way, its rows need no naming.
      if (table.blockedBy) table.conflicts.clear();
      else if (table.role !== "added") table.markChanged();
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

  #changeRows(objects: readonly SchemaObject[]): void {
    const tables = this.#tables.filter(({ blockedBy }) => !blockedBy);
    // Tables are mostly created after those that they refer to, which a trigger may read.
    for (const table of tables.toReversed()) if (table.role === "kept") table.deleteRows();
    for (const table of tables) if (table.role !== "removed") table.insertRows();
    const names = new Set(tables.map(({ name }) => folded(name)));
    for (const key of foreignKeysIn(this.#connection, objects)) {
      if (names.has(folded(key.child)) || names.has(folded(key.parent)))
        markOrphans(
          key,
          this.#tables.filter(({ role, blockedBy }) => role === "kept" || !blockedBy),
        );
    }
  }

  /** False if later rows keep a unique index from coming back. */
  #finish(attempt: Attempt): boolean {
    const { added } = attempt.work;
    for (const sql of this.#venue.lastStatementsOf(attempt)) {
      try {
        this.#connection.prepare(sql).run();
      } catch (error) {
        const index = added.find((each) => each.type === "index" && each.sql.startsWith(sql));
        if (!index || codeOf(error) !== "SQLITE_CONSTRAINT") throw error;
        this.#blockers.set(index.name, "unique");
        return false;
      }
    }
    return true;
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

  #resultOf({ work, objects }: Attempt, besideSuffix: string | undefined): Undone {
    const { removed, added, userVersion } = work;
    const taken = new Set(objects.map(({ name }) => folded(name)));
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
      const name = freeName(table.name + besideSuffix, taken);
      const count = table.putBeside(name);
      if (count === 0) continue;
      taken.add(folded(name));
      beside.push({ table: table.name, name, rows: count });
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
}

function objectsAfter({ objects }: Schema, { removed, added, addedShadows }: Work): SchemaObject[] {
  const going = new Set(removed.map(idOf));
  return [...objects.filter((each) => !going.has(idOf(each))), ...added, ...addedShadows];
}

function freeName(wanted: string, taken: ReadonlySet<string>): string {
  let name = wanted;
  for (let suffix = 2; taken.has(folded(name)); suffix++) name = `${wanted}_${suffix}`;
  return name;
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
