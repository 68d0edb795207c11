import { StillOpenError } from "@stillopen/core";
import * as v from "valibot";
import { type Duration, durationSchema, millisecondsOf } from "../duration.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";

/** What any rule keeps is kept. The newest point of each current timeline always is. */
export interface Policy {
  /** Every point in this last stretch of time. */
  readonly keepWithin?: Duration | undefined;
  /** That many backups of the whole source, and every point since the oldest of them. */
  readonly keepLast?: number | undefined;
  /** The last backup in each of that many hours, days and so on that have one, by UTC. */
  readonly keepHourly?: number | undefined;
  readonly keepDaily?: number | undefined;
  readonly keepWeekly?: number | undefined;
  readonly keepMonthly?: number | undefined;
  readonly keepYearly?: number | undefined;
}

const count = v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0)));
export const policyEntries = {
  keepWithin: durationSchema,
  keepLast: count,
  keepHourly: count,
  keepDaily: count,
  keepWeekly: count,
  keepMonthly: count,
  keepYearly: count,
};

const DAY_MS = 86_400_000;
const PERIODS = {
  keepHourly: (time: number) => new Date(time).toISOString().slice(0, 13),
  keepDaily: (time: number) => new Date(time).toISOString().slice(0, 10),
  // Weeks start on Monday, and 1970 began on a Thursday.
  keepWeekly: (time: number) => String(Math.floor((time / DAY_MS + 3) / 7)),
  keepMonthly: (time: number) => new Date(time).toISOString().slice(0, 7),
  keepYearly: (time: number) => new Date(time).toISOString().slice(0, 4),
} as const;

export function hasPolicy(policy: Policy): boolean {
  return Object.keys(policyEntries).some((rule) => policy[rule as keyof Policy] !== undefined);
}

/** Throws unless the policy is one that can keep something. */
export function checkPolicy(policy: Policy): void {
  const { keepWithin } = policy;
  if (typeof keepWithin === "string" && /\d\s*m(?![a-z])/i.test(keepWithin)) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `keepWithin ${JSON.stringify(keepWithin)} could mean minutes or months.`,
      { hint: 'Write "min" or "months".' },
    );
  }
  if (keepWithin !== undefined) millisecondsOf("keepWithin", keepWithin);
  if (typeof keepWithin === "number" && keepWithin < 1000) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      `keepWithin ${keepWithin} would be milliseconds.`,
      {
        hint: `Give a unit, as in "${keepWithin}d".`,
      },
    );
  }
  if (Object.keys(policyEntries).some((rule) => policy[rule as keyof Policy])) return;
  throw new StillOpenError("INVALID_ARGUMENT", "The policy keeps nothing.", {
    hint: "Give at least one rule above zero, such as keepWithin (--keep-within 7d) or keepLast (--keep-last 3).",
  });
}

/** The backups that the rules match. With `true`, every later point of the timeline is kept too. */
export function applyPolicy(history: History, policy: Policy, now: number): Map<Manifest, boolean> {
  const kept = new Map<Manifest, boolean>();
  const keep = (backup: Manifest | undefined, onwards: boolean): void =>
    void (backup && kept.set(backup, onwards || kept.get(backup) === true));
  for (const member of history.members) {
    const timelines = history.timelines.filter(({ latest }) => latest.member === member);
    // A folded backup stands in for the one that it was made from.
    const folded = new Set(
      timelines.flatMap(({ backups }) => backups.map(({ takenAs }) => takenAs)),
    );
    const newestFirst = timelines
      .flatMap((timeline) => timeline.backupsOf())
      .filter(({ id }) => !folded.has(id))
      .reverse()
      .sort((a, b) => b.endedAt - a.endedAt);
    for (const backup of newestFirst.slice(0, policy.keepLast ?? 0)) keep(backup, true);
    for (const [rule, periodOf] of Object.entries(PERIODS)) {
      const periods = new Set<string>();
      for (const backup of newestFirst) {
        const period = periodOf(backup.endedAt);
        if (periods.has(period) || periods.size >= (policy[rule as keyof typeof PERIODS] ?? 0))
          continue;
        periods.add(period);
        keep(backup, false);
      }
    }
    if (policy.keepWithin === undefined) continue;
    const horizon = now - millisecondsOf("keepWithin", policy.keepWithin);
    for (const timeline of timelines)
      for (const backup of within(timeline, horizon)) keep(backup, true);
  }
  return kept;
}

/** The backups since a time, and the last one before it, which that time is restored from. */
function within(timeline: Timeline, horizon: number): Manifest[] {
  if (Math.max(timeline.end.time, timeline.latest.endedAt) < horizon) return [];
  const base = timeline.backupsOf().findLast(({ end }) => end.time <= horizon);
  return timeline.backups.filter((backup) => backup === base || backup.end.time > horizon);
}
