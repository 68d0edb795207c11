import type { Comparison } from "../rows/comparison.js";
import type { Schema } from "../rows/schema.js";
import { joined, literalOf, quoted, tokensOf } from "../rows/sql-text.js";
import type { TableVersion } from "../rows/table-version.js";
import { folded, isOddText, isSameValue, type Value } from "../rows/values.js";
import { planOf } from "./plan.js";
import { hasNullKey, keyedByRowid, type Target, targetOf, valuesFor } from "./target.js";
import { type TableWork, workOf } from "./work.js";

/** One transaction that turns a database in one state into the other. It checks nothing. */
export async function* statementsOf(
  comparison: Comparison,
  reverse: boolean,
  signal: AbortSignal | undefined,
): AsyncGenerator<string> {
  const { work, tables, from } = await workOf(comparison, reverse, signal);
  const { first, last, derived, opaque } = planOf(from.schema, work);
  const hasRowsToWrite = ({ role, version: { table } }: TableWork): boolean => {
    if (role === "removed" || !table.owner) return role !== "removed";
    const name = table.owner.object.name;
    if (table.object !== table.stored) return !derived.has(folded(name));
    return opaque.some(({ object }) => object.name === name);
  };
  yield* ["PRAGMA foreign_keys = OFF", "BEGIN", ...first].map((sql) => `${sql};`);
  for (const table of tables.filter(hasRowsToWrite)) yield* rowStatementsOf(table, from.schema);
  yield* [...last, "COMMIT"].map((sql) => `${sql};`);
}

/** Rows go before any come, so that no key or unique value is in use twice meanwhile. */
async function* rowStatementsOf(
  { role, version, rows }: TableWork,
  schema: Schema,
): AsyncGenerator<string> {
  const target = targetOf(version);
  const table = quoted(target.name);
  const names = target.columns.map(({ name }) => quoted(name));
  const isUnique = uniqueColumnsOf(target, version, schema);
  /** The assignments that turn one row into the other. Undefined where it has to be deleted and inserted. */
  const updateOf = (old: Value[] | undefined, now: Value[] | undefined): string[] | undefined => {
    if (!old || !now) return undefined;
    const differing = now.flatMap((value, at) => (isSameValue(value, old[at] ?? null) ? [] : [at]));
    if (differing.length === 0 || differing.some((at) => isUnique[at])) return undefined;
    return differing.map((at) => `${names[at]} = ${literalOf(now[at] ?? null)}`);
  };
  // A new virtual table puts rows of its own in its shadow tables.
  if (role === "added" && version.table.owner && !target.isVirtual) yield `DELETE FROM ${table};`;
  let hasInserts = role === "added";
  for (const pass of role === "added" ? ["insert"] : ["change", "insert"]) {
    if (pass === "insert" && !hasInserts) return;
    for await (const pairs of rows()) {
      for (const { from, to } of pairs) {
        const [old, now] = [from, to].map((row) => row && valuesFor(target, version, row));
        const update = updateOf(old, now);
        hasInserts ||= now !== undefined && !update;
        if (pass === "change" && old) {
          const verb = update ? `UPDATE ${table} SET ${update.join(", ")}` : `DELETE FROM ${table}`;
          yield `${verb} WHERE ${conditionOf(target, old)};`;
        } else if (pass === "insert" && now && !update)
          yield `INSERT INTO ${table} (${names.join(", ")}) VALUES (${now.map(literalOf).join(", ")});`;
      }
    }
  }
}

function conditionOf(target: Target, values: readonly Value[]): string {
  const { key, columns } = hasNullKey(target, values) ? keyedByRowid(target) : target;
  const terms = key.map(({ column, collation }) => {
    const value = values[column] ?? null;
    const isText = typeof value === "string" || isOddText(value);
    // The key's collation may not be the column's, which could match other rows too.
    const collate = isText ? ` COLLATE ${quoted(collation)}` : "";
    return `${quoted(columns[column]?.name ?? "")} = ${literalOf(value)}${collate}`;
  });
  return joined(terms, " AND ");
}

/** For each of the target's columns: whether a change of it might collide with another row on the way. */
function uniqueColumnsOf(target: Target, { shape }: TableVersion, schema: Schema): boolean[] {
  const indexed = schema.objects
    .filter(({ type, table }) => type === "index" && folded(table) === folded(target.name))
    .map(({ sql }) => tokensOf(sql))
    .flatMap((tokens) =>
      tokens[1]?.word === "unique" ? tokens.map(({ name }) => folded(name)) : [],
    );
  const unique = shape.columns.filter(
    ({ name, isUnique }) => isUnique || indexed.includes(folded(name)),
  );
  // Any column can feed a generated one.
  const isAny = unique.some(({ isGenerated }) => isGenerated);
  return target.columns.map(
    ({ name }, at) => isAny || at === target.rowid || unique.some((each) => each.name === name),
  );
}
