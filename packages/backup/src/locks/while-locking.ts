import type { Duration } from "../duration.js";
import type { Repository } from "../repository/repository.js";
import { requireSources } from "../repository/sources.js";
import { lockPeriodOf } from "./period.js";
import { renewLocks } from "./renew.js";

interface LockOptions {
  readonly lockFor?: Duration | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Starts a call that writes. With `lockFor`, it refuses a bucket that cannot lock, and has every write
 * locked until the result is disposed of.
 */
export async function startWriting(
  repository: Repository,
  { lockFor, signal }: LockOptions,
): Promise<Disposable | undefined> {
  repository.checkWritable();
  const period = lockPeriodOf(lockFor);
  if (!period) return undefined;
  const locking = repository.locks.ask(period);
  try {
    await repository.objectsWith(signal).checkLocks();
  } catch (error) {
    locking[Symbol.dispose]();
    throw error;
  }
  return locking;
}

/** After a backup: locks what it builds on, and the log that leads to it. */
export async function renewLocksOf(
  repository: Repository,
  sources: readonly string[],
  { lockFor, signal }: LockOptions,
): Promise<void> {
  const period = lockPeriodOf(lockFor);
  if (!period) return;
  for (const source of sources)
    for (const access of await requireSources(repository, { source, signal }))
      await renewLocks(access, period);
}
