import assert from "node:assert/strict";
import { type ErrorCode, isStillOpenError } from "@stillopen/core";

/** Any kind of Uint8Array will do, and the message stays short however many bytes there are. */
export function expectBytes(actual: unknown, expected: Uint8Array, what: string): void {
  assert.ok(actual instanceof Uint8Array, `${what}: expected bytes, got ${typeof actual}.`);
  const lengths = `expected ${expected.length} bytes, got ${actual.length}`;
  assert.ok(actual.length === expected.length, `${what}: ${lengths}.`);
  assert.ok(Buffer.compare(actual, expected) === 0, `${what}: the bytes differ.`);
}

/** Turns an error that the contract allows here into its code. */
export async function orCode<T, Code extends ErrorCode>(
  call: Promise<T>,
  code: Code,
): Promise<T | Code> {
  try {
    return await call;
  } catch (error) {
    if (isStillOpenError(error, code)) return code;
    throw error;
  }
}
