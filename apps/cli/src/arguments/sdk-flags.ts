import type { Option as Definition, Flag } from "@stillopen/backup/internal/options";
import { type Command, Option } from "commander";
import type * as v from "valibot";
import {
  parseCount,
  parseDuration,
  parseInterval,
  parseRate,
  parseSize,
  parseSizeLimit,
} from "./amounts.js";
import { parsePosition } from "./position.js";
import { repeatable } from "./repeatable.js";

/** By the word in a flag's angle brackets. Any other value stays text. */
const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  count: parseCount,
  position: parsePosition,
  size: parseSize,
  "size/s": parseRate,
  "size|never": parseSizeLimit,
  duration: parseDuration,
  "duration|never": parseInterval,
};

/** Adds the flags of an SDK call's options. Their values arrive under the SDK's names. */
export function addSdkFlags(
  command: Command,
  entries: Readonly<Record<string, Definition>>,
): Command {
  for (const [name, { flag, wrapped }] of Object.entries(entries))
    if (flag) command.addOption(optionOf(name, flag, wrapped));
  return command;
}

function optionOf(name: string, { usage, help, conflicts }: Flag, schema: v.GenericSchema): Option {
  const repeats = schema.type === "array";
  const option = new Option(usage, repeats ? `${help} (repeatable)` : help).conflicts([
    ...conflicts,
  ]);
  option.attributeName = () => name;
  if (repeats) return option.argParser(repeatable);
  if (isChoice(schema)) return option.choices(schema.options);
  const parse = PARSERS[/<(.+)>/.exec(usage)?.[1] ?? ""];
  return parse ? option.argParser(parse) : option;
}

function isChoice(schema: v.GenericSchema): schema is v.PicklistSchema<string[], undefined> {
  return schema.type === "picklist";
}
