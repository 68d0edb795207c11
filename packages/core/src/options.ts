import * as v from "valibot";
import { StillOpenError } from "./errors.js";

export const signalSchema = v.optional(v.instance(AbortSignal));
export const flagSchema = v.optional(v.boolean());

/** An object that has these methods, such as a driver or a participant. */
export function havingMethods<T>(what: string, ...methods: string[]): v.GenericSchema<T> {
  return v.custom<T>(
    (input) => methods.every((name) => typeof Reflect.get(Object(input), name) === "function"),
    `expected ${what}`,
  );
}

/** For an argument that is about to be refused anyway. It names the likely cause. */
export function refusePromise(what: string, given: unknown): void {
  if (typeof (given as Partial<Promise<unknown>> | undefined)?.then !== "function") return;
  throw new StillOpenError("INVALID_ARGUMENT", `${what} is a promise: an await is missing.`, {
    hint: "Put await before the call that gave it.",
  });
}

/** Some calls take microseconds, and making a schema would be most of that. */
const schemas = new WeakMap<v.ObjectEntries, v.GenericSchema>();

/** Refuses unknown and ill-typed options. It never quotes a value, which could be a secret. */
export function checkOptions(call: string, entries: v.ObjectEntries, options: unknown): void {
  if (!schemas.has(entries)) schemas.set(entries, v.strictObject(entries));
  const issue = v.safeParse(schemas.get(entries) as v.GenericSchema, options, { abortEarly: true })
    .issues?.[0];
  if (!issue) return;
  const name = v.getDotPath(issue);
  refusePromise(`The option "${name}" of ${call}`, name === null ? undefined : issue.input);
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
