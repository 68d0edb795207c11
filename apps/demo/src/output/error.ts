import { isStillOpenError, messageOf } from "@stillopen/core/internal";

/** Returns the exit code: 2 for wrong usage, and otherwise 1. */
export function printError(error: unknown): number {
  console.error(`error: ${messageOf(error)}`);
  if (isStillOpenError(error) && error.hint) console.error(error.hint);
  return isStillOpenError(error, "INVALID_ARGUMENT") ? 2 : 1;
}
