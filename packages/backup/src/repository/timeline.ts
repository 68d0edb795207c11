import type { Point } from "@stillopen/core";
import { countWhile } from "@stillopen/objects/internal";
import { Chronology, isFuture, type Moment } from "./chronology.js";
import type { Pulse } from "./heartbeat.js";
import { type LogObject, parseLogName } from "./log-object.js";
import type { LogReceipt, Manifest } from "./manifest.js";
import type { Cut } from "./removal-record.js";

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

/** What is known of a timeline's archived log. */
export interface Archive {
  readonly log: readonly LogObject[];
  readonly cuts?: readonly Cut[];
  readonly receipts?: readonly LogReceipt[];
  /** Set where the log up to this position was not all listed. What is lacking there is no hole. */
  readonly listedAfter?: number | undefined;
}

/** Positions that the log has without a break: those after `after`, through `through`. */
interface Stretch {
  readonly after: number;
  through: number;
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
  readonly listedAfter: number;
  /** The last point that anything shows to have been archived, whether or not it is still there. */
  readonly end: Point;
  /** The manifest that says which timelines this one has replaced. */
  readonly standing: Manifest;
  readonly #byId: ReadonlyMap<string, Manifest>;
  /** The backups whose log does not join what came before, in order of their Recovery Times. */
  readonly #afterGaps: readonly Manifest[];
  readonly #stretches: Stretch[] = [];
  /** For each index of `log`: the index of the first object, up to there, that ends furthest. */
  readonly #furthest: Uint32Array;
  /** For each index of `cuts`: the last position that any cut, up to there, removes. */
  readonly #cutThrough: number[] = [];
  #readMoments: readonly Moment[] = [];
  #moments: readonly Moment[] | undefined;
  #pulses: readonly Pulse[] = [];
  #chronology: Chronology | undefined;

