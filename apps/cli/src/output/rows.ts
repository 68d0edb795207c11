import type { RowCounts, SchemaChange } from "@stillopen/backup";
import { toPlain } from "../json-lines/types.js";
import { withCommas } from "./format.js";

const CELL_CHARACTERS = 80;

/** A value in a table's cell. Text is quoted, so that "NULL" and NULL differ, as do "7" and 7. */
export function cellOf(value: unknown, most: number = CELL_CHARACTERS): string {
  let text: string;
  if (value === null) text = "NULL";
  else if (value instanceof Uint8Array)
    text = `x'${Buffer.from(value.subarray(0, most)).toString("hex")}'`;
  else if (typeof value === "number" || typeof value === "bigint") text = String(value);
  else text = value === undefined ? "" : JSON.stringify(toPlain(value)?.plain ?? value);
  return text.length > most ? `${text.slice(0, most).toWellFormed()}...` : text;
}

/** As `get` and `history` take it. */
export function keyTextOf(key: unknown): string {
  if (!Array.isArray(key)) return cellOf(key);
  return key.length === 1 ? cellOf(key[0]) : `[${key.map((part) => cellOf(part))}]`;
}

export function countsTextOf(counts: RowCounts): string {
  return Object.entries(counts)
    .flatMap(([what, count]) => (count > 0 ? `${withCommas(count)} ${what}` : []))
    .join(", ");
}

export function schemaTextOf({ action, type, name, from, before, after }: SchemaChange): string {
  if (type === "pragma") return `set ${name} from ${before} to ${after}`;
  return `${action} ${type} ${from === undefined ? "" : `${JSON.stringify(from)} to `}${JSON.stringify(name)}`;
}
