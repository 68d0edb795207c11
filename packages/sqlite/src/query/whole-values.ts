// The native bindings end text at its first NUL, on the way in and out, and bind an empty blob as NULL.
// So text travels as JSON, which has an escape for NUL whatever the database's encoding.
import { randomId } from "@stillopen/objects";
import { parametersIn, tokensOf } from "../rows/sql-text.js";
import type { Value } from "../rows/values.js";
import type { Bindings } from "./cursors.js";

/** An expression for a column's value, which `fromWhole` reads. Joining drops the mark that text is JSON already. */
export function whole(column: string): string {
  return `CASE typeof(${column}) WHEN 'text' THEN json_quote(${column} || '') ELSE ${column} END`;
}

export function fromWhole(value: Value): Value {
  return typeof value === "string" ? JSON.parse(value) : value;
}

/** A query with the same rows in the same order, for `fromWhole`. Undefined for PRAGMA and EXPLAIN, which do not nest. */
export function withWholeColumns(sql: string, count: number): string | undefined {
  const tokens = tokensOf(sql).filter(({ word }) => word !== ";");
  // A write is left for the connection to refuse.
  if (count === 0 || tokens.some(({ word }) => word === "returning")) return undefined;
  if (!/^(select|values|with)$/.test(tokens[0]?.word ?? "")) return undefined;
  const name = `stillopen_${randomId()}`;
  const columns = Array.from({ length: count }, (_, at) => `c${at}`);
  // The offset keeps SQLite from merging the two, which would work out an expression such as random() several times.
  return `WITH ${name} (${columns.join()}) AS (${sql.slice(0, tokens.at(-1)?.end)})
    SELECT ${columns.map(whole).join()} FROM (SELECT * FROM ${name} LIMIT -1 OFFSET 0)`;
}

/** The same statement and values, in a form that the bindings leave as it is. */
export function withWholeParameters(
  sql: string,
  bindings: Bindings,
): { sql: string; bindings: Bindings } {
  let text = sql;
  for (const { key, start, end } of parametersIn(tokensOf(sql)).reverse()) {
    const value: Value = Reflect.get(bindings, typeof key === "number" ? key - 1 : key);
    const slot = sql.slice(start, end);
    if (hasNul(value)) text = `${text.slice(0, start)}(${slot} ->> '$')${text.slice(end)}`;
    else if (value instanceof Uint8Array && value.length === 0)
      text = `${text.slice(0, start)}(coalesce(${slot}, x''))${text.slice(end)}`;
  }
  const sent = (value: Value): Value => (hasNul(value) ? JSON.stringify(value) : value);
  return {
    sql: text,
    bindings: Array.isArray(bindings)
      ? bindings.map(sent)
      : Object.fromEntries(Object.entries(bindings).map(([name, value]) => [name, sent(value)])),
  };
}

function hasNul(value: Value): boolean {
  return typeof value === "string" && value.includes("\0");
}
