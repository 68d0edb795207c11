import * as v from "valibot";

/** How the command line takes an option. */
export interface Flag {
  /** As the help shows it. The word in angle brackets chooses the parser, as `<size>` does. */
  readonly usage: string;
  readonly help: string;
  /** The options that it does not go with, by their names in the SDK. */
  readonly conflicts: readonly string[];
}

/** One option of a call: a schema for `checkOptions`, and a flag if it has one. */
export type Option<T = unknown> = v.OptionalSchema<v.GenericSchema<T>, undefined> & {
  readonly flag?: Flag;
};

/** The type of a call's options. Editors show each definition's doc comment for it. */
export type OptionsOf<Entries extends v.ObjectEntries> = {
  readonly [Name in keyof Entries]?: v.InferInput<Entries[Name]>;
};

/** An option that the command line has too. One that only the SDK has is a plain `v.optional`. */
export function option<T>(
  schema: v.GenericSchema<T>,
  usage: string,
  help: string,
  conflicts: readonly string[] = [],
): Option<T> {
  return Object.assign(v.optional(schema), { flag: { usage, help, conflicts } });
}

export const positive: v.GenericSchema<number> = v.pipe(v.number(), v.minValue(1));
export const names: v.GenericSchema<readonly string[]> = v.pipe(v.array(v.string()), v.nonEmpty());
export const duration = v.union([v.number(), v.string()]);
