import type { DataSetState } from "@stillopen/core";
import type { Timeline } from "../repository/timeline.js";
import type { Task, TaskReport } from "./reports.js";

/** In milliseconds. Infinity is never. */
export interface Intervals {
  readonly ship: number;
  readonly incremental: number;
  readonly full: number;
  readonly compact: number;
  readonly prune: number;
  readonly drill: number;
}

export type Job = "full" | "incremental" | "compact" | "prune" | "drill";

export const TASK_OF: Record<Job, Task> = {
  full: "backup",
  incremental: "backup",
  compact: "compact",
  prune: "prune",
  drill: "drill",
};

export interface Situation {
  readonly timeline: Timeline;
  readonly reports: ReadonlyMap<Task, TaskReport>;
  readonly head: number;
  readonly dataSets: readonly DataSetState[];
}

/** Data sets that were loaded without logging since the last backup, and so are nowhere else. */
export function unprotectedLoads(
  timeline: Timeline,
  dataSets: readonly DataSetState[],
): DataSetState[] {
  const copied = new Set(
    timeline
      .backupsOf()
      .at(-1)
      ?.dataSets.map(({ id }) => id),
  );
  return dataSets.filter(
    ({ id, origin, pending }) => origin !== undefined && !pending && !copied.has(id),
  );
}

/**
 * When each job is due, most urgent first, from what is stored: so it holds across restarts and
 * takeovers. `idle` jobs wait for a commit as well as for their time.
 */
export function dueTimes(
  every: Intervals,
  { timeline, reports, head, dataSets }: Situation,
): { job: Job; at: number; idle: boolean }[] {
  const whole = timeline.backupsOf();
  const [last, lastFull] = [whole.at(-1), whole.findLast(({ parent }) => !parent)];
  const since = (task: Task): number => reports.get(task)?.time ?? whole[0]?.startedAt ?? 0;
  const unchanged = (backup = last): boolean => head <= (backup?.end.position ?? -1);
  const loaded = unprotectedLoads(timeline, dataSets).length > 0;
  // After a drill that failed, the next full backup is what should be tried.
  const drill = reports.get("drill");
  const drillAgain = drill?.problem !== undefined && drill.time < (lastFull?.startedAt ?? 0);
  const compacted = since("compact") > timeline.end.time + every.ship;
  return [
    { job: "full", at: (lastFull?.startedAt ?? 0) + every.full, idle: unchanged(lastFull) },
    {
      job: "incremental",
      at: loaded ? 0 : (last?.startedAt ?? 0) + every.incremental,
      idle: unchanged(),
    },
    {
      job: "compact",
      at: since("compact") + every.compact,
      idle: compacted || timeline.log.length < 3,
    },
    { job: "prune", at: since("prune") + every.prune, idle: false },
    { job: "drill", at: drillAgain ? 0 : since("drill") + every.drill, idle: false },
  ];
}
