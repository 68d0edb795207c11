import { type Restored, type RestoreOptions, restore } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import { describe, type Point } from "../model/holdings.js";
import type { Records } from "../model/records.js";
import { Timeline } from "../model/timeline.js";
import { followsLeapLikePause, isClear, misplaced } from "../model/wrong-clocks.js";
import type { StorePlaces } from "../scene.js";
import { Violation } from "../violation.js";
import { difference, recordsAt } from "./app.js";
import type { Site, Story } from "./story.js";

export type Goal = Pick<RestoreOptions, "timeline" | "position" | "at" | "replace">;

/** A point, and a way to ask for it. */
export interface Request extends Point {
  readonly goal: Goal;
}

export function latest({ current: [timeline] }: Story): Request {
  if (!timeline) throw new Error("A story starts with a backup.");
  return { timeline, position: timeline.head, goal: {} };
}

/** Names the timeline only where it has to: a position on the current one's line is found unasked. */
export function requestFor({ current }: Story, point: Point): Request {
  const { timeline, position } = point;
  let line = current.length === 1 ? current[0] : undefined;
  while (line && line !== timeline) line = position < line.start.position ? line.parent : undefined;
  return { ...point, goal: line ? { position } : { position, timeline: timeline.id } };
}

/** Call it within a process. */
export async function restoreTo(
  story: Story,
  { data, options }: StorePlaces,
  goal: Goal,
): Promise<Restored> {
  story.scene.label(`restore ${JSON.stringify(goal)}`);
  return restore(await story.openRepository(), data, { ...options, ...goal });
}

/** Call it within a process. Throws unless the store has the records of that point. */
export async function checkExact(places: StorePlaces, point: Point): Promise<Records> {
  const records = await recordsAt(places);
  const wrong = difference(point.timeline.recordsAt(point.position), records);
  if (wrong) throw new Violation("restore", `A restore of ${describe(point)} has ${wrong}.`);
  return records;
}

/** Tells the model of the timeline that a restore has started. */
export function noteFork(
  story: Story,
  { timeline: id, fromTimeline, position }: Restored,
  records: Records,
): Timeline {
  const timeline = new Timeline(id, { position, records }, story.timelines.get(fromTimeline));
  story.timelines.set(id, timeline);
  return timeline;
}

/** Restores to a new place, which may change nothing in the repository, and checks the result. */
export function restoreCopy(
  story: Story,
  request: Request,
  places = scratch(story),
): Promise<Site> {
  const program = async (): Promise<Site> => {
    const result = await restoreTo(story, places, request.goal);
    if (result.position !== request.position)
      throw new Violation(
        "restore",
        `A restore of ${describe(request)} ended at ${result.position}.`,
      );
    const timeline = noteFork(story, result, await checkExact(places, request));
    story.scene.count("restore");
    return { ...places, timeline };
  };
  return story.calmly("restore", program, { looks: true });
}

/** Restores the latest point, or any that is listed. */
export async function restoreSomePoint(story: Story): Promise<void> {
  const { holdings, scene, current } = story;
  if (current.length === 1 && scene.random.chance(0.3)) await restoreCopy(story, latest(story));
  else
    await restoreCopy(
      story,
      requestFor(story, scene.random.pick(holdings.pointsOf(holdings.timelines))),
    );
}

/** Asks for a time between two listed commits, truly or by their clocks. Those after `since` if there are any. */
export async function restoreSomeTime(story: Story, since = 0): Promise<void> {
  const { holdings, scene, spells } = story;
  const pairs = holdings.ranges.flatMap(({ timeline, first, last }) => {
    const commits = timeline.commits.filter(
      ({ position }) => first <= position && position <= last,
    );
    return commits.flatMap((next, index) => {
      const previous = commits[index - 1];
      return previous && next.trueTime >= since ? [{ timeline, commits, previous, next }] : [];
    });
  });
  if (pairs.length === 0) return;
  const { timeline, commits, previous, next } = scene.random.pick(pairs);
  const [first, last] = [previous.trueTime, next.trueTime];
  const at = scene.random.pick([first, last - 1, scene.random.integer(first, last), previous.time]);
  const places = scratch(story);
  const program = async (): Promise<void> => {
    const result = await restoreTo(story, places, { at, timeline: timeline.id }).catch((error) => {
      const isPlain =
        isClear(spells, first, last, story.now) &&
        !followsLeapLikePause(timeline.commits, first, last);
      if (!isStillOpenError(error, "OUT_OF_RANGE") || isPlain) throw error;
    });
    if (!result) return scene.count("time refused");
    // A clock that was behind can show a time at which an ancestor was in use.
    const from = story.timelines.get(result.fromTimeline);
    if (!from || (from !== timeline && at >= first))
      throw new Violation(
        "restore",
        `A restore of ${timeline.id} to ${at} came from ${result.fromTimeline}.`,
      );
    await checkExact(places, { timeline: from, position: result.position });
    const wrong = from === timeline && misplaced(commits, at, result.position);
    if (wrong) {
      throw new Violation(
        "time",
        `A restore to ${at} ended at ${result.position}, but the commit at ${wrong.position} was made at ${wrong.trueTime} and dated ${wrong.time}.`,
      );
    }
    scene.count(
      spells.some(({ to }) => to < first) ? "time answered after a wrong clock" : "restore by time",
    );
  };
  await story.calmly("restore", program, { looks: true });
}

function scratch({ scene }: Story): StorePlaces {
  return { data: scene.place("disk", "copy"), options: {} };
}
