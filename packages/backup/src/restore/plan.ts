import {
  type Ancestry,
  damaged,
  isStillOpenError,
  type Point,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import type { PointOptions } from "../options/restore.js";
import { holeError } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import { readPulses } from "../repository/place.js";
import { lastMarkNamed } from "../repository/real-marks.js";
import type { Access } from "../repository/repository.js";
import type { Range, Timeline } from "../repository/timeline.js";
import { examineClock, positionAt } from "./by-time.js";
import { chooseTimeline, locate } from "./choose.js";
import { type Goal, goalOf, isLatest, noSuchMark, Search } from "./goal.js";
import { withLastGood } from "./last-good.js";
import { outOfRange } from "./out-of-range.js";

export interface Plan {
  readonly history: History;
  readonly timeline: Timeline;
  readonly backup: Manifest;
  readonly position: number;
  /** The data sets to restore. Undefined for all. */
  readonly names: readonly string[] | undefined;
  /** Where the log past the archive comes from, if the target needs any. */
  readonly surviving: SurvivingLogs | undefined;
  /** What follows `position`, each from where the one before it stops. */
  readonly sequels?: readonly Sequel[];
}

/** The commits, up to a position, of a restored store that was lost before its own first backup. */
export interface Sequel {
  readonly logs: SurvivingLogs;
  readonly ancestry: Ancestry;
  readonly point: Point;
  readonly position: number;
}

/** The position that the result will have. */
export function endOfPlan({ position, sequels }: Plan): number {
  return sequels?.at(-1)?.position ?? position;
}

export interface PlanRequest extends PointOptions {
  readonly dataSets?: readonly string[] | undefined;
  readonly surviving?: SurvivingLogs | undefined;
  /** Lists all of the log, where the part since the last backup would do. */
  readonly wholeLog?: boolean | undefined;
}

/** Decides the exact position, and what leads there, before anything is written. */
export async function planRestore(access: Access, request: PlanRequest): Promise<Plan> {
  const { position, at, mark, backup, dataSets, wholeLog } = request;
  // Only the whole log shows every step of a clock, and what to offer in place of a point that fails.
  if (wholeLog || [at, mark, backup, dataSets].some((each) => each !== undefined))
    return planIn(await access.history(), access, request);
  const recent = await access.history({ from: position ?? Infinity });
  return planIn(recent, access, request).catch(async (error) => {
    if (!recent.isPartial || !isStillOpenError(error, "OUT_OF_RANGE", "DAMAGED")) throw error;
    return planIn(await access.history(), access, request);
  });
}

/** Whether a plan that has failed would be explained better with the whole log listed. */
export function needsWholeLog({ timeline: { listedAfter } }: Plan, error: unknown): boolean {
  if (listedAfter === 0 || !isStillOpenError(error, "DAMAGED")) return false;
  return (
    "lastGoodPosition" in error.details &&
    Number(error.details.lastGoodPosition ?? 0) <= listedAfter
  );
}

async function planIn(history: History, access: Access, request: PlanRequest): Promise<Plan> {
  const { dataSets: names, surviving } = request;
  const chosen = chooseTimeline(history, access.vault.objects.driver.location, request);
  if (surviving) checkLogsBelong(history, chosen, surviving);
  const isNamed = ({ id, group }: Manifest): boolean =>
    id === request.backup || (group !== undefined && group === request.backup);
  let goal = goalOf(request);
  if (goal.mark !== undefined)
    goal = { position: await findMark(access, history, chosen, goal.mark, surviving) };
  if (isLatest(goal) && !surviving) goal = { position: chosen.backups.find(isNamed)?.end.position };

  const { timeline, range, position } = await resolve(access, history, chosen, goal, request);
  const usable = timeline
    .backupsOf(names)
    .filter(({ end }) => end.position >= range.from.position && end.position <= position);
  const backup = usable.findLast((each) => request.backup === undefined || isNamed(each));
  if (!backup) {
    throw new StillOpenError(
      "OUT_OF_RANGE",
      `Backup ${JSON.stringify(request.backup)} does not lead to position ${position}.`,
      {
        hint: `These do: ${usable.map(({ id }) => id).join(", ")}.`,
      },
    );
  }
  const through = Math.min(position, timeline.head);
  const reached = timeline.reachFrom(backup.recoveryTime.position);
  if (reached < through)
    throw withLastGood(
      holeError(access.vault, timeline, timeline.holeAfter(reached)),
      timeline,
      reached,
    );
  return {
    history,
    timeline,
    backup,
    position,
    names,
    surviving: position > through ? surviving : undefined,
  };
}

async function resolve(
  access: Access,
  history: History,
  chosen: Timeline,
  goal: Goal,
  { dataSets: names, surviving }: PlanRequest,
): Promise<{ timeline: Timeline; range: Range; position: number }> {
  const { time } = goal;
  if (time !== undefined && time > (chosen.promisedRanges().at(-1)?.until ?? 0))
    chosen.addPulses(await readPulses(access));
  if (time !== undefined)
    for (const { timeline } of history.lineOf(chosen)) await examineClock(access, timeline, time);
  const last = chosen.promisedRanges(chosen.backupsOf(names)).at(-1);
  const reachesHead = last?.to.position === chosen.head;
  const pastArchive = async (logs: SurvivingLogs): Promise<boolean> =>
    time === undefined
      ? (goal.position ?? Infinity) > chosen.head
      : isPastArchive(chosen, logs, time);
  if (isLatest(goal)) {
    // A manifest that cannot be read still shows, by its receipt, that the timeline went further.
    const beyond = history.unreadable.find(
      ({ timeline, end }) => timeline === chosen.id && end > chosen.head,
    );
    if (beyond) throw withLastGood(beyond.error, chosen, chosen.head);
  }
  if (last && reachesHead && surviving && (await pastArchive(surviving))) {
    return {
      timeline: chosen,
      range: last,
      position: await reachOf(surviving, chosen, last, goal),
    };
  }
  const { timeline, range } = locate(
    history,
    chosen,
    isLatest(goal) ? { position: chosen.head } : goal,
    names,
  );
  if (time !== undefined && timeline.latest.noLog) checkNoneLostAfter(history, timeline, range);
  const position =
    time === undefined
      ? (goal.position ?? chosen.head)
      : await positionAt(access, timeline, range, time);
  return { timeline, range, position };
}

/** With no log, the backup that a time stands for may be the next one, whose manifest cannot be read. */
function checkNoneLostAfter(history: History, timeline: Timeline, { to }: Range): void {
  const next = timeline.backupsOf().find(({ end }) => end.position > to.position);
  const lost = history.unreadable.find(
    ({ timeline: id, end }) =>
      id === timeline.id &&
      end > to.position &&
      (end === Infinity || end < (next?.end.position ?? Infinity)),
  );
  if (lost) throw withLastGood(lost.error, timeline, to.position);
}

/** Whether a time may lie past the archive's end. By a wrong clock, that end can be dated after it. */
async function isPastArchive(
  timeline: Timeline,
  logs: SurvivingLogs,
  time: number,
): Promise<boolean> {
  if (time >= timeline.chronology.timeOf(timeline.end)) return true;
  const search = await searchSurviving(logs, timeline, { time }).catch((error) => {
    if (!isStillOpenError(error, "DAMAGED", "FOREIGN_HISTORY")) throw error;
  });
  return search !== undefined && (search.found ?? search.end.position) > timeline.head;
}

async function searchSurviving(
  logs: SurvivingLogs,
  timeline: Timeline,
  goal: Goal,
): Promise<Search> {
  const search = new Search(
    timeline.end,
    goal.time === undefined ? [] : timeline.moments.slice(0, -1),
  );
  await search.through(logs.log(timeline.end), goal).catch((error) => {
    const cause = isStillOpenError(error, "RETIRED")
      ? damaged(`The surviving logs do not join the archive. ${error.message}`, { cause: error })
      : error;
    throw withLastGood(cause, timeline, search.end.position);
  });
  return search;
}

/** How far the surviving logs take the archive towards the goal. */
async function reachOf(
  logs: SurvivingLogs,
  timeline: Timeline,
  range: Range,
  goal: Goal,
): Promise<number> {
  const now = Date.now();
  const { found, end } = await searchSurviving(logs, timeline, goal);
  if (found !== undefined) return found;
  if (goal.position === undefined && (goal.time ?? now) <= Math.max(now, end.time))
    return end.position;
  throw outOfRange(timeline, goal, [{ from: range.from, to: end, until: now }]);
}

async function findMark(
  access: Access,
  history: History,
  chosen: Timeline,
  mark: string,
  logs: SurvivingLogs | undefined,
): Promise<number> {
  const { found } = logs ? await searchSurviving(logs, chosen, { mark }) : {};
  if (found !== undefined) return found;
  for (const { timeline, shared } of history.lineOf(chosen)) {
    const last = Math.min(shared, timeline.head);
    const hit = await lastMarkNamed(access, timeline, mark, last);
    if (hit) return hit.position;
  }
  throw noSuchMark(mark);
}

function checkLogsBelong(history: History, chosen: Timeline, logs: SurvivingLogs): void {
  if (logs.timeline === chosen.latest.source) return;
  const other = history.timelines.find(({ latest }) => latest.source === logs.timeline);
  throw new StillOpenError(
    "FOREIGN_HISTORY",
    `The logs at ${logs.location} are of timeline ${logs.timeline}, not ${chosen.id}.`,
    {
      hint: other
        ? `To restore that one, give --timeline ${other.id}.`
        : "This repository holds no backup of that store.",
    },
  );
}
