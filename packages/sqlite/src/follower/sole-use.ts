import { ifPresent, isWritable, readAt, tryLock, withFile } from "@stillopen/source-kit/files";
import { inUse } from "../failure.js";
import type { DatabaseFile } from "./database-file.js";
import { openFilesOf, otherProcesses } from "./processes.js";

/** Locks the whole file until it is closed. Any lock of SQLite's conflicts with that. */
export function lockAgainstAll(file: DatabaseFile): void {
  checkNobodyHasOpen(file.path);
  // A file that is open only for reading can take no other lock. This one keeps writers out.
  if (!tryLock(file.fd, 0, 0, { shared: !isWritable(file.path) }))
    throw inUse(file.path, "another process");
}

/** A connection holds no lock before its first read, nor while idle outside WAL mode. */
export function checkNobodyHasOpen(path: string): void {
  const pid = otherProcesses().find((each) =>
    openFilesOf(each).some(({ name, isDeleted }) => name === path && !isDeleted),
  );
  if (pid) throw inUse(path, `process ${pid}`);
}

/** The file alone is the database only if no WAL or hot journal lies beside it. */
export function isSelfContained(path: string): boolean {
  return ["-wal", "-journal"].every(
    (companion) => !ifPresent(() => withFile(path + companion, "r", (fd) => readAt(fd, 0, 1)))?.[0],
  );
}
