import { StillOpenError } from "@stillopen/core";
import type { PointOptions } from "../options/restore.js";
import type { History } from "../repository/history.js";
import type { Range, Timeline } from "../repository/timeline.js";
import { checkUnambiguous } from "./by-time.js";
import type { Goal } from "./goal.js";
import { IN_RANGE_HINT, nearestPointHint, outOfRange } from "./out-of-range.js";
import { isoOf } from "./time.js";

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
  if (timelines.length === 0) throw noBackup(location);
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
  const forkTimes = forkTimesOf(history, start);
  const offered: Range[] = [];
  let hint: string | undefined;
  for (const { timeline, shared } of line) {
    const index = forks.findIndex((fork) => fork.timeline === timeline.id);
    const [left, began] = [forkTimes[index] ?? Infinity, forkTimes[index + 1] ?? 0];
    const wasUpdated = time !== undefined && began <= time && time < left;
    if (wasUpdated) checkUnambiguous(timeline.chronology, time);
    const ranges = timeline.promisedRanges(timeline.backupsOf(names));
    if (wasUpdated)
      hint = nearestPointHint(time, ranges, timeline === start ? undefined : timeline.id);
    // Many commits can have one time, and it stands for the last of them.
    for (const range of ranges.toReversed()) {
      const { from, to, until } = range;
      const hit =
        time === undefined
          ? position !== undefined &&
            from.position <= position &&
            position <= Math.min(to.position, shared)
          : wasUpdated && from.time <= time && time <= until;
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
  const others = history.timelines.length > 1 ? " Other timelines need --timeline." : "";
  throw lost?.error ?? outOfRange(start, goal, offered, `${hint ?? IN_RANGE_HINT}${others}`);
}

/** When a timeline left each ancestor. A restore's clock may have been ahead, and the next commit overrules it. */
function forkTimesOf(history: History, start: Timeline): number[] {
  let child: Timeline | undefined = start;
  let limit = Number.POSITIVE_INFINITY;
  return start.standing.ancestry.ancestors.map(({ timeline, position, time }) => {
    const next = child?.moments.find((each) => each.position > position);
    limit = Math.min(limit, time, (next && child?.chronology.timeOf(next)) ?? Infinity);
    child = history.find(timeline);
    return limit;
  });
}

export function noBackup(location: string): StillOpenError {
  return new StillOpenError("OUT_OF_RANGE", `The repository at ${location} holds no backup.`, {
    hint: "Its first backup did not finish.",
  });
}
