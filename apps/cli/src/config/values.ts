import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { InvalidArgumentError, type Option } from "commander";
import { checkedPath, schemeOf } from "../locations/typed-path.js";
import { valueKindOf } from "./shape.js";

/** What is wrong with a value. It never quotes the value, which may be a secret. */
export class BadValue extends Error {
  readonly hint: string;

  constructor(problem: string, hint: string) {
    super(problem);
    this.hint = hint;
  }
}

const VARIABLE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-([^}]*))?\})?/g;
const SWITCHES = new Map([
  ...["true", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "no", "off"].map((word) => [word, false] as const),
]);

/** A variable's value stays text, whatever it holds, since the file has been parsed by now. */
export function withVariables(text: string): string {
  return text.replace(VARIABLE, (whole, name?: string, otherwise?: string) => {
    if (whole === "$${") return "${";
    if (!name) {
      throw new BadValue(
        "has a variable that is not written right",
        `Write \${NAME}, or \${NAME:-default}. For those very characters, write $\${.`,
      );
    }
    const value = process.env[name] || otherwise;
    if (value !== undefined) return value;
    throw new BadValue(
      `needs the variable ${name}, which is empty or not set`,
      `Set it, or give a default, as in \${${name}:-value}.`,
    );
  });
}

/** Reads a value as its flag would. A relative path is taken from `folder`. */
export function parsedValue(option: Option, text: string, folder: string): unknown {
  const kind = valueKindOf(option);
  const state = SWITCHES.get(text.toLowerCase());
  if (kind === undefined) {
    if (state === undefined)
      throw new BadValue("is neither true nor false", "Give one of the two.");
    return state;
  }
  if (kind === "url" && !(/^https?:\/\//.test(text) && URL.canParse(text)))
    throw new BadValue("is not a URL", "Give one that starts with http:// or https://.");
  if (kind === "location") return locationFrom(folder, text);
  if (kind === "file") return resolve(folder, checkedPath(text));
  if (kind === "package" && existsSync(resolve(folder, text))) return resolve(folder, text);
  try {
    const typed = kind.endsWith("|never") && state === false ? "never" : text;
    return option.parseArg ? option.parseArg(typed, undefined) : typed;
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    throw new BadValue("has a value that it does not take", error.message);
  }
}

function locationFrom(folder: string, location: string): string {
  const scheme = schemeOf(location);
  const path = scheme === undefined ? location : location.slice(location.indexOf(":") + 1);
  if (path === "" || isAbsolute(path)) return location;
  return location.slice(0, -path.length) + resolve(folder, checkedPath(path));
}
