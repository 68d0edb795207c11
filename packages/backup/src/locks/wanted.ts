import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";
import type { LockPeriod } from "./period.js";

/** A lock that ends before `atLeast` is extended to `until`. */
export interface Term {
  readonly atLeast: number;
  readonly until: number;
}

/** The restore points that start from one backup: those through a position. */
export interface Wanted extends Term {
  readonly timeline: Timeline;
  readonly backup: Manifest;
  readonly through: number;
}

/**
 * The restore points that are not yet as old as the period. A point's age counts from when a later backup
 * took over, and the newest has none while it is the newest. `deletedAt` ends that for a deleted source.
 */
export function wantedLocks(
  history: History,
  { forMs, marginMs }: LockPeriod,
  now: number,
  deletedAt?: number,
): Wanted[] {
  const termAfter = (time: number): Term => {
    const until = Math.min(time, now) + forMs;
    return { atLeast: until, until };
  };
  const ongoing = { atLeast: now + forMs + Math.ceil(marginMs / 2), until: now + forMs + marginMs };
  const all = history.timelines.flatMap((timeline) => {
    const whole = timeline.backupsOf();
    const nextOf = new Map(whole.map((backup, index) => [backup, whole[index + 1]]));
    const last = history.current.includes(timeline)
      ? deletedAt === undefined
        ? ongoing
        : termAfter(deletedAt)
      : termAfter(Math.max(timeline.end.time, timeline.latest.endedAt));
    return timeline.backups.map((backup): Wanted => {
      const next = nextOf.get(backup);
      if (backup.chosen) {
        const isAll = whole.length === 0 && backup === timeline.latest;
        const term = isAll ? last : termAfter(backup.endedAt);
        return { timeline, backup, through: isAll ? timeline.head : backup.end.position, ...term };
      }
      return next
        ? { timeline, backup, through: next.end.position, ...termAfter(next.endedAt) }
        : { timeline, backup, through: timeline.head, ...last };
    });
  });
  return all.filter(({ atLeast }) => atLeast > now);
}
