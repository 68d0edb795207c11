import type { SqlValue } from "@stillopen/core";
import { messageOf } from "@stillopen/core/internal";
import type { Key } from "@stillopen/store";
import { usageError } from "../failure.js";
import { checkNumbers } from "../json-lines/numbers.js";
import { isObject } from "../json-lines/types.js";

export const KEY_HELP = `42 is a number, '"42"' a string, '["eu",42]' an array, "x'00ff'" bytes; other text is a string`;

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const BYTES = /^x'(?:[\da-f]{2})*'$/i;
const PART = /"(?:[^"\\]|\\.)*"|x'[\da-f]*'|-?\d[\d.e+-]*|null/gi;

/** A key as people type it: JSON where it looks like JSON, with bytes as in x'00ff', and otherwise the text itself. */
export async function parseKey(text: string): Promise<Key> {
  const { encodeKey } = await import("@stillopen/store/internal");
  try {
    const isJson = JSON_NUMBER.test(text) || BYTES.test(text) || /^["[]/.test(text);
    const key = isJson ? parseWithBytes(text) : text;
    encodeKey(0, key);
    return key;
  } catch (error) {
    throw notAKey(messageOf(error).replace(/\.$/, ""));
  }
}

/** No key is an object, so bytes pass through the parser as one that gives their place in a list. */
function parseWithBytes(text: string): Key {
  const found: Buffer[] = [];
  const json = text.replace(/"(?:[^"\\]|\\.)*"|x'[^']*'|\{/gi, (part) => {
    if (part === "{") throw new Error("A key cannot be an object");
    return BYTES.test(part) ? `{"bytes":${found.push(bytesOf(part)) - 1}}` : part;
  });
  const key = JSON.parse(json, (_, part) => (isObject(part) ? found[part.bytes as number] : part));
  checkNumbers(`[${json}]`);
  return key;
}

const bytesOf = (text: string): Buffer => Buffer.from(text.slice(2, -1), "hex");

/** As `parseKey` takes it. */
export async function storeKeyText(key: Key): Promise<string> {
  return (await import("@stillopen/store/internal")).keyText(key);
}

/** A row's key is typed the same way. It can also have an integer of 64 bits, null, and a blob as in x'00ff'. */
export function parseRowKey(text: string): SqlValue[] {
  if (!text.startsWith("[")) return [partOf(text)];
  const parts = text.match(PART) ?? [];
  if (text.replace(PART, "0").replace(/\s/g, "") !== `[${parts.map(() => 0)}]`)
    throw notAKey("It is no array of values");
  return parts.map((part) => (part === "null" ? null : partOf(part)));
}

function partOf(text: string): SqlValue {
  if (BYTES.test(text)) return bytesOf(text);
  if (JSON_NUMBER.test(text)) {
    if (/[.e]/i.test(text) || Number.isSafeInteger(Number(text))) return Number(text);
    return BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : text;
  }
  try {
    return text.startsWith('"') ? JSON.parse(text) : text;
  } catch (error) {
    throw notAKey(messageOf(error));
  }
}

function notAKey(problem: string): Error {
  return usageError(`The key is invalid. ${problem}.`, `As a key, ${KEY_HELP}.`);
}

/** For a key that was not found, since the likeliest cause is the other type. */
export function keyHint(key: Key): string {
  return typeof key === "number"
    ? `The key was read as a number. For the string, give '"${key}"'.`
    : `As a key, ${KEY_HELP}.`;
}
