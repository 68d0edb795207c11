import type { Manifest } from "../repository/manifest.js";
import type { Cut } from "../repository/pruning-marks.js";
import type { Timeline } from "../repository/timeline.js";
import type { Survey, Unfinished } from "./survey.js";

interface Span {
  readonly timeline: string;
  readonly after: number;
  readonly through: number;
}

/** What must stay: backups, the folders that they borrow from, and stretches of log. It only grows. */
export class Needs {
  readonly backups = new Set<string>();
  readonly #spans: Span[] = [];

  /** `matched` is what the policy keeps. */
  add(
    { history, unfinished }: Survey,
    matched: ReadonlyMap<Manifest, boolean>,
    silentSince: number,
  ): void {
    const byId = new Map(history.backups.map((backup) => [backup.id, backup]));
    const keep = (id: string, onwards = false): void => {
      const backup = byId.get(id);
      const known = this.backups.has(id);
      this.backups.add(id);
      if (!backup || (known && !onwards)) return;
      const { timeline, recoveryTime, end, parent, borrows } = backup;
      this.#spans.push({
        timeline,
        after: recoveryTime.position,
        through: onwards ? Infinity : end.position,
      });
      for (const each of parent ? [parent, ...borrows] : borrows) keep(each);
    };

    for (const [{ id }, onwards] of matched) keep(id, onwards);
    for (const timeline of history.current) {
      const whole = timeline.backupsOf().at(-1);
      // A backup of chosen data sets stays until a whole one has overtaken it.
      for (const backup of timeline.backups) {
        if (
          backup === whole ||
          (backup.chosen && backup.end.position > (whole?.end.position ?? -1))
        )
          keep(backup.id, true);
      }
    }
    for (const each of unfinished) {
      if (!each.control || isAbandoned(each, history.find(each.control.timeline), silentSince))
        continue;
      for (const id of [each.id, ...each.control.uses]) keep(id);
      this.#spans.push({
        timeline: each.control.timeline,
        after: each.control.logAfter,
        through: Infinity,
      });
    }
  }

  needsLogOf(timeline: string): boolean {
    return this.#spans.some((span) => span.timeline === timeline);
  }

  /** All of a timeline's log that nothing needs. Objects go whole, so spans grow to their edges. */
  cutsOf({ id, log, head }: Timeline): Cut[] {
    const spans = this.#spans.filter(({ timeline }) => timeline === id);
    const touched = log.filter(({ first, end }) =>
      spans.some(
        ({ after, through }) => first <= through && end.position > after && after < through,
      ),
    );
    const kept = [
      ...spans,
      ...touched.map(({ first, end }) => ({ after: first - 1, through: end.position })),
    ];
    const cuts: Cut[] = [];
    let reached = 0;
    for (const { after, through } of kept.sort((a, b) => a.after - b.after)) {
      if (after > reached)
        cuts.push({ timeline: id, first: reached + 1, last: Math.min(after, head) });
      reached = Math.max(reached, through);
    }
    // The head's object shows how far a timeline has come, which decides what is current.
    const lastStart = Math.min(
      ...log.flatMap(({ first, end }) => (end.position === head ? [first] : [])),
    );
    if (reached + 1 < lastStart && Number.isFinite(lastStart))
      cuts.push({ timeline: id, first: reached + 1, last: lastStart - 1 });
    return cuts.filter(({ first, last }) => first <= last);
  }
}

/** Taking a running backup for dead makes it fail, and nothing worse. */
function isAbandoned(
  { control, lastSignOfLife }: Unfinished,
  timeline: Timeline | undefined,
  silentSince: number,
): boolean {
  const overtaken = timeline
    ?.backupsOf()
    .some(
      ({ parent, takenAs, startedAt }) =>
        !parent && !takenAs && startedAt > (control?.startedAt ?? 0),
    );
  return overtaken === true || lastSignOfLife < silentSince;
}
