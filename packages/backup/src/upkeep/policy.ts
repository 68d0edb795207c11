import { StillOpenError } from "@stillopen/core";
import { millisecondsOf, unambiguousMillisecondsOf } from "../duration.js";
import { type Policy, policyEntries } from "../options/upkeep.js";
import type { History } from "../repository/history.js";
import type { Manifest } from "../repository/manifest.js";
import type { Timeline } from "../repository/timeline.js";
import { Ages } from "./ages.js";
import type { Lineage } from "./lineages.js";

const DAY_MS = 86_400_000;
const PERIODS = {
  keepHourly: (time: number) => new Date(time).toISOString().slice(0, 13),
  keepDaily: (time: number) => new Date(time).toISOString().slice(0, 10),
  // Weeks start on Monday, and 1970 began on a Thursday.
  keepWeekly: (time: number) => String(Math.floor((time / DAY_MS + 3) / 7)),
  keepMonthly: (time: number) => new Date(time).toISOString().slice(0, 7),
  keepYearly: (time: number) => new Date(time).toISOString().slice(0, 4),
} as const;

const COUNTS = ["keepLast", ...Object.keys(PERIODS)] as (keyof Policy)[];

export function hasPolicy(policy: Policy): boolean {
  return Object.keys(policyEntries).some((rule) => policy[rule as keyof Policy] !== undefined);
}

/** Throws unless the policy is one that can keep something. */
export function checkPolicy(policy: Policy): void {
  const { keepWithin } = policy;
  if (keepWithin !== undefined) unambiguousMillisecondsOf("keepWithin", keepWithin);
  if (Object.keys(policyEntries).some((rule) => policy[rule as keyof Policy])) return;
  throw new StillOpenError("INVALID_ARGUMENT", "The policy keeps nothing.", {
    hint: "Give at least one rule above zero, such as keepWithin (--keep-within 7d) or keepLast (--keep-last 3).",
  });
}

/** Whether the only rule is `keepWithin`, and by this clock every point is older than that. */
export function matchesNothing(history: History, policy: Policy, now: number): boolean {
  const { keepWithin } = policy;
  if (keepWithin === undefined || COUNTS.some((rule) => policy[rule])) return false;
  const horizon = now - millisecondsOf("keepWithin", keepWithin);
  return history.timelines.every(
    (each) => each.latest.endedAt < horizon && each.chronology.timeOf(each.end) < horizon,
  );
}

/** A backup to keep. With `true`, every later point of its timeline is kept too. */
export type Match = readonly [backup: Manifest, onwards: boolean];

/** What the rules keep of one lineage, which always includes its newest point. */
export function applyPolicy(lineage: Lineage, policy: Policy, now: number): Match[] {
  // A folded backup stands in for the one that it was made from.
  const folded = new Set(lineage.flatMap(({ backups }) => backups.map(({ takenAs }) => takenAs)));
  // By position, which no clock can upset.
  const newestFirst = lineage
    .flatMap((timeline) => timeline.backupsOf())
    .filter(({ id }) => !folded.has(id))
    .reverse();
  const tip = lineage.at(-1) as Timeline;
  const last =
    tip.backupsOf().length > 0
      ? newestFirst.slice(0, Math.max(policy.keepLast ?? 0, 1))
      : [...tip.backups];
  // That takes the time of every log object, so it is left until a rule asks.
  let known: Ages | undefined;
  const ages = (): Ages => (known ??= new Ages(lineage, now));
  const recent =
    policy.keepWithin === undefined
      ? []
      : within(lineage, ages, now, millisecondsOf("keepWithin", policy.keepWithin));
  const byCalendar = Object.entries(PERIODS).flatMap(([rule, periodOf]) =>
    lastOfEachPeriod(newestFirst, ages, periodOf, policy[rule as keyof typeof PERIODS] ?? 0),
  );
  // Backups that lack some files must not be all that is left.
  const complete = newestFirst.filter(({ incomplete }) => !incomplete).slice(0, 1);
  return [
    ...(newestFirst[0]?.incomplete ? complete : []).map((backup): Match => [backup, false]),
    ...[...last, ...recent].map((backup): Match => [backup, true]),
    ...byCalendar.map((backup): Match => [backup, false]),
  ];
}

/** A backup whose date is in doubt takes the place of no other, and stays as long as those around it. */
function lastOfEachPeriod(
  newestFirst: readonly Manifest[],
  ages: () => Ages,
  periodOf: (time: number) => string,
  count: number,
): Manifest[] {
  const [sound, doubtful] = [new Map<string, Manifest>(), new Map<string, Manifest>()];
  for (const backup of newestFirst) {
    if (sound.size >= count) break;
    const periods = ages().doubts(backup) ? doubtful : sound;
    const period = periodOf(backup.endedAt);
    if (!periods.has(period)) periods.set(period, backup);
  }
  return [...sound.values(), ...doubtful.values()];
}

/** The backups of a last stretch of time, and the last one before it, which its start is restored from. */
function within(lineage: Lineage, agesOf: () => Ages, now: number, ms: number): Manifest[] {
  const all = lineage.flatMap(({ backups }) => backups);
  if (all.every(({ end }) => end.time > now - ms)) return all;
  const ages = agesOf();
  const horizon = ages.horizonOf(ms);
  return lineage.flatMap((timeline) => {
    if (Math.max(ages.timeOf(timeline.end), timeline.latest.endedAt) < horizon) return [];
    const base = timeline.backupsOf().findLast(({ end }) => ages.timeOf(end) <= horizon);
    return timeline.backups.filter(
      (backup) => backup === base || ages.timeOf(backup.end) > horizon,
    );
  });
}
