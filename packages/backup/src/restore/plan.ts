import {
  type Batch,
  damaged,
  endOf,
  isStillOpenError,
  type Point,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import { holeError, readArchive } from "../repository/archive-reader.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Range, Timeline } from "../repository/timeline.js";
import { type Goal, locate, outOfRange } from "./choose.js";
import { withLastGood } from "./last-good.js";

export interface Plan {
  readonly timeline: Timeline;
  readonly backup: Manifest;
  readonly position: number;
  /** Where the log past the archive comes from, if the target needs any. */
  readonly surviving: SurvivingLogs | undefined;
}

export interface PlanRequest extends Goal {
  readonly backup: string | undefined;
  readonly surviving: SurvivingLogs | undefined;
}

/** Decides the exact position, and what leads there, before anything is written. */
export async function planRestore(
  vault: Vault,
  history: History,
  chosen: Timeline,
  request: PlanRequest,
): Promise<Plan> {
  const last = chosen.promisedRanges().at(-1) as Range;
  const { surviving, time } = request;
  const pastArchive =
    time === undefined ? (request.position ?? Infinity) > last.to.position : time >= last.to.time;
  let [timeline, range, position] = [chosen, last, request.position ?? last.to.position];
  if (surviving && pastArchive) {
    position = await reachOf(surviving, chosen, last, request);
  } else {
    ({ timeline, range } = locate(history, chosen, request));
    if (time !== undefined) position = await positionAt(vault, timeline, range, time);
  }

  // A manifest that cannot be read still shows, by its name, that the timeline went further.
  const beyond = history.unreadable.find(
    (each) => each.timeline === timeline.id && each.end > position,
  );
  if (beyond && request.position === undefined && time === undefined) {
    throw withLastGood(beyond.error, timeline, position);
  }

  const usable = timeline.backups.filter(
    ({ end }) => end.position >= range.from.position && end.position <= position,
  );
  const backup = usable.findLast(({ id }) => request.backup === undefined || id === request.backup);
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
  const { reached } = timeline.cover(backup.recoveryTime.position, through);
  if (reached < through) throw withLastGood(holeError(vault, timeline, reached), timeline, reached);
  return { timeline, backup, position, surviving: position > through ? surviving : undefined };
}

/** The log from a backup's Recovery Time to the target: the archive, then the surviving logs. */
export async function* logOf(
  vault: Vault,
  { timeline, backup, position, surviving }: Plan,
): AsyncGenerator<Batch> {
  yield* readArchive(vault, timeline, backup.recoveryTime, Math.min(position, timeline.head));
  if (!surviving) return;
  for await (const batch of surviving.log(timeline.end)) {
    yield batch;
    if (endOf(batch).position >= position) return;
  }
  throw damaged(`The logs at ${surviving.location} no longer reach position ${position}.`);
}

/** The last position whose commit is no later than a time. Object names narrow it to one object. */
async function positionAt(
  vault: Vault,
  timeline: Timeline,
  range: Range,
  time: number,
): Promise<number> {
  if (time >= range.to.time) return range.to.position;
  let point = range.from;
  for (const { end } of [...timeline.backups, ...timeline.log]) {
    if (end.time <= time && end.position > point.position) point = end;
  }
  try {
    for await (const batch of readArchive(vault, timeline, point, range.to.position)) {
      if (batch.time > time) break;
      point = endOf(batch);
    }
  } catch (error) {
    throw withLastGood(error, timeline, point.position);
  }
  return point.position;
}

/** How far the surviving logs take the archive towards the goal. */
async function reachOf(
  logs: SurvivingLogs,
  timeline: Timeline,
  range: Range,
  goal: Goal,
): Promise<number> {
  const now = Date.now();
  let point: Point = timeline.end;
  try {
    for await (const batch of logs.log(point)) {
      if (batch.time > (goal.time ?? Infinity)) return point.position;
      point = endOf(batch);
      if (goal.position !== undefined && point.position >= goal.position) return goal.position;
    }
  } catch (error) {
    const cause = isStillOpenError(error, "RETIRED")
      ? damaged(`The surviving logs do not join the archive. ${error.message}`, { cause: error })
      : error;
    throw withLastGood(cause, timeline, point.position);
  }
  if (goal.position === undefined && (goal.time ?? now) <= Math.max(now, point.time))
    return point.position;
  throw outOfRange(timeline, goal, [{ from: range.from, to: point, until: now }]);
}
