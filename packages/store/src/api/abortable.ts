import { addAbortListener } from "node:events";
import { throwIfAborted } from "@stillopen/core";
import type { Committer } from "../updater/committer.js";
import type { Proposal, Verdict } from "../updater/proposal.js";

/**
 * Stops waiting for work once the signal fires, and throws `ABORTED`. The work itself goes on, and
 * `discard` gets what it comes to.
 */
export function untilAborted<T>(
  work: T | Promise<T>,
  signal: AbortSignal | undefined,
  discard?: (late: T) => void,
): T | Promise<T> {
  return signal ? race(Promise.resolve(work), signal, discard) : work;
}

async function race<T>(
  work: Promise<T>,
  signal: AbortSignal,
  discard: ((late: T) => void) | undefined,
): Promise<T> {
  await endOrAbort(work, signal);
  if (signal.aborted) work.then(discard).catch(() => {});
  throwIfAborted(signal);
  return work;
}

function endOrAbort(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const listener = addAbortListener(signal, () => resolve());
    const end = (): void => {
      listener[Symbol.dispose]();
      resolve();
    };
    work.then(end, end);
  });
}

/** An iterable whose wait for an item ends when the signal fires. One listener serves all items. */
export function itemsUntilAborted<T>(
  items: AsyncIterable<T>,
  signal: AbortSignal,
): AsyncIterable<T> {
  return {
    [Symbol.asyncIterator]() {
      const iterator = items[Symbol.asyncIterator]();
      let stopWaiting = (): void => {};
      const listener = addAbortListener(signal, () => stopWaiting());
      const end = async (): Promise<IteratorResult<T>> => {
        listener[Symbol.dispose]();
        // A generator that is stuck would not return either.
        await untilAborted(iterator.return?.(), signal);
        return { done: true, value: undefined };
      };
      const next = (): Promise<IteratorResult<T>> =>
        new Promise((resolve, reject) => {
          stopWaiting = () => void end().catch(reject);
          if (signal.aborted) return stopWaiting();
          Promise.resolve(iterator.next()).then(
            (result) => {
              if (result.done) listener[Symbol.dispose]();
              resolve(result);
            },
            (error) => {
              listener[Symbol.dispose]();
              reject(error);
            },
          );
        });
      return { next, return: end };
    },
  };
}

/**
 * Submits a proposal that the signal withdraws, unless it is on its way into the log by then:
 * `ABORTED` always means that nothing was committed.
 */
export async function submitUntilAborted(
  committer: Committer,
  { basis, reads, ranges, writes, dataSets, ticket, maxBytes }: Proposal,
  signal: AbortSignal,
): Promise<Verdict> {
  let considered = false;
  const verdict = committer.submit({
    ...{ basis, reads, ranges, writes, ticket, maxBytes },
    // The committer asks for these as it decides on a proposal, and passes an error on to it alone.
    get dataSets() {
      throwIfAborted(signal);
      considered = true;
      return dataSets;
    },
  });
  await endOrAbort(verdict, signal);
  if (!considered) throwIfAborted(signal);
  return verdict;
}
