import { closeSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { StillOpenError } from "@stillopen/core";
import { namesIn, openOrCreate } from "../files.js";
import { tryLock, unlock } from "../native.js";

const PREFIX = "pid-namespace-";

/**
 * LMDB tells processes apart by id, and two containers can both be process 1. So every user of a
 * folder shares a lock named after its PID namespace, and refuses if another namespace's is held.
 * Call it under the write lock. Returns the descriptor that holds ours, and whether it is the only one.
 */
export function joinNamespace(folder: string): { fd: number; isAlone: boolean } {
  const ours = PREFIX + (statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino ?? 0);
  for (const name of namesIn(folder)) {
    if (!name.startsWith(PREFIX) || name === ours) continue;
    const fd = openOrCreate(join(folder, name));
    const unused = tryLock(fd);
    closeSync(fd);
    if (!unused) {
      throw new StillOpenError(
        "LOCKED",
        `${folder} is open in another container (PID namespace).`,
        {
          hint: "Share one PID namespace: docker's --pid, or Kubernetes' shareProcessNamespace.",
        },
      );
    }
    rmSync(join(folder, name));
  }
  const fd = openOrCreate(join(folder, ours));
  const isAlone = tryLock(fd);
  if (isAlone) unlock(fd);
  tryLock(fd, 0, 0, { shared: true });
  return { fd, isAlone };
}
