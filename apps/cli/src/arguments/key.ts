import { messageOf } from "@stillopen/core/internal";
import type { Key } from "@stillopen/store";
import { encodeKey } from "@stillopen/store/internal";
import { InvalidArgumentError } from "commander";
import { checkNumbers } from "../json-lines/numbers.js";

export const KEY_HELP = `42 is a number, '"42"' a string, '["eu",42]' an array; other text is a string`;

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** A key as people type it: JSON where it looks like JSON, and otherwise the text itself. */
export function parseKey(text: string): Key {
  try {
    const isJson = JSON_NUMBER.test(text) || /^["[]/.test(text);
    const key = isJson ? JSON.parse(text) : text;
    if (isJson) checkNumbers(`[${text}]`);
    encodeKey(0, key);
    return key;
  } catch (error) {
    throw new InvalidArgumentError(
      `${messageOf(error).replace(/\.$/, "")}. As a key, ${KEY_HELP}.`,
    );
  }
}

/** For a key that was not found, since the likeliest cause is the other type. */
export function keyHint(key: Key): string {
  return typeof key === "number"
    ? `The key was read as a number. For the string, give '"${key}"'.`
    : `As a key, ${KEY_HELP}.`;
}
