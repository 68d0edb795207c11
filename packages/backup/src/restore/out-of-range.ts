import { type Point, StillOpenError } from "@stillopen/core";
import { rangeInfoOf } from "../list.js";
import type { Range, Timeline } from "../repository/timeline.js";
import type { Goal } from "./goal.js";
import { isoOf } from "./time.js";

export const IN_RANGE_HINT = "Choose a target in that range, or none for the latest.";

export function outOfRange(
  timeline: Pick<Timeline, "id">,
  goal: Goal,
  ranges: readonly Range[],
  hint: string = IN_RANGE_HINT,
): StillOpenError {
  if (ranges.length === 0) {
    return new StillOpenError(
      "OUT_OF_RANGE",
      `Timeline ${timeline.id} has only backups of chosen data sets, and none has all that is asked for.`,
      {
        hint: "Name the data sets to restore (--data-set). `list` shows which each backup has.",
      },
    );
  }
  const byTime = goal.time !== undefined;
  const wanted = byTime ? isoOf(goal.time) : `Position ${goal.position}`;
  const joined = joinRanges(ranges, byTime);
  const offered = joined.map(({ from, to, until }) =>
    byTime
      ? `${isoOf(from.time)} to ${isoOf(until)}`
      : `positions ${from.position} to ${to.position}`,
  );
  return new StillOpenError(
    "OUT_OF_RANGE",
    `${wanted} cannot be restored. Timeline ${timeline.id} has ${offered.join(", and ")}.`,
    {
      hint,
      details: { ranges: joined.map(rangeInfoOf) },
    },
  );
}

/**
 * Names the point to ask for in place of a time that none of one timeline's ranges has. It is never
 * taken unasked: a source that was idle leaves the same repository as one whose commits were lost.
 */
export function nearestPointHint(
  time: number,
  ranges: readonly Range[],
  timeline?: string,
): string | undefined {
  const ask = ({ position }: Point): string =>
    `give ${timeline ? `--timeline ${timeline} ` : ""}--position ${position} in place of --at`;
  const before = ranges.findLast(({ until }) => until < time);
  if (!before) return ranges[0] && `For the earliest point, ${ask(ranges[0].from)}.`;
  const nearest = `For the last point before that time, ${ask(before.to)}.`;
  return before === ranges.at(-1)
    ? `${nearest} That is the same data if the source was idle in between, which the repository shows only once it has a later commit, mark or backup.`
    : `${nearest} The repository has no log from there to the next range.`;
}

/** A timeline's ranges overlap or touch those of its ancestors. */
function joinRanges(ranges: readonly Range[], byTime: boolean): Range[] {
  const startOf = ({ from }: Range): number => (byTime ? from.time : from.position);
  const endOf = ({ to, until }: Range): number => (byTime ? until : to.position);
  const joined: Range[] = [];
  for (const range of ranges.toSorted((a, b) => startOf(a) - startOf(b))) {
    const last = joined.at(-1);
    if (!last || startOf(range) > endOf(last) + 1) joined.push(range);
    else if (endOf(range) > endOf(last)) joined.splice(-1, 1, { ...range, from: last.from });
  }
  return joined;
}
