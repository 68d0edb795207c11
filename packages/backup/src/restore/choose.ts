import { StillOpenError } from "@stillopen/core";
import { rangeInfoOf } from "../list.js";
import type { History } from "../repository/history.js";
import type { Range, Timeline } from "../repository/timeline.js";

/** At most one is set; with neither, the latest point. */
export interface Goal {
  readonly position?: number | undefined;
  readonly time?: number | undefined;
}

/** The timeline that the user named, or else the current one. */
export function chooseTimeline(
  history: History,
  location: string,
  id: string | undefined,
): Timeline {
  const named = id === undefined ? undefined : history.find(id);
  if (named) return named;
  // A manifest that cannot be read may be all that shows a newer timeline.
  const hidden = history.unreadable.find(({ timeline }) => !history.find(timeline));
  if (hidden) throw hidden.error;

  const { current, timelines } = history;
  const describe = (some: readonly Timeline[]): string =>
    some.map(({ id, end }) => `${id} (at position ${end.position}, ${isoOf(end.time)})`).join(", ");
  if (timelines.length === 0) {
    throw new StillOpenError("OUT_OF_RANGE", `The repository at ${location} holds no backup.`, {
      hint: "Its first backup did not finish.",
    });
  }
  if (id !== undefined) {
    throw new StillOpenError(
      "OUT_OF_RANGE",
      `The repository at ${location} has no timeline ${JSON.stringify(id)}.`,
      {
        hint: `It has ${describe(timelines)}.`,
      },
    );
  }
  if (current.length > 1) {
    throw new StillOpenError(
      "AMBIGUOUS_TIMELINE",
      `Several timelines have advanced: ${describe(current)}.`,
      {
        hint: "Say which with the timeline option (--timeline).",
        details: { timelines: current.map((each) => each.id) },
      },
    );
  }
  return current[0] as Timeline;
}

/**
 * Finds the goal on a timeline or its ancestors. A position counts on an ancestor up to the fork. A
 * time counts on the timeline that was being updated then.
 */
export function locate(
  history: History,
  timeline: Timeline,
  goal: Goal,
): { timeline: Timeline; range: Range } {
  const { position, time } = goal;
  if (position === undefined && time === undefined) {
    return { timeline, range: timeline.promisedRanges().at(-1) as Range };
  }
  const forks = timeline.standing.ancestry.ancestors;
  const line = [timeline, ...forks.map((fork) => history.find(fork.timeline))];
  const offered: Range[] = [];
  let shared = Number.POSITIVE_INFINITY;
  for (const [index, each] of line.entries()) {
    const [left, began] = [forks[index - 1], forks[index]];
    shared = Math.min(shared, left?.position ?? shared);
    const wasCurrent =
      time !== undefined && time >= (began?.time ?? 0) && time < (left?.time ?? Infinity);
    for (const range of each?.promisedRanges() ?? []) {
      const { from, to, until } = range;
      const hit =
        position === undefined
          ? wasCurrent && from.time <= time && time <= until
          : from.position <= position && position <= Math.min(to.position, shared);
      if (each && hit) return { timeline: each, range };
      if (time !== undefined || to.position <= shared) offered.push(range);
      else if (from.position <= shared) offered.push({ ...range, to: { ...to, position: shared } });
    }
  }
  throw outOfRange(
    timeline,
    goal,
    offered.sort((a, b) => a.from.time - b.from.time),
    history.timelines.length > 1,
  );
}

export function outOfRange(
  timeline: Timeline,
  goal: Goal,
  ranges: readonly Range[],
  others = false,
): StillOpenError {
  const byTime = goal.time !== undefined;
  const wanted = byTime ? isoOf(goal.time) : `Position ${goal.position}`;
  const offered = ranges.map(({ from, to, until }) =>
    byTime
      ? `${isoOf(from.time)} to ${isoOf(until)}`
      : `positions ${from.position} to ${to.position}`,
  );
  return new StillOpenError(
    "OUT_OF_RANGE",
    `${wanted} cannot be restored. Timeline ${timeline.id} has ${offered.join(", and ")}.`,
    {
      hint: `Choose a target in that range, or none for the latest.${others ? " Other timelines need --timeline." : ""}`,
      details: { ranges: ranges.map(rangeInfoOf) },
    },
  );
}

function isoOf(time: number): string {
  return new Date(time).toISOString();
}
