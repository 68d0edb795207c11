import { type SqlValue, StillOpenError } from "@stillopen/core";
import type { TableShape } from "./table-shape.js";
import { type Affinity, compareValues, folded, type Value } from "./values.js";

const NUMBER = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*$/i;

/** A value from a user, as it would be bound: a whole number is an integer. */
export function givenValue(value: unknown): Value {
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  if (value === null || typeof value === "string" || value instanceof Uint8Array) return value;
  throw new StillOpenError("INVALID_ARGUMENT", "That is not a value that SQLite can hold.", {
    hint: "Give null, a number, a bigint of 64 bits, a string or a Uint8Array.",
  });
}

/** A key is an array with a value for each column of the primary key. A single one needs no array. */
export function givenKey(table: string, names: readonly string[], key: unknown): Value[] {
  const parts = (Array.isArray(key) ? key : [key]).map(givenValue);
  if (parts.length === Math.max(names.length, 1)) return parts;
  const columns = names.map((name) => JSON.stringify(name)).join(", ") || "its rowid";
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `The key of table ${JSON.stringify(table)} is ${columns}.`,
    {
      hint: `Give one value for each, in that order, as in '["eu",42]'.`,
    },
  );
}

/** Whether a row's key is the given one, as `WHERE key = ?` would find: by the column's affinity and collation. */
export function keyMatcher(
  table: string,
  { key, columns }: TableShape,
  given: unknown,
): (key: readonly Value[]) => boolean {
  const keyColumns = key.map(({ column }) => columns[column]);
  const wanted = givenKey(
    table,
    keyColumns.map((column) => column?.name ?? ""),
    given,
  ).map((value, at) => converted(value, keyColumns[at]?.affinity ?? "INTEGER"));
  return (found) =>
    wanted.every(
      (value, at) =>
        compareValues(value, found[at] ?? null, key[at]?.collation ?? "binary", "utf8") === 0,
    );
}

function converted(value: Value, affinity: Affinity): Value {
  if (affinity === "BLOB") return value;
  if (affinity === "TEXT")
    return typeof value === "bigint" || typeof value === "number" ? String(value) : value;
  if (typeof value !== "string" || !NUMBER.test(value)) return value;
  return /[.e]/i.test(value) ? Number(value) : BigInt(value);
}

/** An object with these names, even where one is "__proto__". */
export function rowOf(
  names: readonly string[],
  values: readonly SqlValue[],
): Record<string, SqlValue> {
  return Object.fromEntries(names.map((name, at) => [name, values[at] ?? null]));
}

/** SQL has three names for the rowid, and a column can take any of them. */
export function rowidNameAmong(columns: readonly { readonly name: string }[]): string | undefined {
  return ["rowid", "_rowid_", "oid"].find((each) =>
    columns.every(({ name }) => folded(name) !== each),
  );
}
