import type { Point } from "@stillopen/core";
import { type LogObject, parseLogName } from "./log-object.js";
import type { Manifest } from "./manifest.js";

/** Every position from `from` to `to` is a target, and every time up to `until`. */
export interface Range {
  readonly from: Point;
  readonly to: Point;
  readonly until: number;
}

/** What a repository holds of one history: at least one backup, and the archived log. */
export class Timeline {
  readonly id: string;
  /** In order of their ends. */
  readonly backups: readonly Manifest[];
  /** In order of their first positions. */
  readonly log: readonly LogObject[];
  /** Log objects that a manifest names and the listing lacks. */
  readonly missing: readonly LogObject[];
  /** The last point that anything shows to have been archived, whether or not it is still there. */
  readonly end: Point;

  constructor(id: string, backups: readonly Manifest[], log: readonly LogObject[]) {
    this.id = id;
    this.backups = backups.toSorted(
      (a, b) => a.end.position - b.end.position || a.startedAt - b.startedAt,
    );
    this.log = log.toSorted((a, b) => a.first - b.first);
    const listed = new Set(log.map(({ name }) => name));
    const named = backups.flatMap((backup) => backup.log);
    this.missing = named.flatMap((name) => (listed.has(name) ? [] : (parseLogName(name) ?? [])));
    this.end = this.#lastEnd(Number.POSITIVE_INFINITY) as Point;
  }

  get head(): number {
    return this.end.position;
  }

  get latest(): Manifest {
    return this.backups.at(-1) as Manifest;
  }

  /** The manifest that says which timelines this one has replaced. */
  get standing(): Manifest {
    return this.backups.reduce((best, each) => (each.epoch >= best.epoch ? each : best));
  }

  /** The objects that hold the log after a position, and how far they reach without a hole. */
  cover(after: number, through: number): { objects: LogObject[]; reached: number } {
    const objects: LogObject[] = [];
    let reached = after;
    let best: LogObject | undefined;
    for (let index = 0; reached < through; ) {
      const object = this.log[index];
      if (object && object.first <= reached + 1) {
        if (object.end.position > (best?.end.position ?? reached)) best = object;
        index++;
      } else if (best) {
        objects.push(best);
        reached = best.end.position;
        best = undefined;
      } else {
        break;
      }
    }
    return { objects, reached };
  }

  /** What should be restorable. Only a backup that could not continue the log leaves a gap. */
  promisedRanges(): Range[] {
    const ranges: Range[] = [];
    let from = (this.backups[0] as Manifest).end;
    for (const { continues, recoveryTime, end } of this.backups) {
      const before = continues ? undefined : this.#lastEnd(recoveryTime.position);
      if (before && before.position >= from.position && before.position < recoveryTime.position) {
        ranges.push(this.#range(from, before));
        from = end;
      }
    }
    return [...ranges, this.#range(from, this.end)];
  }

  /** What is restorable, going by the log objects that are there. */
  presentRanges(): Range[] {
    const ranges: Range[] = [];
    for (const { recoveryTime, end } of this.backups) {
      if (end.position <= (ranges.at(-1)?.to.position ?? -1)) continue;
      const { objects, reached } = this.cover(recoveryTime.position, Number.POSITIVE_INFINITY);
      if (reached >= end.position) ranges.push(this.#range(end, objects.at(-1)?.end ?? end));
    }
    return ranges;
  }

  /** The furthest end of a backup or log object that starts at or before a position. */
  #lastEnd(position: number): Point | undefined {
    const ends = [
      ...[...this.log, ...this.missing].filter(({ first }) => first <= position),
      ...this.backups.filter(({ recoveryTime }) => recoveryTime.position < position),
    ].map(({ end }) => end);
    return ends.length > 0 ? ends.reduce((a, b) => (b.position > a.position ? b : a)) : undefined;
  }

  #range(from: Point, to: Point): Range {
    const seenAt = this.backups.flatMap(({ end, endedAt }) =>
      end.position === to.position ? [endedAt] : [],
    );
    return { from, to, until: Math.max(to.time, ...seenAt) };
  }
}
