import { readdirSync, readlinkSync } from "node:fs";
import { tryLock } from "fs-native-extensions";
import { ifPresent, readAt, withFile } from "../disk.js";
import { inUse } from "../failure.js";
import type { DatabaseFile } from "./database-file.js";

/** Locks the whole file until this process ends. Any lock of SQLite's conflicts with that. */
export function lockAgainstAll(file: DatabaseFile): void {
  checkNobodyHasOpen(file.path);
  if (!tryLock(file.fd)) throw inUse(file.path, "another process");
}

/** A connection holds no lock before its first read, nor while idle outside WAL mode. */
export function checkNobodyHasOpen(path: string): void {
  for (const pid of visible(() => readdirSync("/proc")) ?? []) {
    if (!/^\d+$/.test(pid) || Number(pid) === process.pid) continue;
    for (const fd of visible(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      if (visible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === path)
        throw inUse(path, `process ${pid}`);
    }
  }
}

/** The file alone is the database only if no WAL or hot journal lies beside it. */
export function checkSelfContained(path: string): void {
  for (const companion of ["-wal", "-journal"]) {
    const start = ifPresent(() => withFile(path + companion, "r", (fd) => readAt(fd, 0, 1)));
    if (start?.[0]) throw inUse(path, "a process that has just left it unfinished");
  }
}

/** Processes come and go, some are other users', and not every system lists them. */
function visible<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
