import type { State } from "../catalog.js";
import type { Commit } from "../commit.js";
import type { Page, ScanRequest } from "./data-set-storage.js";
import type { Source } from "./source.js";

/** One row's change. A side on which there is no row is undefined. */
export interface RowChange {
  /** The table, the data set, or whatever else a source groups its rows by. */
  readonly table: string;
  readonly key: unknown;
  readonly before: unknown;
  readonly after: unknown;
}

export interface RowCounts {
  inserted: number;
  updated: number;
  deleted: number;
}

export interface SchemaChange {
  readonly action: "create" | "drop" | "alter" | "rename" | "load";
  /** Such as "table", "index" or "data set". */
  readonly type: string;
  readonly name: string;
  /** For "rename": the old name. */
  readonly from?: string;
  /** Its definition on either side, where it has one. */
  readonly before?: string;
  readonly after?: string;
}

/** A record that differs between two positions. */
export interface ChangedRecord {
  readonly dataSet: string;
  /** Its address: six bytes for the data set, and then its key. */
  readonly address: Uint8Array;
  readonly before: Uint8Array | undefined;
  readonly after: Uint8Array | undefined;
}

/** For a kind in which a record is a row. Its log must have whole images of those on both sides. */
export interface RecordReader {
  /** The data sets that have rows. The default is all. */
  readonly dataSets?: readonly string[];
  /** Undefined for a change that means nothing to a user. */
  rowOf(record: ChangedRecord): RowChange | undefined;
}

/** A backup's records as they were copied, fetched by ranged reads. */
export interface CopyRecords {
  /** At the Recovery Time. The records can be ahead of it, up to the backup's end. */
  readonly state: State;
  get(address: Uint8Array): Promise<Uint8Array | undefined>;
  scan(request: ScanRequest): Promise<Page>;
}

/** For a kind whose rows follow only from the whole state on both sides of a commit, as from pages. */
export interface ReplayReader {
  /** `tables` limits what the replay tells of. */
  replay(copy: CopyRecords, tables: readonly string[] | undefined): Replay;
  /** Reads a source of this kind as it is now, with no repository. */
  queryLive(source: Source, signal: AbortSignal | undefined): Promise<SqlReader>;
}

/** Two states of a source, an earlier and a later one. Both start as the copy. It gets one call at a time. */
export interface Replay {
  /** Moves both states on, while they are the same. */
  skip(commit: Commit): Promise<void>;
  /** Moves the later state on. */
  add(commit: Commit): Promise<void>;
  /** Takes another replay's state as the later one, where no log leads there. It closes that one with itself. */
  jumpTo(other: Replay): void;
  /** Brings the earlier state up to the later one. */
  settle(): void;
  /** The names of the tables in either state. */
  tables(): Promise<string[]>;
  schemaChanges(): Promise<SchemaChange[]>;
  /** By table. One that did not change is left out. */
  count(signal: AbortSignal | undefined): Promise<Map<string, RowCounts>>;
  /** Some at a time. With a key, as a user gives one, only that row's. */
  changes(signal: AbortSignal | undefined, key?: unknown): AsyncIterable<readonly RowChange[]>;
  /** Statements that lead from one state to the other. */
  statements(reverse: boolean, signal: AbortSignal | undefined): AsyncIterable<string>;
  /** Takes the difference back in a live source, as one commit. */
  undo(source: Source, request: UndoRequest): Promise<Undone>;
  /** Reads the later state. */
  query(signal: AbortSignal | undefined): Promise<SqlReader>;
  close(): Promise<void>;
}

export interface UndoRequest {
  readonly dryRun: boolean;
  /** If given, rows that cannot go back are put in new tables, whose names end with this. */
  readonly besideSuffix: string | undefined;
  readonly signal: AbortSignal | undefined;
  /** Each later commit that can be read, as a replay of only these tables. */
  readonly later: (tables: readonly string[]) => AsyncIterable<{ readonly replay: Replay }>;
  /** Called once all is ready, just before the source is written to. */
  readonly onReady: () => Promise<void>;
}

export interface RowName {
  readonly table: string;
  readonly key: unknown;
}

/** Why a row, or with no key a whole table or index, cannot go back. */
export interface UndoConflict {
  readonly table: string;
  readonly key?: unknown;
  readonly reason: "changed" | "key-taken" | "unique" | "foreign-key" | "schema" | "later-rows";
}

/** What an undo did, or would do. */
export interface Undone {
  /** By table: the rows that the undo itself inserts, updates and deletes. */
  readonly tables: Readonly<Record<string, RowCounts>>;
  /** The first thousand of those rows. */
  readonly rows: readonly (RowName & { readonly action: "insert" | "update" | "delete" })[];
  readonly schema: readonly SchemaChange[];
  /** The first thousand of what was left as it is. */
  readonly conflicts: readonly UndoConflict[];
  /** The new tables that have the old versions of those rows. */
  readonly beside: readonly { table: string; name: string; rows: number }[];
}

/** An integer is a number, or a bigint where a double cannot hold it. */
export type SqlValue = null | number | bigint | string | Uint8Array;
export type SqlRow = Record<string, SqlValue>;

/** Read-only SQL on one state. */
export interface SqlReader {
  /** Throws unless it is one statement that only reads. */
  prepare(sql: string): Promise<SqlStatement>;
  /** A table's row by its primary key, or by its rowid if it has none. */
  get(table: string, key: unknown): Promise<SqlRow | undefined>;
  close(): Promise<void>;
}

/** Values for each `?` in order, or one object with those for `:name`. */
export type SqlParameters = readonly SqlValue[] | readonly [Readonly<SqlRow>];

export interface SqlStatement {
  /** The result's names, in order. One that repeats gets a suffix, as in "id:1". */
  readonly columns: readonly string[];
  iterate(...parameters: SqlParameters): AsyncGenerator<SqlRow>;
  all(...parameters: SqlParameters): Promise<SqlRow[]>;
  get(...parameters: SqlParameters): Promise<SqlRow | undefined>;
}

export type Reader = RecordReader | ReplayReader;

/** By kind: how `log` and `diff` read a source's commits. A package enters its kind here when it is loaded. */
export const READERS: Map<string, () => Promise<Reader>> = new Map();
