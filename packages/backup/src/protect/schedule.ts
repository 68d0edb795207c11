import { CLOCK_SKEW_MS, type DataSetState } from "@stillopen/core/internal";
import type { Task, TaskReport } from "../reports.js";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";
import { unprotectedLoads } from "../unlogged.js";

/** In milliseconds. Infinity is never. */
export interface Intervals {
  readonly ship: number;
  readonly incremental: number;
  readonly full: number;
  readonly compact: number;
  readonly prune: number;
  readonly drill: number;
  readonly scrub: number;
  readonly lock: number;
  /** How long it may go on beside a restored copy that has taken its place, as in a rolling deploy. */
  readonly overlap: number;
}

export type Job = "full" | "incremental" | "compact" | "prune" | "drill" | "scrub" | "lock";

export const TASK_OF: Record<Job, Task> = {
  full: "backup",
  incremental: "backup",
  compact: "compact",
  prune: "prune",
  drill: "drill",
  scrub: "scrub",
  lock: "lock",
};

export interface Situation {
  readonly timeline: Timeline;
  readonly passedOverAt?: number | undefined;
  readonly reports: ReadonlyMap<Task, TaskReport>;
  readonly head: number;
  readonly dataSets: readonly DataSetState[] | undefined;
  readonly now: number;
  /** Whether this process has yet to read all of the source, which may have been damaged while it was away. */
  readonly unread: boolean;
}

export interface Due {
  readonly job: Job;
  readonly at: number;
  /** It waits for a commit as well as for its time. */
  readonly idle: boolean;
}

/** Trying again soon would only repeat these, at a cost. */
const LASTING: readonly (string | undefined)[] = ["DAMAGED", "ACCESS_DENIED"];

/** Past this many commits a source has changed, even if it has come back to the same records. */
const IDLE_COMMITS = 100;

/** Failures that nothing would ever clear, since their task is turned off. Damage is still there. */
export function outdatedTasks(every: Intervals, reports: Situation["reports"]): Task[] {
  return (["compact", "prune", "drill", "scrub", "lock"] as const).filter((task) => {
    const { problem, code } = reports.get(task) ?? {};
    const mustPass = (task === "drill" || task === "scrub") && code === "DAMAGED";
    return problem !== undefined && !Number.isFinite(every[task]) && !mustPass;
  });
}

/** When each job is due, from what is stored: so it holds across restarts and takeovers. */
export function dueTimes(every: Intervals, situation: Situation): Due[] {
  const { timeline, passedOverAt, reports, now, unread, dataSets = [] } = situation;
  // What a wrong clock dated in the future is taken for long ago, or it would silence its job until then.
  const past = (time = 0): number => (time > now + CLOCK_SKEW_MS ? 0 : time);
  const whole = timeline.backupsOf();
  const [last, lastFull] = [whole.at(-1), whole.findLast(({ parent }) => !parent)];
  const fullAt = past(lastFull?.startedAt);
  // The oldest backup moves on with each prune; the first report stays.
  const began = Math.min(whole[0]?.startedAt ?? 0, reports.get("timeline")?.time ?? Infinity);
  const failed = (task: Task): boolean => reports.get(task)?.problem !== undefined;
  const next = (task: "compact" | "prune" | "drill" | "scrub"): number => {
    const { time: noted = began, code } = reports.get(task) ?? {};
    const time = past(noted);
    const again = failed(task) && (!LASTING.includes(code) || time < fullAt);
    return again ? time : time + every[task];
  };
  const drill = reports.get("drill");
  const unproven = drill?.code === "DAMAGED";
  // An increment would build on the damage. Its pace still holds, in case every backup is damaged.
  const mends = unproven && drill.time > fullAt;
  const scrub = reports.get("scrub");
  const scrubbedAt = Math.max(past(scrub?.time), fullAt);
  const loaded = unprotectedLoads(timeline, dataSets).length > 0;
  const isQuietSince = (time: number): boolean => time > timeline.end.time + every.ship;
  const compacted = isQuietSince(past(reports.get("compact")?.time));
  // A backup moves the timeline on, and so makes it current again. Then a restore asks which is meant.
  const contestAt =
    passedOverAt === undefined
      ? Infinity
      : Math.max(past(passedOverAt), past(last?.startedAt)) + every.overlap;
  const unchanged = isUnchanged(last, situation) && !failed("backup");
  const incrementAt = loaded || failed("backup") ? 0 : past(last?.startedAt) + every.incremental;
  return [
    {
      job: "full",
      at: fullAt + Math.min(every.full, mends ? every.incremental : Infinity),
      idle: !mends && isUnchanged(lastFull, situation),
    },
    {
      job: "incremental",
      at: unchanged && passedOverAt !== undefined ? contestAt : Math.min(incrementAt, contestAt),
      idle: unchanged && passedOverAt === undefined,
    },
    {
      job: "compact",
      at: next("compact"),
      idle: (compacted || timeline.log.length < 3) && !failed("compact"),
    },
    // The older backups may be the only ones that restore.
    {
      job: "prune",
      at: unproven || scrub?.code === "DAMAGED" ? Infinity : next("prune"),
      idle: false,
    },
    // Each new leader starts with it, since its period may be new. The scheduler paces it from then on.
    { job: "lock", at: Number.isFinite(every.lock) ? 0 : Infinity, idle: false },
    { job: "drill", at: next("drill"), idle: false },
    {
      job: "scrub",
      at:
        unread && Number.isFinite(every.scrub)
          ? 0
          : failed("scrub")
            ? next("scrub")
            : scrubbedAt + every.scrub,
      idle: !unread && !failed("scrub") && isQuietSince(scrubbedAt),
    },
  ];
}

/** So that no job, however often it is due, keeps another from its turn. */
export function mostOverdue(times: readonly Due[], now: number): Job | undefined {
  const due = times.filter(({ at, idle }) => !idle && at <= now).sort((a, b) => a.at - b.at);
  const job = due[0]?.job;
  return job === "incremental" && due.some((each) => each.job === "full") ? "full" : job;
}

/** A backup to another repository is a commit too, but changes no record. */
function isUnchanged(backup: Manifest | undefined, { head, dataSets }: Situation): boolean {
  if (!backup || head <= backup.end.position) return backup !== undefined;
  if (head > backup.end.position + IDLE_COMMITS) return false;
  const talliesOf = (all: readonly DataSetState[]): string =>
    all.map(({ id, count, digest }) => `${id}:${count}:${digest}`).join();
  return dataSets !== undefined && talliesOf(dataSets) === talliesOf(backup.dataSets);
}
