import { HOUR_MS } from "./retention.js";
import type { Commit } from "./timeline.js";
import { HIDDEN_SKEW_MS } from "./times.js";

/** A stretch of true time in which a source's clock was wrong. */
export interface Spell {
  readonly from: number;
  readonly to: number;
  /** How far it was ahead. */
  readonly skewMs: number;
}

/**
 * Whether nothing from one true time to another lies between a spell and what its clock showed. While
 * what it showed is still to come, that was  plainly wrong, and only the spell itself is in doubt.
 * A second leap that comes just after what the first showed also reads as a slow clock being put right.
 */
export function isClear(
  spells: readonly Spell[],
  first: number,
  last: number,
  now: number,
): boolean {
  return spells.every(({ from, to, skewMs }) => {
    const ahead = from + skewMs > now + HOUR_MS ? 0 : Math.max(skewMs, 0);
    const shownUntil = to + ahead;
    const secondLeap = spells.findLast(
      (other) =>
        other.from > to &&
        other.from <= shownUntil + 2 * HOUR_MS &&
        ahead > 0 &&
        other.skewMs >= ahead,
    );
    const doubtUntil = Math.max(shownUntil, secondLeap?.to ?? 0);
    return (
      last < from + Math.min(skewMs, 0) - HIDDEN_SKEW_MS || first > doubtUntil + HIDDEN_SKEW_MS
    );
  });
}

/**
 * Whether two true times touch the stretch from a pause up to a step back that is no longer than the pause.
 * A clock that fell behind at that step leaves the same times as one that leapt ahead in the pause.
 */
export function followsLeapLikePause(
  commits: readonly Commit[],
  first: number,
  last: number,
): boolean {
  const gaps = commits
    .slice(1)
    .map((next, index) => ({ from: (commits[index] as Commit).time, to: next.time }));
  return gaps.some((step, index) => {
    const length = step.from - step.to;
    // Any that is near enough, since a backup's own commits, which the model lacks, can cut a nearer one in two.
    const pause = gaps
      .slice(0, index)
      .find(({ from, to }) => to - from >= length && to >= step.to - 2 * HOUR_MS);
    return length > HIDDEN_SKEW_MS && pause && last >= pause.from && first <= step.to;
  });
}

/**
 * A commit of a range that a restore to the time `at` should have had and lacks, or the other way
 * round. A wrong time can be trusted only if nothing gives it away.
 */
export function misplaced(
  commits: readonly Commit[],
  at: number,
  position: number,
): Commit | undefined {
  return commits.find((commit, index) => {
    const included = commit.position <= position;
    if (included === commit.trueTime <= at) return false;
    const exposed = commits.slice(index).some(({ time }) => time < commit.time - HIDDEN_SKEW_MS);
    return exposed || included !== commit.time <= at;
  });
}
