import type { Point } from "@stillopen/core";
import { Chronology, isFuture, type Moment } from "./chronology.js";
import { type LogObject, parseLogName } from "./log-object.js";
import type { LogReceipt, Manifest } from "./manifest.js";
import type { Cut } from "./pruning-marks.js";

/** Every position from `from` to `to` is a target, and every time up to `until`. */
export interface Range {
  readonly from: Point;
  readonly to: Point;
  readonly until: number;
}

/** A stretch of log that should be there and is not. */
export interface Hole {
  readonly after: number;
  readonly through: number;
  /** The object that had it, if a manifest says. */
  readonly object: string | undefined;
}

/** What a repository holds of one history: at least one backup, and the archived log. */
export class Timeline {
  readonly id: string;
  /** In order of their ends. */
  readonly backups: readonly Manifest[];
  /** In order of their first positions. */
  readonly log: readonly LogObject[];
  readonly cuts: readonly Cut[];
  readonly receipts: readonly LogReceipt[];
  /** The last point that anything shows to have been archived, whether or not it is still there. */
  readonly end: Point;
  #readMoments: readonly Moment[] = [];
  #chronology: Chronology | undefined;

  constructor(
    id: string,
    backups: readonly Manifest[],
    log: readonly LogObject[],
    cuts: readonly Cut[],
    receipts: readonly LogReceipt[] = [],
  ) {
    this.id = id;
    this.receipts = receipts;
    this.backups = backups.toSorted(
      (a, b) => a.end.position - b.end.position || a.startedAt - b.startedAt,
    );
    this.cuts = cuts.toSorted((a, b) => a.first - b.first);
    const isCut = ({ first, end }: LogObject): boolean =>
      cuts.some((cut) => cut.first <= first && end.position <= cut.last);
    this.log = log.filter((object) => !isCut(object)).sort((a, b) => a.first - b.first);
    this.end = [...this.backups, ...this.log, ...receipts]
      .map(({ end }) => end)
      .reduce((a, b) => (b.position > a.position ? b : a));
  }

  get head(): number {
    return this.end.position;
  }

  get latest(): Manifest {
    return this.backups.at(-1) as Manifest;
  }

  /** The commits whose times are known, by the names of objects or by `addMoments`, in order. */
  get moments(): Moment[] {
    const all = [
      ...this.backups.flatMap(({ recoveryTime, end }) => [recoveryTime, end]),
      ...this.log.map(({ end }) => end),
      this.end,
      ...this.#readMoments,
    ].sort((a, b) => a.position - b.position);
    // Position 0 is no commit, and has no time.
    return all.filter(({ position }, index) => position > (all[index - 1]?.position ?? 0));
  }

  get chronology(): Chronology {
    this.#chronology ??= new Chronology(this.moments, Date.now());
    return this.#chronology;
  }

  /** Takes in times that were read from within log objects. */
  addMoments(moments: readonly Moment[]): void {
    this.#readMoments = this.#readMoments.concat(moments);
    this.#chronology = undefined;
  }

  /** The manifest that says which timelines this one has replaced. */
  get standing(): Manifest {
    return this.backups.reduce((best, each) => (each.epoch >= best.epoch ? each : best));
  }

  /** The backups that have these data sets; by default, those of the whole source. */
  backupsOf(names?: readonly string[]): Manifest[] {
    return this.backups.filter(
      ({ chosen }) => !chosen || names?.every((name) => chosen.includes(name)),
    );
  }

  without(object: unknown): Timeline {
    return new Timeline(
      this.id,
      this.backups,
      this.log.filter(({ name }) => name !== object),
      this.cuts,
      this.receipts,
    );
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

  /** Whether the archive has all of the log after one position, through another. */
  hasLog(after: number, through: number): boolean {
    return this.cover(after, through).reached >= through;
  }

  /** What should be restorable from these backups. Only prune and a source's lost log leave gaps. */
  promisedRanges(backups: readonly Manifest[] = this.backupsOf()): Range[] {
    return this.#ranges(backups, (backup) => this.#promisedEnd(backup));
  }

  /** What is restorable, going by the log objects that are there. */
  presentRanges(backups: readonly Manifest[] = this.backupsOf()): Range[] {
    return this.#ranges(backups, (backup) => {
      const promised = this.#promisedEnd(backup);
      // An object can reach into a cut, where a restore does not go.
      return Math.min(this.cover(backup.recoveryTime.position, promised).reached, promised);
    });
  }

  holes(): Hole[] {
    const holes = new Map<number, Hole>();
    for (const backup of this.backups) {
      const end = this.#promisedEnd(backup);
      const { reached } = this.cover(backup.recoveryTime.position, end);
      const hole = reached < end && this.holeAfter(reached);
      if (hole && !holes.has(hole.through)) holes.set(hole.through, hole);
    }
    return [...holes.values()];
  }

  holeAfter(after: number): Hole {
    const named = this.backups.flatMap(({ log }) =>
      log.flatMap((name) => parseLogName(name) ?? []),
    );
    const lost = named.find(({ first, end }) => first <= after + 1 && end.position > after);
    const next = this.log.find(({ first }) => first > after)?.first ?? this.head + 1;
    return { after, through: next - 1, object: lost?.name };
  }

  #promisedEnd({ recoveryTime, end }: Manifest): number {
    const cut = this.cuts.find(({ last }) => last > end.position);
    let promised = Math.max(cut ? cut.first - 1 : this.head, end.position);
    for (const { gapAfter, recoveryTime: restart } of this.backups) {
      if (gapAfter === undefined || restart.position <= end.position) continue;
      // Another backup may have archived more than the one with the gap knew of.
      const { reached } = this.cover(recoveryTime.position, restart.position);
      if (reached < restart.position)
        promised = Math.min(promised, Math.max(gapAfter, reached, end.position));
    }
    return promised;
  }

  #ranges(backups: readonly Manifest[], reachOf: (backup: Manifest) => number): Range[] {
    const { chronology } = this;
    const corrected = (point: Point): Point => ({ ...point, time: chronology.timeOf(point) });
    const ranges: Range[] = [];
    for (const backup of backups) {
      const from = backup.end;
      if (from.position <= (ranges.at(-1)?.to.position ?? -1)) continue;
      const position = reachOf(backup);
      if (position < from.position) continue;
      const ending = [...this.backups, ...this.log].filter(({ end }) => end.position === position);
      const to = ending[0]?.end ?? { ...from, position };
      const seenAt = ending
        .map((each) => ("endedAt" in each && !chronology.doubts(to) ? each.endedAt : 0))
        .filter((time) => !isFuture(time, Date.now()));
      const until = Math.max(chronology.timeOf(to), ...seenAt);
      ranges.push({ from: corrected(from), to: corrected(to), until });
    }
    // A backup's clock may have been ahead, and a later commit overrules it.
    return ranges.map((range, index) => ({
      ...range,
      until: Math.min(range.until, ranges[index + 1]?.from.time ?? Infinity),
    }));
  }
}
