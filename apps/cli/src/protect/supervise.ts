import { isStillOpenError, type SourceSession, throwIfAborted } from "@stillopen/core";
import { requireEncryptionChoice, wait } from "@stillopen/objects/internal";
import type { Context } from "../context.js";
import { runApp } from "./app.js";
import { logProblem } from "./log.js";
import { type ProtectFlags, Protection, type Stopped } from "./run.js";

/** How long a repository that does not answer may delay an app whose data is there. */
const START_WITHIN_MS = 10_000;
const RETRY_MS = { first: 1000, most: 30_000 };

export interface Supervised {
  readonly status: number;
  /** Settles once the app's last commits are shipped, or cannot be. */
  readonly stopped: Promise<Stopped>;
}

/** Runs an app under protection. Wrong settings keep it from starting, and after that nothing stops it. */
export async function supervise(
  context: Context,
  locations: readonly [store: string, repo: string],
  flags: ProtectFlags,
  command: readonly string[],
): Promise<Supervised> {
  const stop = new AbortController();
  const protection = await Protection.open(context, locations, flags, stop.signal);
  // This follows the source from before the app's first commit, even if the repository is out of reach.
  let session = await openIfPresent(protection);
  const release = async (): Promise<void> => {
    const held = session;
    session = undefined;
    await held?.close().catch(() => {});
  };
  const isPresent = session !== undefined;
  const starting = new AbortController();
  let hasStarted = false;

  async function keepProtecting(): Promise<Stopped> {
    // The app may be making the store, so nothing is restored under it.
    let how: ProtectFlags = isPresent ? { wait: true } : { wait: true, restoreIfAbsent: false };
    for (let pauseMs = RETRY_MS.first; ; pauseMs = Math.min(2 * pauseMs, RETRY_MS.most)) {
      const isLast = stop.signal.aborted;
      try {
        return await protection.run(how, () => void release().then(() => starting.abort()));
      } catch (error) {
        if (!hasStarted || isLast || isStillOpenError(error, "UNAVAILABLE", "ABORTED")) throw error;
        logProblem("start", error);
        await release();
      }
      how = { wait: true, restoreIfAbsent: false };
      await wait(pauseMs, stop.signal);
    }
  }

  try {
    if (!isPresent) await checkRepository(context, locations[1]);
    const stopped = keepProtecting().finally(release);
    const givenUp = AbortSignal.any([starting.signal, context.signal]);
    await Promise.race([stopped, wait(isPresent ? START_WITHIN_MS : 0, givenUp)]);
    stopped.catch(() => {});
    throwIfAborted(context.signal);
    hasStarted = true;
    return { status: await runApp(command), stopped };
  } catch (error) {
    await release();
    throw error;
  } finally {
    stop.abort();
  }
}

async function openIfPresent({ source }: Protection): Promise<SourceSession | undefined> {
  try {
    return await source.openSession("protect");
  } catch (error) {
    if (!isStillOpenError(error, "STORE_NOT_FOUND")) throw error;
  }
}

/** With no store yet, protection would find these mistakes only once the app is running. */
async function checkRepository(context: Context, repo: string): Promise<void> {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(START_WITHIN_MS)]);
  try {
    await using repository = await context.repository(repo, { creates: true, signal });
    if (!(await repository.exists({ signal })))
      requireEncryptionChoice(repository.location, context.passphrases.forRepository());
  } catch (error) {
    if (!isStillOpenError(error, "UNAVAILABLE", "ABORTED")) throw error;
  }
}
