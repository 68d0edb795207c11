import type { GivenSource } from "@stillopen/backup";
import { isStillOpenError, type Source, type SourceSession, throwIfAborted } from "@stillopen/core";
import { requireEncryptionChoice, wait } from "@stillopen/objects/internal";
import type { Context } from "../context.js";
import { runApp } from "./app.js";
import { logProblem } from "./log.js";
import { allStopped, type Destination, Protection, type Stopped } from "./run.js";

/** How long a repository that does not answer may delay an app whose data is there. */
const START_WITHIN_MS = 10_000;
const RETRY_MS = { first: 1000, most: 30_000 };

export interface Supervised {
  readonly status: number;
  /** Settles once the app's last commits are shipped, or cannot be. */
  readonly stopped: Promise<Stopped[]>;
}

/** Runs an app under protection. Wrong settings keep it from starting, and after that nothing stops it. */
export async function supervise(
  { signal }: Context,
  given: readonly GivenSource[],
  destinations: readonly Destination[],
  command: readonly string[],
): Promise<Supervised> {
  const stop = new AbortController();
  const protections = await Protection.openEach(given, destinations, stop.signal);
  const { alone, context, repo } = (protections[0] as Protection).parts;
  // This follows the source from before the app's first commit, even if the repository is out of reach.
  let session = alone && (await openIfPresent(alone));
  const release = async (): Promise<void> => {
    const held = session;
    session = undefined;
    await held?.close().catch(() => {});
  };
  const isPresent = !alone || session !== undefined;
  const starting = new AbortController();
  const unfollowed = new Set(protections);
  let hasStarted = false;
  let progressAt = performance.now();

  async function keepProtecting(protection: Protection): Promise<Stopped> {
    const oversight = {
      hasAppStarted: () => hasStarted,
      onProgress() {
        progressAt = performance.now();
      },
      onFollowing() {
        unfollowed.delete(protection);
        if (unfollowed.size === 0) void release().then(() => starting.abort());
      },
    };
    for (let pauseMs = RETRY_MS.first; ; pauseMs = Math.min(2 * pauseMs, RETRY_MS.most)) {
      const isLast = stop.signal.aborted;
      try {
        return await protection.run(oversight);
      } catch (error) {
        // A fleet has made its own last try.
        const isOver = isLast || (!alone && stop.signal.aborted);
        if (!hasStarted || isOver || isStillOpenError(error, "UNAVAILABLE", "ABORTED")) throw error;
        logProblem("start", error);
        await release();
      }
      await wait(pauseMs, stop.signal);
    }
  }

  /** A fleet is waited for while it opens its sources. Its first backups get no more time than one source's. */
  async function untilFollowed(): Promise<void> {
    const givenUp = AbortSignal.any([starting.signal, signal, stop.signal]);
    const leftMs = (): number => progressAt + START_WITHIN_MS - performance.now();
    do await wait(isPresent ? leftMs() : 0, givenUp);
    while (isPresent && leftMs() > 0 && !givenUp.aborted);
  }

  try {
    if (!isPresent) await checkRepository(context, repo);
    const stopped = allStopped(protections.map(keepProtecting), stop).finally(release);
    await Promise.race([stopped, untilFollowed()]);
    if (stop.signal.aborted) await stopped;
    stopped.catch(() => {});
    throwIfAborted(signal);
    hasStarted = true;
    return { status: await runApp(command), stopped };
  } catch (error) {
    await release();
    throw error;
  } finally {
    stop.abort();
  }
}

async function openIfPresent(source: Source): Promise<SourceSession | undefined> {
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
