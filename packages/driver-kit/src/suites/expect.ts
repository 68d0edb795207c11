import assert from "node:assert/strict";
import { type ErrorCode, isStillOpenError, messageOf } from "@stillopen/core";

/** Any kind of Uint8Array will do, and the message stays short however many bytes there are. */
export function expectBytes(actual: unknown, expected: Uint8Array, what: string): void {
  assert.ok(actual instanceof Uint8Array, `${what}: expected bytes, got ${typeof actual}.`);
  const lengths = `expected ${expected.length} bytes, got ${actual.length}`;
  assert.ok(actual.length === expected.length, `${what}: ${lengths}.`);
  assert.ok(Buffer.compare(actual, expected) === 0, `${what}: the bytes differ.`);
}

export async function expectCode(
  call: Promise<unknown>,
  code: ErrorCode,
  what: string,
): Promise<void> {
  const [outcome] = await Promise.allSettled([call]);
  assert.ok(outcome.status === "rejected", `${what} must throw ${code}, but it succeeded.`);
  const { reason } = outcome;
  assert.ok(
    isStillOpenError(reason, code),
    `${what} must throw ${code}, not: ${messageOf(reason)}`,
  );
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
