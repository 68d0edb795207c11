import { constants } from "node:os";
import {
  type ErrorCode,
  isStillOpenError,
  messageOf,
  StillOpenError,
} from "@stillopen/core/internal";

const CODES: [ErrorCode, (keyof typeof constants.errno)[], string?][] = [
  ["DISK_FULL", ["ENOSPC", "EDQUOT", "EFBIG"]],
  ["ACCESS_DENIED", ["EACCES", "EPERM"], "Check the owner, the modes and the mount."],
  ["INVALID_ARGUMENT", ["ENOTDIR", "ENAMETOOLONG"], "A location on disk is a folder."],
  [
    "STORAGE_FAILED",
    ["EISDIR"],
    "Check the location: the one that you mean may be a folder in it.",
  ],
];

/** Node gives a system error's name; LMDB gives its number. */
export function hasCode(error: unknown, name: keyof typeof constants.errno): boolean {
  const code: unknown = Reflect.get(Object(error), "code");
  return code === name || code === constants.errno[name];
}

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, "ENOSPC") || hasCode(error, "EDQUOT");
}

export function diskError(error: unknown, path: string): StillOpenError {
  if (isStillOpenError(error)) return error;
  if (hasCode(error, "EROFS")) {
    return new StillOpenError(
      "ACCESS_DENIED",
      `Cannot write ${path}: it is on a read-only mount.`,
      {
        cause: error,
        hint: "Mount it for writing. A store needs that even to be read or backed up, for its locks and its notes of backups; otherwise copy its folder, and use the copy.",
      },
    );
  }
  const [code, , hint] =
    CODES.find(([, names]) => names.some((name) => hasCode(error, name))) ?? [];
  return new StillOpenError(code ?? "STORAGE_FAILED", `Cannot use ${path}: ${messageOf(error)}`, {
    cause: error,
    hint,
  });
}

/** Runs file system calls, and gives their failures our codes. */
export async function onDisk<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw diskError(error, path);
  }
}

/** Only a definite "no such file" counts as absent. */
export function ignoreAbsence(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}
