import { isStillOpenError, messageOf, StillOpenError } from "@stillopen/core/internal";
import { codeOf } from "../error-codes.js";
import { failureOf } from "../failure.js";
import type { Value } from "../rows/values.js";

const BATCH_BYTES = 2 ** 20;

/** By position, or by name with its prefix, as the statement has it. */
export type Bindings = readonly Value[] | Readonly<Record<string, Value>>;

/** What the two builds of SQLite have to provide. */
export interface Engine {
  columnsOf(sql: string): string[];
  rowsOf(sql: string, bindings: Bindings): Iterator<Value[]>;
}

export interface Rows {
  readonly rows: Value[][];
  /** Undefined after the last row. */
  readonly cursor: number | undefined;
}

/** The statements that are running in a worker or a child process. */
export class Cursors {
  readonly #engine: Engine;
  readonly #open = new Map<number, Iterator<Value[]>>();
  #ids = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  columnsOf(sql: string): string[] {
    return this.#engine.columnsOf(sql);
  }

  start(sql: string, bindings: Bindings, most: number): Rows {
    this.#open.set(++this.#ids, this.#engine.rowsOf(sql, bindings));
    return this.more(this.#ids, most);
  }

  more(cursor: number, most: number): Rows {
    const iterator = this.#open.get(cursor) as Iterator<Value[]>;
    this.#open.delete(cursor);
    const rows: Value[][] = [];
    for (let bytes = 0; rows.length < most && bytes < BATCH_BYTES; ) {
      const { done, value } = iterator.next();
      if (done) return { rows, cursor: undefined };
      rows.push(value);
      for (const each of value)
        bytes += typeof each === "string" || each instanceof Uint8Array ? each.length : 8;
    }
    this.#open.set(cursor, iterator);
    return { rows, cursor };
  }

  stop(cursor: number): void {
    this.#open.get(cursor)?.return?.();
    this.#open.delete(cursor);
  }
}

/** Tells a fault of the statement from one of the database. */
export function queryFailureOf(error: unknown, database: string): StillOpenError {
  if (isStillOpenError(error)) return error;
  const [code, message] = [codeOf(error), messageOf(error)];
  if (code === "SQLITE_READONLY" && /attempt to write/.test(message)) return notReadOnly();
  if (!/^SQLITE_(ERROR|TOOBIG|20|25)$|^ERR_INVALID/.test(code)) return failureOf(error, database);
  const needsApp = /^(no such|unknown) (function|collation|module|tokenizer)/.test(message);
  return new StillOpenError("INVALID_ARGUMENT", `SQLite refuses the statement: ${message}`, {
    hint: needsApp
      ? "If that is the app's own, restore this point and open it there."
      : "SELECT sql FROM sqlite_schema shows the tables at this point.",
  });
}

export function notReadOnly(): StillOpenError {
  return new StillOpenError("READ_ONLY", "A query is one statement that only reads.", {
    hint: "Give one SELECT. To change the database, use undo, or the statements of diff --sql.",
  });
}