  constructor(id: string, backups: readonly Manifest[], archive: Archive) {
    const { log, cuts = [], receipts = [], listedAfter = 0 } = archive;
    this.id = id;
    this.receipts = receipts;
    this.listedAfter = listedAfter;
    this.backups = backups.toSorted(
      (a, b) => a.end.position - b.end.position || a.startedAt - b.startedAt,
    );
    this.#byId = new Map(backups.map((backup) => [backup.id, backup]));
    this.standing = this.backups.reduce((best, each) => (each.epoch >= best.epoch ? each : best));
    this.#afterGaps = backups
      .filter(({ gapAfter }) => gapAfter !== undefined)
      .sort((a, b) => a.recoveryTime.position - b.recoveryTime.position);
    this.cuts = cuts.toSorted((a, b) => a.first - b.first);
    for (const { last } of this.cuts)
      this.#cutThrough.push(Math.max(last, this.#cutThrough.at(-1) ?? 0));
    this.log = log
      .filter(({ first, end }) => !this.isCut(first, end.position))
      .sort((a, b) => a.first - b.first);

    this.#furthest = new Uint32Array(this.log.length);
    let furthest = 0;
    this.log.forEach(({ first, end }, index) => {
      const stretch = this.#stretches.at(-1);
      if (!stretch || end.position > stretch.through) furthest = index;
      this.#furthest[index] = furthest;
      if (stretch && first <= stretch.through + 1)
        stretch.through = Math.max(stretch.through, end.position);
      else this.#stretches.push({ after: first - 1, through: end.position });
    });
    this.end = [...this.backups, ...this.log.slice(furthest, furthest + 1), ...receipts]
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
  get moments(): readonly Moment[] {
    if (this.#moments) return this.#moments;
    const all = this.backups
      .flatMap(({ recoveryTime, end }): Moment[] => [recoveryTime, end])
      .concat(
        this.log.map(({ end }) => end),
        this.end,
        this.#readMoments,
      )
      .sort((a, b) => a.position - b.position);
    // Position 0 is no commit, and has no time.
    this.#moments = all.filter(({ position }, index) => position > (all[index - 1]?.position ?? 0));
    return this.#moments;
  }

  get chronology(): Chronology {
    this.#chronology ??= new Chronology(this.moments, Date.now());
    return this.#chronology;
  }

  /** Takes in times that were read from within log objects. */
  addMoments(moments: readonly Moment[]): void {
    this.#readMoments = this.#readMoments.concat(moments);
    this.#moments = this.#chronology = undefined;
  }

  /** Takes in what heartbeats have said, each of which can vouch for a time after a commit. */
  addPulses(pulses: readonly Pulse[]): void {
    this.#pulses = pulses.filter(({ timeline }) => timeline === this.id);
  }

  backup(id: string): Manifest | undefined {
    return this.#byId.get(id);
  }

  /** The backups that have these data sets; by default, those of the whole source. */
  backupsOf(names?: readonly string[]): Manifest[] {
    return this.backups.filter(
      ({ chosen }) => !chosen || names?.every((name) => chosen.includes(name)),
    );
  }

  /** The same timeline, with only some of its log objects. */
  withLog(isKept: (object: LogObject) => boolean): Timeline {
    const { id, backups, cuts, receipts, listedAfter } = this;
    return new Timeline(id, backups, { log: this.log.filter(isKept), cuts, receipts, listedAfter });
  }

  /** The same timeline, with log objects that were listed later. */
  withLaterLog(later: readonly LogObject[]): Timeline {
    const { id, backups, cuts, receipts, listedAfter } = this;
    const log = this.log.concat(later.filter(({ end }) => end.position > this.head));
    return new Timeline(id, backups, { log, cuts, receipts, listedAfter });
  }

  without(object: unknown): Timeline {
    return this.withLog(({ name }) => name !== object);
  }

  /** Whether one cut has removed all of these positions. */
  isCut(first: number, last: number): boolean {
    if (this.cuts.length === 0) return false;
    return last <= (this.#cutThrough[countWhile(this.cuts, (cut) => cut.first <= first) - 1] ?? -1);
  }

  /** The objects that start from one position through another. */
  logStartingIn(first: number, last: number): LogObject[] {
    return this.log.slice(this.#countStartingBy(first - 1), this.#countStartingBy(last));
  }

  /** The fewest objects that hold the log after a position, and how far they reach without a hole. */
  cover(after: number, through: number): { objects: LogObject[]; reached: number } {
    const objects: LogObject[] = [];
    let reached = after;
    while (reached < through) {
      const object = this.log[this.#furthest[this.#countStartingBy(reached + 1) - 1] ?? -1];
      if (!object || object.end.position <= reached) break;
      objects.push(object);
      reached = object.end.position;
    }
    return { objects, reached };
  }

  /** How far the log goes on from a position without a hole. */
  reachFrom(after: number): number {
    const stretch = this.#stretches[countWhile(this.#stretches, (each) => each.after <= after) - 1];
    return Math.max(after, stretch?.through ?? 0);
  }

  /** Whether the archive has all of the log after one position, through another. */
  hasLog(after: number, through: number): boolean {
    return this.reachFrom(after) >= through;
  }

  /** What should be restorable from these backups. Only prune and a source's lost log leave gaps. */
  promisedRanges(backups: readonly Manifest[] = this.backupsOf()): Range[] {
    return this.#ranges(backups, (backup) => this.promisedEnd(backup));
  }

  /** What is restorable, going by the log objects that are there. */
  presentRanges(backups: readonly Manifest[] = this.backupsOf()): Range[] {
    // An object can reach into a cut, where a restore does not go.
    return this.#ranges(backups, (backup) =>
      Math.min(this.reachFrom(backup.recoveryTime.position), this.promisedEnd(backup)),
    );
  }

  holes(): Hole[] {
    const starts = this.backups.flatMap((backup) => {
      const { position } = backup.recoveryTime;
      const reached = this.reachFrom(position);
      return position >= this.listedAfter && reached < this.promisedEnd(backup) ? [reached] : [];
    });
    const holes = new Map<number, number>();
    for (const after of starts)
      if (!holes.has(this.#holeEnd(after))) holes.set(this.#holeEnd(after), after);
    return [...holes.values()].map((after) => this.holeAfter(after));
  }

  holeAfter(after: number): Hole {
    const lost = this.backups
      .slice(countWhile(this.backups, ({ end }) => end.position <= after))
      .flatMap(({ log }) => log)
      .find((name) => {
        const object = parseLogName(name);
        return object && object.first <= after + 1 && object.end.position > after;
      });
    return { after, through: this.#holeEnd(after), object: lost };
  }

  /** The last position that a backup should restore to: the head, unless a cut or a gap comes first. */
  promisedEnd({ recoveryTime, end }: Manifest): number {
    const cut = this.cuts[countWhile(this.#cutThrough, (last) => last <= end.position)];
    let promised = Math.max(cut ? cut.first - 1 : this.head, end.position);
    // Another backup may have archived more than the one after a gap knew of, and so closed the gap.
    const reached = Math.max(this.reachFrom(recoveryTime.position), end.position);
    const open = countWhile(this.#afterGaps, (each) => each.recoveryTime.position <= reached);
    for (let index = open; index < this.#afterGaps.length && promised > reached; index++)
      promised = Math.min(promised, Math.max(this.#afterGaps[index]?.gapAfter as number, reached));
    return promised;
  }

  #countStartingBy(position: number): number {
    return countWhile(this.log, ({ first }) => first <= position);
  }

  #holeEnd(after: number): number {
    return (this.log[this.#countStartingBy(after)]?.first ?? this.head + 1) - 1;
  }

  #ranges(backups: readonly Manifest[], reachOf: (backup: Manifest) => number): Range[] {
    const spans: { from: Point; position: number }[] = [];
    for (const backup of backups) {
      if (backup.end.position <= (spans.at(-1)?.position ?? -1)) continue;
      const position = reachOf(backup);
      if (position >= backup.end.position) spans.push({ from: backup.end, position });
    }
    const endingAt = new Map(
      spans.map(({ position }) => [position, [] as (Manifest | LogObject)[]]),
    );
    for (const all of [this.backups, this.log])
      for (const each of all) endingAt.get(each.end.position)?.push(each);

    const { chronology } = this;
    const corrected = (point: Point): Point => ({ ...point, time: chronology.timeOf(point) });
    const ranges = spans.map(({ from, position }): Range => {
      const ending = endingAt.get(position) ?? [];
      const to = ending[0]?.end ?? { ...from, position };
      const seenAt = ending
        .map((each) => ("endedAt" in each ? each.endedAt : 0))
        .concat(
          this.#pulses.map((each) =>
            each.position === position && each.stamp === to.stamp ? each.currentAt : 0,
          ),
        )
        .filter((time) => !chronology.doubts(to) && !isFuture(time, Date.now()));
      // With no log there is nothing between two backups, so a time stands for the last one before it.
      if (this.latest.noLog && position <= this.latest.end.position) seenAt.push(Date.now());
      return {
        from: corrected(from),
        to: corrected(to),
        until: Math.max(chronology.timeOf(to), ...seenAt),
      };
    });
    // A backup's clock may have been ahead, and a later commit overrules it.
    return ranges.map((range, index) => ({
      ...range,
      until: Math.min(range.until, ranges[index + 1]?.from.time ?? Infinity),
    }));
  }
}
