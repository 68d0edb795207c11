import {
  isStillOpenError,
  type SqlParameters,
  type SqlReader,
  type SqlRow,
  type SqlStatement,
  StillOpenError,
  tableNotFound,
} from "@stillopen/core/internal";
import { givenKey, givenValue, rowidNameAmong, rowOf } from "../rows/keys.js";
import { parametersIn, quoted, type Token, tokensOf } from "../rows/sql-text.js";
import { plainValue } from "../rows/values.js";
import type { Caller } from "./calls.js";
import { type Bindings, type Cursors, notReadOnly } from "./cursors.js";

const BATCH_ROWS = { first: 16, most: 4096 };
/** The pragmas whose argument names something to look at. Any other's would be a new setting. */
const LOOKING_PRAGMA = /^(table_|index_|foreign_key_(list|check)$|(integrity|quick)_check$)/;

/** Read-only SQL, which a worker or a child process runs. */
export class Queries implements SqlReader {
  readonly #caller: Caller<Cursors>;
  readonly #openFallback: (() => Promise<Caller<Cursors>>) | undefined;
  #fallback: Promise<Caller<Cursors>> | undefined;

  /** The fallback is for statements that need a module which the first lacks. */
  constructor(caller: Caller<Cursors>, openFallback?: () => Promise<Caller<Cursors>>) {
    this.#caller = caller;
    this.#openFallback = openFallback;
  }

  async prepare(sql: string): Promise<SqlStatement> {
    if (typeof sql !== "string")
      throw new StillOpenError("INVALID_ARGUMENT", "A statement is a string.");
    const tokens = tokensOf(sql);
    checkOnlyReads(tokens);
    const prepareIn = async (caller: Caller<Cursors>): Promise<SqlStatement> =>
      new Statement(caller, sql, tokens, await caller.call("columnsOf", sql));
    return prepareIn(this.#caller).catch(async (error) => {
      const lacksModule =
        isStillOpenError(error) && /no such module: (fts[34]|geopoly)/i.test(error.message);
      if (!lacksModule || !this.#openFallback) throw error;
      this.#fallback ??= this.#openFallback();
      return prepareIn(await this.#fallback);
    });
  }

  async get(table: string, key: unknown): Promise<SqlRow | undefined> {
    const described = await (await this.prepare(`PRAGMA table_xinfo(${quoted(table)})`)).all();
    if (described.length === 0) {
      const all = await (
        await this.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
      ).all();
      throw tableNotFound(
        table,
        all.map(({ name }) => String(name)),
      );
    }
    const columns = described.map(({ name, pk }) => ({ name: String(name), place: Number(pk) }));
    const names = columns
      .filter(({ place }) => place > 0)
      .sort((a, b) => a.place - b.place)
      .map(({ name }) => name);
    const values = givenKey(table, names, key).map(plainValue);
    const keyNames = names.length > 0 ? names : [rowidNameAmong(columns) ?? "rowid"];
    const condition = keyNames.map((name) => `t.${quoted(name)} IS ?`).join(" AND ");
    return (await this.prepare(`SELECT * FROM ${quoted(table)} AS t WHERE ${condition}`)).get(
      ...values,
    );
  }

  async close(): Promise<void> {
    await this.#caller.close();
    await (await this.#fallback?.catch(() => undefined))?.close();
  }
}

/** The connection is read-only too. This keeps out what that would let through, such as ATTACH and VACUUM INTO. */
function checkOnlyReads(tokens: readonly Token[]): void {
  const words = tokens.map(({ word }) => word);
  while (words.at(-1) === ";") words.pop();
  if (words.length === 0)
    throw new StillOpenError("INVALID_ARGUMENT", "The statement is empty.", {
      hint: "Give one SELECT.",
    });
  while (/^(explain|query|plan)$/.test(words[0] ?? "")) words.shift();
  const [verb = "", ...rest] = words;
  const [pragma = "", argument] = rest.slice(rest[1] === "." ? 2 : 0);
  const isWriting =
    verb === "pragma"
      ? (argument !== undefined && !LOOKING_PRAGMA.test(pragma)) ||
        /checkpoint|vacuum|optimize/.test(pragma)
      : /^(insert|replace|update|delete|create|drop|alter|attach|detach|vacuum|reindex|analyze|begin|commit|end|rollback|savepoint|release)$/.test(
          verb,
        );
  if (isWriting || words.includes(";")) throw notReadOnly();
}

class Statement implements SqlStatement {
  readonly columns: readonly string[];
  readonly #caller: Caller<Cursors>;
  readonly #sql: string;
  /** The parameters that have names, each with its prefix, as in ":id". */
  readonly #named = new Set<string>();
  #count = 0;

  constructor(
    caller: Caller<Cursors>,
    sql: string,
    tokens: readonly Token[],
    names: readonly string[],
  ) {
    this.#caller = caller;
    this.#sql = sql;
    const taken = new Set<string>();
    for (const name of names) {
      let unique = name;
      for (let suffix = 1; taken.has(unique); suffix++) unique = `${name}:${suffix}`;
      taken.add(unique);
    }
    this.columns = [...taken];
    for (const { key } of parametersIn(tokens)) {
      if (typeof key === "number") this.#count = Math.max(this.#count, key);
      else this.#named.add(key);
    }
  }

  iterate(...parameters: SqlParameters): AsyncGenerator<SqlRow> {
    return this.#rows(parameters, BATCH_ROWS.first);
  }

  async all(...parameters: SqlParameters): Promise<SqlRow[]> {
    const rows: SqlRow[] = [];
    for await (const row of this.#rows(parameters, BATCH_ROWS.most)) rows.push(row);
    return rows;
  }

  async get(...parameters: SqlParameters): Promise<SqlRow | undefined> {
    for await (const row of this.#rows(parameters, 1)) return row;
    return undefined;
  }

  async *#rows(parameters: SqlParameters, firstRows: number): AsyncGenerator<SqlRow> {
    let batch = await this.#caller.call(
      "start",
      this.#sql,
      this.#bindingsOf(parameters),
      firstRows,
    );
    try {
      for (let most = firstRows; ; ) {
        for (const values of batch.rows) yield rowOf(this.columns, values.map(plainValue));
        if (batch.cursor === undefined) return;
        most = Math.min(4 * most, BATCH_ROWS.most);
        batch = await this.#caller.call("more", batch.cursor, most);
      }
    } finally {
      // If this fails, the other end has gone, and its statements with it.
      if (batch.cursor !== undefined) await this.#caller.call("stop", batch.cursor).catch(() => {});
    }
  }

  /** SQLite would take a parameter that is left out for NULL, and find no row. */
  #bindingsOf(parameters: SqlParameters): Bindings {
    const named = [...this.#named];
    if (named.length === 0 && parameters.length === this.#count) return parameters.map(givenValue);
    const given: Readonly<Record<string, unknown>> = Object(parameters[0]);
    const hasAll = named.every((name) => Object.hasOwn(given, name.slice(1)));
    if (named.length > 0 && this.#count === 0 && parameters.length === 1 && hasAll)
      return Object.fromEntries(named.map((name) => [name, givenValue(given[name.slice(1)])]));
    const wanted = named.length > 0 ? `one object with ${named.join(", ")}` : `${this.#count}`;
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `The parameters do not fit the statement, which takes ${wanted}.`,
      {
        hint: "Give a value for each ?, or else one object with each name. A statement cannot mix the two.",
      },
    );
  }
}
