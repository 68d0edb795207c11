import { Violation } from "../violation.js";
import { type Backup, describe, type Holdings, type Point } from "./holdings.js";
import type { Timeline } from "./timeline.js";

// What prune's rules mean, by true time. Each history is judged on its own.

export const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
/** `keepWithin` may take a silence for a clock that is ahead until this long after it has ended. */
const CLOCK_GRACE_MS = 2 * HOUR_MS;

const PERIODS = {
  keepHourly: (time: number) => Math.floor(time / HOUR_MS),
  keepDaily: (time: number) => Math.floor(time / DAY_MS),
  // The day of its Monday.
  keepWeekly: (time: number) => Math.floor(time / DAY_MS) - ((new Date(time).getUTCDay() + 6) % 7),
  keepMonthly: (time: number) =>
    new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth(),
};
export type CalendarRule = keyof typeof PERIODS;
export const CALENDAR_RULES = Object.keys(PERIODS) as CalendarRule[];

export type Rules = { keepWithin?: number; keepLast?: number } & {
  [Rule in CalendarRule]?: number;
};

/** One prune, as its user saw it. */
export interface Pruning {
  readonly rules: Rules;
  /** True times. */
  readonly began: number;
  readonly ended: number;
  readonly before: Holdings;
  readonly after: Holdings;
  /** Where a clock that was behind went back from, and to. */
  readonly stepsBack: readonly { readonly from: number; readonly to: number }[];
}

/** Throws if a history has lost a point that the rules keep. */
export function checkKept(history: readonly Timeline[], pruning: Pruning): void {
  const { rules, ended, before, after } = pruning;
  const [points, backups] = [before.pointsOf(history), before.backupsOf(history)];
  const insist = (why: string, kept: readonly Point[], spare = 0): void => {
    const lost = kept.filter((point) => !after.rangeOf(point))[spare];
    if (lost) throw new Violation("retention", `A prune took ${describe(lost)}, against ${why}.`);
  };
  const since = ({ timeline, position }: Point): Point[] =>
    points.slice(
      points.findIndex((each) => each.timeline === timeline && each.position >= position),
    );

  insist("the promise of its history's newest point", points.slice(-1));
  const [oldest] = rules.keepLast ? backups.slice(-rules.keepLast) : [];
  if (oldest) insist("keepLast", since(oldest));
  for (const rule of CALENDAR_RULES) {
    // Nothing tells a backup's true period, so each one that is in doubt may take another's place.
    const doubtful = backups.filter((each) => isInDoubt(each, rule)).length;
    insist(rule, lastOfEachPeriod(backups, rule, rules[rule]), doubtful);
  }
  if (rules.keepWithin === undefined) return;
  const horizon = ended - rules.keepWithin;
  for (const timeline of history) {
    const index = timeline.commits.findIndex(({ trueTime }) => trueTime > horizon);
    const first = timeline.commits[index];
    if (!first) continue;
    // The point before shows the store as it was at the horizon.
    insist(
      "keepWithin",
      points.filter((each) => each.timeline === timeline && each.position >= first.position - 1),
    );
  }
}

/** Throws if a backup is left that no rule could keep. Wrong clocks may keep more, so give none. */
export function checkRemoved(histories: readonly (readonly Timeline[])[], pruning: Pruning): void {
  const { before, after } = pruning;
  const allowed = new Set<string>();
  const allow = (backup: Backup | undefined): void => {
    if (!backup) return;
    allowed.add(backup.id);
    allow(before.backups.find(({ id }) => id === backup.parent));
    // It may have resumed one that was killed after it was published, and so share its parts.
    for (const { id, reported, began } of before.backups)
      if (!reported && began < backup.began && backup.began - began < DAY_MS) allowed.add(id);
  };
  for (const history of histories) mayStay(before.backupsOf(history), pruning).forEach(allow);
  const left = after.backups.find(({ id }) => !allowed.has(id));
  if (left)
    throw new Violation(
      "retention",
      `A prune left backup ${left.id}, at ${describe(left)}, which no rule keeps.`,
    );
}

function mayStay(
  backups: readonly Backup[],
  { rules, began, stepsBack }: Pruning,
): readonly Backup[] {
  const calendar = CALENDAR_RULES.filter((rule) => rules[rule]);
  if (backups.some((each) => each.misdated || calendar.some((rule) => isInDoubt(each, rule))))
    return backups;
  // A clock that goes back past a backup's date can as well have been ahead when that was taken.
  const isSteppedOver = ({ ended }: Backup): boolean =>
    stepsBack.some(({ from, to }) => to < ended && ended <= from);
  if (calendar.length > 0 && backups.some(isSteppedOver)) return backups;
  // A backup that nobody heard of may lack its receipt, and then cannot stand in for an older one.
  const starts = [
    backups.findLastIndex(({ reported }) => reported),
    backups.length - (rules.keepLast ?? 0),
  ];
  // The newer ones may follow a leap of the clock, so they need not push any of these out.
  const settled = backups.filter(({ ended }) => ended < began - CLOCK_GRACE_MS);
  if (calendar.length > 0) starts.push(settled.length);
  if (rules.keepWithin !== undefined) {
    const isWithin = (index: number): boolean =>
      (backups[index] as Backup).ended > began - (rules.keepWithin as number);
    // The longest silence may be a leap of a clock that has been wrong ever since.
    const silences = backups.map(
      ({ ended }, index) => ended - (backups[index - 1] ?? { began: ended }).began,
    );
    const longest = Math.max(0, ...silences.filter((_, index) => isWithin(index)));
    const horizon = Math.min(settled.at(-1)?.began ?? 0, began - longest) - rules.keepWithin;
    starts.push(backups.findLastIndex(({ ended }) => ended < horizon));
  }
  return [
    ...backups.slice(Math.max(Math.min(...starts), 0)),
    ...calendar.flatMap((rule) => lastOfEachPeriod(settled, rule, rules[rule])),
  ];
}

function isInDoubt({ began, ended, misdated }: Backup, rule: CalendarRule): boolean {
  return misdated || PERIODS[rule](began) !== PERIODS[rule](ended);
}

function lastOfEachPeriod(backups: readonly Backup[], rule: CalendarRule, count = 0): Backup[] {
  const byPeriod = new Map(backups.map((backup) => [PERIODS[rule](backup.ended), backup]));
  return [...byPeriod.values()].reverse().slice(0, count);
}
