import * as v from "valibot";
import { damaged, StillOpenError } from "./errors.js";

export const naturalSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** Frames and addresses have six bytes for a position, and so for a data set's id. This leaves room to go on. */
export const MAX_POSITION = 2 ** 47;
export const positionSchema = v.pipe(naturalSchema, v.maxValue(MAX_POSITION));
export const idSchema = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/));
export const signalSchema = v.optional(v.instance(AbortSignal));
export const flagSchema = v.optional(v.boolean());

/** An object that has these methods, such as a driver or a participant. */
export function havingMethods<T>(what: string, ...methods: string[]): v.GenericSchema<T> {
  return v.custom<T>(
    (input) => methods.every((name) => typeof Reflect.get(Object(input), name) === "function"),
    `expected ${what}`,
  );
}

/** Refuses unknown and ill-typed options. It never quotes a value, which could be a secret. */
export function checkOptions(call: string, entries: v.ObjectEntries, options: unknown): void {
  const issue = v.safeParse(v.strictObject(entries), options, { abortEarly: true }).issues?.[0];
  if (!issue) return;
  const name = v.getDotPath(issue);
  // A message of ours starts so. The library's own go on to quote the value.
  const told = issue.message.startsWith("expected") || !issue.expected;
  const expected = told ? issue.message.split(":")[0] : `expected ${issue.expected}`;
  let problem = `has an invalid option "${name}" (${expected})`;
  if (name === null) problem = "takes its options as an object";
  else if (issue.expected === "never") problem = `has no option "${name}"`;
  throw new StillOpenError("INVALID_ARGUMENT", `${call} ${problem}.`, {
    hint: `Its options are: ${Object.keys(entries).join(", ")}.`,
  });
}

export function encodeJson(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** Reads stored JSON. Anything but the expected shape is damage, and `what` names where. */
export function decodeJson<S extends v.GenericSchema>(
  schema: S,
  bytes: Uint8Array,
  what: string,
): v.InferOutput<S> {
  try {
    return v.parse(schema, JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    // The parser's own error quotes the text, which may be decrypted.
    throw damaged(`${what} is malformed.`);
  }
}

export function checkFormat(what: string, found: number, supported: number): void {
  if (found > supported) {
    throw new StillOpenError(
      "NEWER_FORMAT",
      `${what} has format version ${found}; this release reads up to version ${supported}.`,
    );
  }
}

/** As `decodeJson`, for a value that is parsed already. */
export function checkStored<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  what: string,
): v.InferOutput<S> {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  throw damaged(`${what} is malformed.`);
}

/** A number as it stands in a name, so that names sort as numbers do. */
export function padded(number: number): string {
  return String(number).padStart(15, "0");
}
