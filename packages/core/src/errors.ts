/** A code exists only where a caller would act differently. docs/reference/errors.md lists them. */
export type ErrorCode =
  // The call itself is wrong.
  | "INVALID_ARGUMENT"
  | "LIMIT_EXCEEDED"
  | "UNSUPPORTED"
  | "CLOSED"
  | "READ_ONLY"
  | "ABORTED"
  // Stores and transactions.
  | "STORE_NOT_FOUND"
  | "DATA_SET_NOT_FOUND"
  | "WRONG_PAIRING"
  | "RESTORE_INCOMPLETE"
  | "RECOVERY_PENDING"
  | "LOCK_LOST"
  | "LOCKED"
  | "CONFLICT"
  | "COMMIT_UNKNOWN"
  | "RETIRED"
  // Backup and restore.
  | "REPOSITORY_NOT_FOUND"
  | "NOT_EMPTY"
  | "STORE_OPEN"
  | "NO_ANSWER"
  | "FOREIGN_HISTORY"
  | "AMBIGUOUS_TIMELINE"
  | "OUT_OF_RANGE"
  // Stored bytes.
  | "DAMAGED"
  | "NEWER_FORMAT"
  | "PASSPHRASE_REQUIRED"
  | "WRONG_PASSPHRASE"
  | "NOT_ENCRYPTED"
  // Drivers.
  | "UNAVAILABLE"
  | "BAD_CREDENTIALS"
  | "ACCESS_DENIED"
  | "BUCKET_NOT_FOUND"
  | "WRONG_REGION"
  | "ARCHIVED"
  | "DISK_FULL"
  | "STORAGE_FAILED";

/** Facts that a program can act on, such as `object` or `lastGoodPosition`. Never a secret. */
export type ErrorDetails = Readonly<Record<string, unknown>>;

export interface ErrorOptions {
  /** The next step for whoever reads the message. */
  readonly hint?: string | undefined;
  readonly cause?: unknown;
  readonly details?: ErrorDetails | undefined;
}

/** Every error that StillOpen raises. */
export class StillOpenError extends Error {
  override readonly name = "StillOpenError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.hint = options.hint ?? HINTS[code];
    this.details = options.details ?? {};
  }

  /** Whether the same request may succeed if it is simply made again. */
  get retryable(): boolean {
    return this.code === "UNAVAILABLE";
  }
}

const HINTS: Partial<Record<ErrorCode, string>> = {
  INVALID_ARGUMENT: "Correct the argument; nothing was changed.",
  CLOSED: "Open it again.",
  ABORTED: "Run it again when ready.",
  DAMAGED: "Check the storage, and restore from a backup that passes `stillopen verify`.",
  NEWER_FORMAT: "Upgrade StillOpen.",
  UNAVAILABLE: "Check the network and the service, then try again.",
  DISK_FULL: "Free some space, then try again. No acknowledged commit is lost.",
  STORAGE_FAILED: "Check the storage, then try again.",
};

/** Goes by name, so that it holds when a driver brings its own copy of this package. */
export function isStillOpenError(error: unknown, ...codes: ErrorCode[]): error is StillOpenError {
  return (
    error instanceof Error &&
    error.name === "StillOpenError" &&
    (codes.length === 0 || codes.includes((error as StillOpenError).code))
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function damaged(message: string, options?: ErrorOptions): StillOpenError {
  return new StillOpenError("DAMAGED", message, options);
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) {
    throw new StillOpenError("ABORTED", "The operation was cancelled.", { cause: signal.reason });
  }
}

/** For a handle whose store is no longer where it was opened. */
export function locationGone(location: string): StillOpenError {
  return new StillOpenError(
    "STORE_NOT_FOUND",
    `${location} was moved, deleted or replaced while this handle had it open.`,
    {
      hint: "Close the handle, and open the store where it is now.",
    },
  );
}

export function dataSetNotFound(name: string): StillOpenError {
  return new StillOpenError("DATA_SET_NOT_FOUND", `There is no data set ${JSON.stringify(name)}.`, {
    hint: "Check the name against the list of data sets.",
  });
}

const TABLES_SHOWN = 20;

export function tableNotFound(name: string, known: readonly string[]): StillOpenError {
  const names = known.slice(0, TABLES_SHOWN).map((each) => JSON.stringify(each));
  if (known.length > names.length) names.push("and more");
  return new StillOpenError("DATA_SET_NOT_FOUND", `There is no table ${JSON.stringify(name)}.`, {
    hint: `There are ${names.join(", ") || "none"}.`,
  });
}
