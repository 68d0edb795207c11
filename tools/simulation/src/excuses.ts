import { type ErrorCode, isStillOpenError, messageOf } from "@stillopen/core/internal";
import { Violation } from "./violation.js";

/** What has gone on in a run so far. */
export interface Circumstances {
  readonly diskWasFull: boolean;
  readonly diskFailed: boolean;
  /** Some process was paused or cut off, perhaps for longer than a lease or a deadline. */
  readonly heldUp: boolean;
  readonly storeUsesBucket: boolean;
  /** Some process has begun to prune or compact. */
  readonly tidied: boolean;
  readonly backlogIsLimited: boolean;
}

/** The codes that any call may give. Nothing damages what is durable, so DAMAGED is never one. */
export function excusedCodes(run: Circumstances): ErrorCode[] {
  const diskTrouble = run.diskFailed || run.diskWasFull;
  // In a bucket a rival alone can leave a handle too far behind.
  const overtaken = run.heldUp || run.storeUsesBucket;
  const excused: [ErrorCode, boolean][] = [
    ["CONFLICT", true],
    ["LOCKED", true],
    ["DISK_FULL", run.diskWasFull],
    ["UNAVAILABLE", overtaken],
    ["LOCK_LOST", overtaken],
    ["COMMIT_UNKNOWN", diskTrouble || overtaken],
    ["RETIRED", overtaken || run.tidied || run.backlogIsLimited],
    ["LIMIT_EXCEEDED", run.backlogIsLimited],
    ["STORAGE_FAILED", diskTrouble || overtaken || run.tidied],
  ];
  return excused.flatMap(([code, isExcused]) => (isExcused ? [code] : []));
}

/** The product gives a code to whatever it catches, and that can be a slip in its own code. */
export function slipIn(error: unknown): Error | undefined {
  if (error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError)
    return error;
  return error instanceof Error ? slipIn(error.cause) : undefined;
}

/** What an error that nothing excuses has shown. */
export function blame(who: string, error: unknown): Violation {
  if (error instanceof Violation) return error;
  if (!isStillOpenError(error) || slipIn(error))
    return new Violation("typed errors", `${who} met: ${messageOf(error)}`, error);
  const promise = error.code === "DAMAGED" ? "false damage" : "progress";
  return new Violation(promise, `${who} met ${error.code}: ${error.message}`, error);
}
