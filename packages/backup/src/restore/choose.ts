import { StillOpenError } from "@stillopen/core";
import { rangeInfoOf } from "../list.js";
import type { History } from "../repository/history.js";
import type { Range, Timeline } from "../repository/timeline.js";
import type { Goal, PointOptions } from "./goal.js";

/** The timeline that the user named, by itself or by a backup, or else the current one. */
export function chooseTimeline(
  history: History,
  location: string,
  { timeline: id, source, backup }: PointOptions,
): Timeline {
  const { timelines, members } = history;
  const ofSource = timelines.filter(
    ({ latest }) => source === undefined || latest.member === source,
  );
  const withBackup = ofSource.filter(({ backups }) =>
    backups.some((each) => each.id === backup || (backup && each.group === backup)),
  );
  const named = id === undefined ? withBackup.length === 1 && withBackup[0] : history.find(id);
  if (named) return named;
  // A manifest that cannot be read may be all that shows a newer timeline.
  const hidden = history.unreadable.find(({ timeline }) => !history.find(timeline));
  if (hidden) throw hidden.error;

  const describe = (some: readonly Timeline[]): string =>
    some.map(({ id, end }) => `${id} (at position ${end.position}, ${isoOf(end.time)})`).join(", ");
  const lacks = (what: string, hint: string): StillOpenError =>
    new StillOpenError("OUT_OF_RANGE", `The repository at ${location} ${what}.`, { hint });
  const names = members.map((name) => JSON.stringify(name)).join(", ");
  if (timelines.length === 0) throw lacks("holds no backup", "Its first backup did not finish.");
  if (id !== undefined)
    throw lacks(`has no timeline ${JSON.stringify(id)}`, `It has ${describe(timelines)}.`);
  if (ofSource.length === 0)
    throw lacks(`has no source ${JSON.stringify(source)}`, `It has ${names}.`);
  if (source === undefined && members.length > 1) {
    throw new StillOpenError(
      "AMBIGUOUS_TIMELINE",
      `The repository at ${location} holds several sources: ${names}.`,
      {
        hint: "Say which with the source option (--source).",
        details: { sources: members },
      },
    );
  }
  const current = history.currentOf(source ?? (members[0] as string));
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
 * Finds a position or a time on a timeline or its ancestors. A position counts on an ancestor up to
 * the fork. A time counts on the timeline that was being updated then.
 */
export function locate(
  history: History,
  start: Timeline,
  goal: Goal,
  names: readonly string[] | undefined,
): { timeline: Timeline; range: Range } {
  const { position, time } = goal;
  const forks = start.standing.ancestry.ancestors;
  const line = history.lineOf(start);
  const offered: Range[] = [];
  for (const { timeline, shared } of line) {
    const index = forks.findIndex((fork) => fork.timeline === timeline.id);
    const [left, began] = [forks[index]?.time ?? Infinity, forks[index + 1]?.time ?? 0];
    for (const range of timeline.promisedRanges(timeline.backupsOf(names))) {
      const { from, to, until } = range;
      const hit =
        time === undefined
          ? position !== undefined &&
            from.position <= position &&
            position <= Math.min(to.position, shared)
          : Math.max(began, from.time) <= time && time < left && time <= until;
      if (hit) return { timeline, range };
      if (time !== undefined || to.position <= shared) offered.push(range);
      else if (from.position <= shared) offered.push({ ...range, to: { ...to, position: shared } });
    }
  }
  // The backup that would serve may be one that cannot be read.
  const lost = history.unreadable.find(
    ({ timeline, end }) =>
      line.some((each) => each.timeline.id === timeline) &&
      (end <= (position ?? Infinity) || end === Infinity),
  );
  throw lost?.error ?? outOfRange(start, goal, offered, history.timelines.length > 1);
}

export function outOfRange(
  timeline: Pick<Timeline, "id">,
  goal: Goal,
  ranges: readonly Range[],
  others = false,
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
      hint: `Choose a target in that range, or none for the latest.${others ? " Other timelines need --timeline." : ""}`,
      details: { ranges: joined.map(rangeInfoOf) },
    },
  );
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

function isoOf(time: number): string {
  return new Date(time).toISOString();
}
