import {
  type ErrorCode,
  isStillOpenError,
  messageOf,
  StillOpenError,
} from "@stillopen/core/internal";
import { codeOf } from "./error-codes.js";

const KINDS: [RegExp, ErrorCode, string?][] = [
  [/^(ENOSPC|EDQUOT|EFBIG|SQLITE_(FULL|IOERR_SHMSIZE))/, "DISK_FULL"],
  [
    /^(EACCES|EPERM|EROFS|SQLITE_(READONLY|CANTOPEN|PERM))/,
    "ACCESS_DENIED",
    "Run as the user who owns the database. Its folder has to be writable too.",
  ],
  [
    /^SQLITE_(BUSY|LOCKED|PROTOCOL)/,
    "LOCKED",
    "Another program keeps it locked. One that uses locking_mode=EXCLUSIVE has to be closed first.",
  ],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "DAMAGED",
    "SQLite cannot read it: it is damaged, or encrypted behind a plain header.",
  ],
];

export function failureOf(error: unknown, database: string): StillOpenError {
  if (isStillOpenError(error)) return error;
  const [, code = "STORAGE_FAILED", hint] = KINDS.find(([kind]) => kind.test(codeOf(error))) ?? [];
  const message = `Cannot use the database ${database}: ${messageOf(error)}`;
  return new StillOpenError(code, message, { cause: error, hint });
}

export function isDiskFull(error: unknown): boolean {
  return failureOf(error, "").code === "DISK_FULL";
}

/** Gives our codes to whatever the work throws. */
export async function guarded<T>(database: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw failureOf(error, database);
  }
}

export function notFound(database: string): StillOpenError {
  return new StillOpenError("STORE_NOT_FOUND", `There is no database at ${database}.`, {
    hint: "Check the path. Only a restore creates one.",
  });
}

export function stopped(database: string): StillOpenError {
  return new StillOpenError("CLOSED", `${database} is no longer followed.`);
}

export function inUse(database: string, by: string): StillOpenError {
  return new StillOpenError("STORE_OPEN", `The database ${database} is open in ${by}.`, {
    hint: "Stop everything that has it open, protect included. Nothing was changed.",
  });
}

export function readOnly(database: string, consequence: string): StillOpenError {
  return new StillOpenError(
    "ACCESS_DENIED",
    `${database} or its folder is read-only, by its mount or its permissions, ${consequence}.`,
    {
      hint: "Make both writable for this user. Otherwise only a backup works, of a database that was closed cleanly.",
    },
  );
}

export function replaced(database: string): StillOpenError {
  return new StillOpenError(
    "FOREIGN_HISTORY",
    `The database ${database}, or its state folder, was removed or replaced while it was followed.`,
    { hint: "Start again. Stop protect before you move a database, as you would stop the app." },
  );
}
