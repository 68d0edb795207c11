import type { Match, Observation, Observer } from "@stillopen/core";

/**
 * Has each observer commit what it finds. With `positionsOfOthers`, it also has all that those sources refer
 * to at the positions: an app makes a file before its row, and removes it after, so the file is there at the
 * moment when the positions are taken. An observer keeps all that it sees between the looks before and after
 * that moment, and says whether anything can have escaped it. If so, this is tried again.
 */
export async function observe(
  observers: readonly Observer[],
  positionsOfOthers: (() => Promise<Match | undefined>) | undefined,
  tries: number,
): Promise<Observation[]> {
  let match: Match | undefined;
  try {
    for (let left = tries; left > 0 && !match; left--) {
      // One at a time, since each takes a lock, and two processes must not wait for each other.
      for (const observer of observers) await observer.look(positionsOfOthers !== undefined);
      const positions = await positionsOfOthers?.();
      if (!positions) break;
      const sure = await Promise.all(observers.map((observer) => observer.lookAgain()));
      if (!sure.includes(false)) match = positions;
    }
  } catch (error) {
    await Promise.allSettled(observers.map((observer) => observer.commit()));
    throw error;
  }
  return Promise.all(observers.map((observer) => observer.commit(match)));
}
