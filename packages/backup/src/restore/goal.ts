import { type Batch, endOf, isStillOpenError, type Point, StillOpenError } from "@stillopen/core";
import type { GoalOptions } from "../options/restore.js";
import { Chronology, type Moment } from "../repository/chronology.js";
import { marksIn } from "../repository/marks.js";
import { checkUnambiguous } from "./by-time.js";
import { timeOf } from "./time.js";

export interface Goal {
  readonly position?: number | undefined;
  readonly time?: number | undefined;
  readonly mark?: string | undefined;
}

export function goalOf({ position, at, mark }: GoalOptions): Goal {
  if ([position, at, mark].filter((each) => each !== undefined).length > 1) {
    throw new StillOpenError("INVALID_ARGUMENT", "Give only one of a position, a time and a mark.");
  }
  return { position, mark, time: at === undefined ? undefined : timeOf(at) };
}

export function isLatest({ position, time, mark }: Goal): boolean {
  return position === undefined && time === undefined && mark === undefined;
}

/** Reads a log in search of a goal. If the log throws, `end` says how far it was good. */
export class Search {
  end: Point;
  /** The goal's position, if the log has shown it. */
  found: number | undefined;

  readonly #moments: Moment[];

  /** `earlier` are known commits before the start, which help to tell whether a clock was wrong. */
  constructor(start: Point, earlier: readonly Moment[] = []) {
    this.end = start;
    this.#moments = [...earlier, start].filter(({ position }) => position > 0);
  }

  async through(log: AsyncIterable<Batch>, { position, time, mark }: Goal): Promise<void> {
    if (time !== undefined) return this.#throughTime(log, time);
    if (position !== undefined && position <= this.end.position) this.found = position;
    if (this.found !== undefined) return;
    for await (const batch of log) {
      this.end = endOf(batch);
      if (mark !== undefined)
        this.found = marksIn(batch).findLast(({ name }) => name === mark)?.position ?? this.found;
      if (position !== undefined && this.end.position >= position) {
        this.found = position;
        return;
      }
    }
  }

  /** A later commit does not end the search, since its clock may turn out to have been ahead. */
  async #throughTime(log: AsyncIterable<Batch>, time: number): Promise<void> {
    const [start, moments] = [this.end, this.#moments];
    try {
      for await (const batch of log) {
        this.end = endOf(batch);
        // Of commits within one second, on one side of the goal, the first and the last say it all.
        const [first, last] = [moments.at(-2), moments.at(-1)];
        const isAlike =
          first &&
          last &&
          first.time <= last.time &&
          last.time <= batch.time &&
          batch.time - first.time < 1000;
        if (isAlike && last !== start && first.time <= time === batch.time <= time) moments.pop();
        moments.push(this.end);
      }
    } catch (error) {
      if (!isStillOpenError(error, "DAMAGED", "RETIRED") || this.end.time <= time) throw error;
    }
    const chronology = new Chronology(moments, Date.now());
    checkUnambiguous(chronology, time);
    if (chronology.timeOf(this.end) <= time) return;
    const reached = moments.findLast((each) => chronology.timeOf(each) <= time);
    this.found = Math.max(reached?.position ?? 0, start.position);
  }
}

const MARK_HINT =
  "A mark made after the first backup reaches the repository with the next one, or by protect. `list` shows those that have.";

export function noSuchMark(name: string, hint: string = MARK_HINT): StillOpenError {
  return new StillOpenError(
    "OUT_OF_RANGE",
    `There is no mark ${JSON.stringify(name)} to restore to.`,
    { hint },
  );
}
