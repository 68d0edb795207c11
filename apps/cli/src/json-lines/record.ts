import { isUtf8 } from "node:buffer";
import { messageOf } from "@stillopen/core/internal";
import { type Entry, LIMITS } from "@stillopen/store";
import { badInput } from "../failure.js";
import { FORMAT_HINT, otherEncoding, otherFormat } from "./diagnose.js";
import { checkNumbers } from "./numbers.js";
import { applyTypes, isObject, withTypes } from "./types.js";

const FIELDS = ["key", "value", "types"];

/** One line, without its end. */
export function formatRecord({ key, value }: Entry): string {
  return JSON.stringify(withTypes({ key, value }));
}

/** Undefined for a blank line. Whether the store can hold the record is the store's to say. */
export function parseRecord(line: Buffer): Entry | undefined {
  if (!isUtf8(line) || line.includes(0)) throw otherEncoding(line);
  // This also drops a CR, and a byte order mark, which joined files have in the middle too.
  const text = line.toString().trim();
  if (text === "") return undefined;
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw otherFormat(text) ?? badInput(`It is not valid JSON: ${messageOf(error)}.`, FORMAT_HINT);
  }
  if (!isObject(parsed)) {
    throw otherFormat(text) ?? badInput("It is not a JSON object.", FORMAT_HINT);
  }
  checkFields(parsed);
  checkNumbers(text);
  const record = { key: parsed.key, value: parsed.value };
  if (parsed.types !== undefined) applyTypes(record, parsed.types, LIMITS.nesting);
  return record as Entry;
}

function checkFields(parsed: Record<string, unknown>): void {
  const unknown = Object.keys(parsed).find((name) => !FIELDS.includes(name));
  const problems = [];
  if (parsed.key === undefined) problems.push('no "key"');
  if (parsed.value === undefined) problems.push('no "value"');
  if (unknown !== undefined)
    problems.push(`an unknown field ${JSON.stringify(unknown.slice(0, 60))}`);
  if (problems.length === 0) return;
  throw badInput(
    `It has ${problems.join(" and ")}.`,
    `${FORMAT_HINT} To wrap whole objects: jq -c '{key: .id, value: .}'`,
  );
}
