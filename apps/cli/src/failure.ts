import {
  type ErrorCode,
  type ErrorDetails,
  isStillOpenError,
  messageOf,
} from "@stillopen/core/internal";

export const EXIT = { done: 0, failed: 1, usage: 2, damaged: 3 } as const;

export interface FailureFacts {
  /** The SDK's codes, and those for what only the command line does. */
  readonly code:
    | ErrorCode
    | "BAD_INPUT"
    | "FILE_FAILED"
    | "INCOMPLETE"
    | "RECORD_NOT_FOUND"
    | "COMMAND_FAILED"
    | "LISTEN_FAILED"
    | "UNEXPECTED";
  readonly message: string;
  readonly hint?: string | undefined;
  readonly details?: ErrorDetails;
  readonly exitCode?: number;
}

/** An error as the user is told of it. */
export class Failure extends Error implements FailureFacts {
  readonly code: FailureFacts["code"];
  readonly hint: string | undefined;
  readonly details: ErrorDetails;
  readonly exitCode: number;

  constructor({ code, message, hint, details = {}, exitCode }: FailureFacts) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.details = details;
    const exitCodes: Record<string, number> = {
      INVALID_ARGUMENT: EXIT.usage,
      DAMAGED: EXIT.damaged,
    };
    this.exitCode = exitCode ?? exitCodes[code] ?? EXIT.failed;
  }

  /** Adds a sentence on the state in which the failure left things. */
  leaving(state: string, details: ErrorDetails, exitCode: number = this.exitCode): Failure {
    return new Failure({
      code: this.code,
      // The system's own words end in no full stop.
      message: `${this.message}${/[.?!]$/.test(this.message) ? "" : "."} ${state}`,
      hint: this.hint,
      details: { ...this.details, ...details },
      exitCode,
    });
  }
}

/** Where the SDK's hint names the SDK's options. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  PASSPHRASE_REQUIRED:
    "Set STILLOPEN_PASSPHRASE or give --passphrase-file. For a location that is to have no encryption, give --no-encryption.",
  WRONG_PASSPHRASE:
    "Check it: any quotes around it count as part of it. A cloud store whose passphrase is not the repository's needs --store-passphrase-file.",
  NOT_ENCRYPTED:
    "If you expected encryption, do not trust it. Otherwise unset STILLOPEN_PASSPHRASE and leave out --passphrase-file, or, for a cloud store, give --no-store-encryption.",
};

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (isStillOpenError(error)) {
    const { code, message, hint, details } = error;
    return new Failure({ code, message, hint: HINTS[code] ?? hint, details });
  }
  return new Failure({
    code: "UNEXPECTED",
    message: messageOf(error),
    hint: "This is a bug in StillOpen or in a plug-in. Please report it.",
  });
}

/** A data set that could not be restored leaves the restore incomplete. */
export function pendingFailure(error: unknown): Failure {
  const { code, message, hint, details } = failureOf(error);
  return new Failure({ code, message, hint, details, exitCode: EXIT.damaged });
}

export function usageError(message: string, hint: string): Failure {
  return new Failure({ code: "INVALID_ARGUMENT", message, hint });
}

export function cancelled(): Failure {
  const hint = "Run it again when ready.";
  return new Failure({ code: "ABORTED", message: "The operation was cancelled.", hint });
}

export function badInput(message: string, hint: string | undefined): Failure {
  return new Failure({ code: "BAD_INPUT", message, hint });
}

/** `what` follows "Cannot", as in "read records.jsonl". */
export function fileFailed(what: string, error: unknown): Failure {
  return new Failure({
    code: "FILE_FAILED",
    message: `Cannot ${what}: ${messageOf(error)}.`,
    hint: "Check the path, its permissions and the free space.",
  });
}
