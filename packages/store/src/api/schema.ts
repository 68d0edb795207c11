import { StillOpenError } from "@stillopen/core";
import { refusePromise } from "@stillopen/core/internal";
import * as v from "valibot";
import { encodeValue } from "../encoding/values.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}
type Outcome<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** What the store uses of a Standard Schema, which Zod, Valibot, ArkType and others make. */
export interface Schema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Outcome<Output> | Promise<Outcome<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

export const schemaOption: v.GenericSchema = v.optional(
  v.custom(
    (input) => typeof Object(input)["~standard"]?.validate === "function",
    "expected a Standard Schema",
  ),
);

/** What a put stores: the value, or what the data set's schema makes of it. A promise only if that has to wait. */
export function encodeChecked(
  { name, schema }: { readonly name: string; readonly schema?: Schema | undefined },
  value: unknown,
): Buffer | Promise<Buffer> {
  if (!schema) return encodeValue(value);
  refusePromise("The value", value);
  const encode = (outcome: Outcome<unknown>): Buffer => {
    if (outcome.issues) throw misfit(name, value, outcome.issues);
    return encodeValue(outcome.value);
  };
  const outcome = schema["~standard"].validate(value);
  return "then" in outcome ? Promise.resolve(outcome).then(encode) : encode(outcome);
}

function misfit(name: string, value: unknown, issues: readonly Issue[]): StillOpenError {
  const [{ message, path = [] } = { message: "It gave no reason." }] = issues;
  const steps = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
  const where = `value${steps.map((step) => `[${typeof step === "string" ? JSON.stringify(step) : String(step)}]`).join("")}`;
  refusePromise(
    where,
    steps.reduce((part: unknown, step) => Object(part)[step], value),
  );
  return new StillOpenError(
    "INVALID_ARGUMENT",
    `${where} does not fit the schema of data set ${JSON.stringify(name)}: ${message}`,
    {
      hint: "Nothing was written. details.issues has all that the schema found.",
      details: { issues },
    },
  );
}
