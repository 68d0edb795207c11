import type { Option } from "commander";
import { type Shape, valueKindOf } from "./shape.js";

const DURATION = String.raw`^\s*(\d+(\.\d+)?\s*[A-Za-z]+\s*)+$`;
const WITH_VARIABLE = { type: "string", pattern: String.raw`\$\{` };

/** For editors, and for checks in a pipeline. */
export function jsonSchemaOf(shape: Shape): object {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "StillOpen",
    ...schemaOf(shape),
  };
}

function schemaOf(shape: Shape): object {
  const described = shape.help === "" ? {} : { description: shape.help };
  if (shape.is === "value") return { ...described, anyOf: choicesOf(shape.option) };
  if (shape.is === "list") {
    const item = schemaOf(shape.item);
    return { ...described, anyOf: [{ type: "array", items: item }, item] };
  }
  const properties = Object.fromEntries(
    Object.entries(shape.keys).map(([key, each]) => [key, schemaOf(each)]),
  );
  const mapping = {
    type: "object",
    properties,
    patternProperties: { "^x-": {} },
    additionalProperties: false,
  };
  if (!shape.main) return { ...described, ...mapping };
  return { ...described, anyOf: [{ type: "string" }, { ...mapping, required: [shape.main] }] };
}

function choicesOf(option: Option): object[] {
  if (option.argChoices) return [{ enum: option.argChoices }, WITH_VARIABLE];
  const [kind, other] = valueKindOf(option)?.split("|") ?? [];
  const never = other === "never" ? [{ enum: ["never", false] }] : [];
  if (kind === undefined) return [{ type: "boolean" }, WITH_VARIABLE];
  if (kind === "duration") return [{ type: "string", pattern: DURATION }, ...never, WITH_VARIABLE];
  if (kind === "count" || kind === "position")
    return [{ type: "integer", minimum: 0 }, WITH_VARIABLE];
  return [{ type: "string" }, { type: "number" }, ...never];
}
