import { damaged, messageOf, StillOpenError } from "@stillopen/core/internal";
import { diskError } from "../disk-error.js";

/** MDB_PAGE_NOTFOUND, MDB_CORRUPTED and MDB_INVALID, then our own code from the other thread. */
const DAMAGE_CODES: unknown[] = [-30797, -30796, -30793, "DAMAGED"];

export function storageError(error: unknown, path: string): Error {
  if (error instanceof StillOpenError) return error;
  if (!DAMAGE_CODES.includes(Reflect.get(Object(error), "code"))) return diskError(error, path);
  return damaged(`The data in ${path} is damaged: ${messageOf(error)}`, { cause: error });
}
