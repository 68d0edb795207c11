import { closeSync } from "node:fs";
import { fingerprintAt, ifPresent, openOrCreate, tryLock } from "../files/index.js";

/**
 * The holder of a lock may be this very process, and closing any descriptor of the file would drop that
 * lock. So one that was refused stays open, and serves the next try. By the file's path and fingerprint.
 */
const refused = new Map<string, number>();

/** Takes the lock that an engine takes on its lock file. Returns how to release it, or undefined if it is held. */
export function tryEngineLock(path: string): (() => void) | undefined {
  const nameOf = (): string => `${path} ${ifPresent(() => fingerprintAt(path))}`;
  const fd = refused.get(nameOf()) ?? openOrCreate(path);
  if (!tryLock(fd)) return void refused.set(nameOf(), fd);
  refused.delete(nameOf());
  return () => closeSync(fd);
}
