import * as v from "valibot";
import { damaged, StillOpenError } from "./errors.js";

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

/** A number as it stands in a name, so that names sort as numbers do. */
export function padded(number: number): string {
  return String(number).padStart(15, "0");
}
