import { confirmedIn, type Manifest } from "../repository/manifest.js";
import type { Cut } from "../repository/removal-record.js";
import type { Timeline } from "../repository/timeline.js";
import type { Survey, Unfinished } from "./survey.js";

interface Span {
  readonly timeline: string;
  readonly after: number;
  readonly through: number;
}

function spanOf({ timeline, recoveryTime, end }: Manifest): Span {
  return { timeline, after: recoveryTime.position, through: end.position };
}

/** What must stay: backups, the folders that they borrow from, and stretches of log. It only grows. */
export class Needs {
  readonly backups = new Set<string>();
  readonly #spans: Span[] = [];
  readonly #removed: readonly string[];

  /** `removed` are the timelines that a person has named for removal. */
  constructor(removed: readonly string[]) {
    this.#removed = removed;
  }

  /** `matched` has the backups to keep: with `true`, every later point of their timelines too. */
  add(
    { history, unfinished }: Pick<Survey, "history" | "unfinished">,
    matched: Iterable<readonly [Manifest, boolean]>,
    isAlive: (backup: Unfinished) => boolean,
  ): void {
    const published = new Map(history.backups.map((backup) => [backup.id, backup]));
    const seen = new Set<string>();
    const keep = (id: string | undefined): void => {
      if (id === undefined || seen.has(id)) return;
      seen.add(id);
      this.backups.add(id);
      const backup = published.get(id);
      if (backup) this.#spans.push(spanOf(backup));
      const uses = backup
        ? [backup.parent, ...backup.borrows]
        : unfinished.find((each) => each.id === id)?.control?.uses;
      uses?.forEach(keep);
    };
    const folded = new Set(history.backups.map(({ takenAs }) => takenAs));
    /** By timeline: every point after this position is kept. */
    const keptAfter = new Map<string, number>();
    const keepOnwards = (timeline: string, logAfter: number, position: number): void => {
      this.#spans.push({ timeline, after: logAfter, through: Infinity });
      keptAfter.set(timeline, Math.min(position, keptAfter.get(timeline) ?? position));
    };

    const confirmed = confirmedIn(history.leftovers.publications);
    const hasReceipt = ({ id }: Manifest): boolean => confirmed.has(id);
    // Until a backup has its receipt, another prune may be taking it for a dead one.
    const replacing = history.backups.filter(hasReceipt).reverse();
    const isReplaced = ({ id, head, standing }: Timeline): boolean =>
      replacing.some((each) => each.epoch > standing.epoch && (each.replaces[id] ?? -1) >= head);
    const current = new Set([
      ...history.current,
      ...history.timelines.filter((each) => !isReplaced(each)),
    ]);
    const newest = [...current].flatMap((timeline) => {
      if (this.#removed.includes(timeline.id)) return [];
      const whole = timeline.backupsOf();
      const kept =
        whole.length > 0
          ? [whole.at(-1), whole.findLast(hasReceipt) ?? whole[0]]
          : timeline.backups;
      return kept.flatMap((backup) => (backup ? [[backup, true] as const] : []));
    });
    for (const [backup, onwards] of [...matched, ...newest]) {
      keep(backup.id);
      if (onwards) keepOnwards(backup.timeline, backup.recoveryTime.position, backup.end.position);
    }
    for (const { id, control } of unfinished.filter(isAlive)) {
      keep(id);
      // Once it is published, it promises every point that this log leads to.
      if (control) keepOnwards(control.timeline, control.logAfter, control.state.point.position);
    }
    // A later backup may be what explains a gap, or all that has an unlogged load.
    for (const backup of published.values()) {
      const isLater = backup.end.position > (keptAfter.get(backup.timeline) ?? Infinity);
      if ((isLater || this.#hasGapBefore(backup)) && !folded.has(backup.id)) keep(backup.id);
    }
  }

  /** Whether it follows a gap in log that has to stay. No cut can then explain that gap in its place. */
  #hasGapBefore({ timeline, gapAfter, recoveryTime }: Manifest): boolean {
    const isAcross = (span: Span): boolean =>
      span.timeline === timeline && span.through === Infinity && span.after < recoveryTime.position;
    return gapAfter !== undefined && this.#spans.some(isAcross);
  }

  needsLogOf(timeline: string): boolean {
    return this.#spans.some((span) => span.timeline === timeline);
  }

  needsHeadOf(timeline: string): boolean {
    return this.#spans.some((span) => span.timeline === timeline && span.through === Infinity);
  }

  /** All of a timeline's log that nothing needs, nor any of the backups in `besides`. */
  cutsOf({ id, head }: Timeline, besides: readonly Manifest[] = []): Cut[] {
    const spans = [...this.#spans, ...besides.map(spanOf)].filter(
      ({ timeline }) => timeline === id,
    );
    const cuts: Cut[] = [];
    let reached = 0;
    for (const { after, through } of spans.sort((a, b) => a.after - b.after)) {
      cuts.push({ timeline: id, first: reached + 1, last: Math.min(after, head) });
      reached = Math.max(reached, through);
    }
    // The head's object stays: it shows how far a timeline has come, which decides what is current.
    cuts.push({ timeline: id, first: reached + 1, last: head - 1 });
    return cuts.filter(({ first, last }) => first <= last);
  }
}
