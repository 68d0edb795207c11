// Writing names and values into SQL so that they stay text, and reading the SQL that a schema holds.
import { StillOpenError } from "@stillopen/core";
import { folded, isOddText, type Value } from "./values.js";

/** What a terminal would act on, and what the sqlite3 shell would change. */
const ACTIVE = /([\p{Cc}\p{Bidi_Control}\u2028\u2029]+)/u;
/** SQLite limits the depth of an expression, and the arguments of a function. */
const AT_A_TIME = 50;
const TOKEN =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|('[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*"|`[^`]*(?:``[^`]*)*`|\[[^\]]*\]|[\w$\u0080-\uffff]+|[^ \t\n\r\f])/g;

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literalOf(value: Value): string {
  if (value === null) return "NULL";
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") {
    if (!Number.isFinite(value)) return value > 0 ? "9e999" : "-9e999";
    const text = Object.is(value, -0) ? "-0" : String(value);
    // Plain digits past 2^53 are padded with zeros, which is another number to SQLite.
    if (!Number.isSafeInteger(value) && !/[.e]/.test(text)) return value.toExponential(16);
    return /[.e]/.test(text) ? text : `${text}.0`;
  }
  if (typeof value === "string") return textLiteralOf(value);
  if (isOddText(value)) return `CAST(${literalOf(value.bytes)} AS TEXT)`;
  return `x'${Buffer.from(value).toString("hex")}'`;
}

function textLiteralOf(text: string): string {
  const pieces = text.split(ACTIVE).flatMap((piece, index) => {
    if (index % 2 === 0) return piece === "" ? [] : [`'${piece.replaceAll("'", "''")}'`];
    const codes = [...piece].map((character) => character.charCodeAt(0));
    return groupsOf(codes).map((some) => `char(${some.join(", ")})`);
  });
  return joined(pieces, " || ") || "''";
}

/** Joins any number of terms by an operator, in brackets that keep the expression shallow. */
export function joined(terms: readonly string[], operator: string): string {
  if (terms.length <= AT_A_TIME) return terms.join(operator);
  return joined(
    groupsOf(terms).map((some) => `(${some.join(operator)})`),
    operator,
  );
}

function groupsOf<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / AT_A_TIME) }, (_, index) =>
    items.slice(index * AT_A_TIME, (index + 1) * AT_A_TIME),
  );
}

export interface Token {
  /** As it is written, in lower case. So a quoted name never passes for a keyword. */
  readonly word: string;
  /** Without its quotes. */
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export function tokensOf(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].flatMap(({ 1: text, index: start }) => {
    if (text === undefined) return [];
    const quote = text.length > 1 ? /^['"`[]/.exec(text)?.[0] : undefined;
    const inner = quote ? text.slice(1, -1) : text;
    const name = quote && quote !== "[" ? inner.replaceAll(quote + quote, quote) : inner;
    return [{ word: folded(text), name, start, end: start + text.length }];
  });
}

export interface Parameter {
  /** Its number from 1, or its name with the prefix, as in ":id". */
  readonly key: number | string;
  readonly start: number;
  readonly end: number;
}

export function parametersIn(tokens: readonly Token[]): Parameter[] {
  let highest = 0;
  return tokens.flatMap<Parameter>(({ word, name, start, end }, at) => {
    const next = tokens[at + 1]?.start === end ? (tokens[at + 1]?.name ?? "") : "";
    if (word === ":" || word === "@") return { key: word + next, start, end: end + next.length };
    if (word.startsWith("$")) return { key: name, start, end };
    if (word !== "?") return [];
    const digits = /^\d*/.exec(next)?.[0] ?? "";
    const key = digits ? Number(digits) : highest + 1;
    highest = Math.max(highest, key);
    return { key, start, end: end + digits.length };
  });
}

/** The one CREATE statement of a schema's entry, with no comment or other statement after it. */
export function definitionOf({
  type,
  name,
  sql,
}: {
  type: string;
  name: string;
  sql: string;
}): string {
  const tokens = tokensOf(sql);
  const end = tokens.findIndex(({ word }, at) =>
    type === "trigger"
      ? tokens[at - 1]?.word === "end" && tokens[at - 2]?.word === ";"
      : word === ";",
  );
  if (tokens[0]?.word === "create") return sql.slice(0, tokens.at(end < 0 ? -1 : end - 1)?.end);
  throw new StillOpenError(
    "DAMAGED",
    `The definition of ${JSON.stringify(name)} is no CREATE statement.`,
  );
}
