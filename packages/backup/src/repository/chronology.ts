/** A commit's position, and its time by the clock of whoever made it. */
export interface Moment {
  readonly position: number;
  /** Milliseconds since 1970. */
  readonly time: number;
}

/** A clock is taken to be wrong for no longer than this, beyond the amount by which it is wrong. */
export const WRONG_CLOCK_MS = 2 * 60 * 60_000;
/** A time that is further ahead of our own clock than this cannot have come yet. */
const FUTURE_MS = 60_000;

/** Two neighbours among the known moments. */
export interface Interval {
  readonly before: Moment;
  readonly after: Moment;
}

/** A step back in time. The clock was either ahead before it, or behind after it. */
export interface Step extends Interval {
  /** The leaps forward at which the clock may have gone wrong, or been put right. */
  readonly leaps: readonly Interval[];
  /** The commits whose times may be wrong: those after `from`, through `to`. */
  readonly positions: { readonly from: number; readonly to: number };
  /** The real times at which it is not known which of those had been made: from `from`, up to `to`. */
  readonly times: { readonly from: number; readonly to: number };
}

export function isFuture(time: number, now: number): boolean {
  return time > now + FUTURE_MS;
}

/**
 * What a history's commit times say of when its commits were really made.
 *
 * A clock that is wrong for a while leaves a step back, and a leap forward that is at least as long:
 * the leap comes first if it was ahead, and last if it was behind. A leap also looks like a quiet
 * spell, so where both readings fit, or neither does, nothing is assumed.
 */
export class Chronology {
  readonly steps: readonly Step[];
  readonly #moments: readonly Moment[];
  readonly #now: number;
  /** By position. Empty if there is no step. */
  readonly #corrected = new Map<number, number>();

  /** The moments are in order of position. Some commits may lie between any two. */
  constructor(moments: readonly Moment[], now: number) {
    this.#moments = moments;
    this.#now = now;
    const corrections = new Map<Moment, number>();
    const steps: Step[] = [];
    for (let index = 1; index <= moments.length; index++) {
      const step = this.#stepAt(index, corrections);
      if (step) steps.push(step);
    }
    this.steps = steps;
    let latest = 0;
    for (const moment of steps.length > 0 ? moments : []) {
      latest = Math.max(latest, corrections.get(moment) ?? moment.time);
      this.#corrected.set(moment.position, latest);
    }
  }

  /** The latest that a moment can really have been. It never goes back as positions go up. */
  timeOf({ position, time }: Moment): number {
    return this.#corrected.get(position) ?? time;
  }

  /** Whether a commit's own time may be wrong. */
  doubts({ position }: Moment): boolean {
    return this.steps.some(
      ({ positions }) => positions.from < position && position <= positions.to,
    );
  }

  /** The step that leaves open which commits had been made by a time, if any does. */
  stepAround(time: number): Step | undefined {
    return this.steps.find(({ times }) => times.from <= time && time < times.to);
  }

  /** Past the last moment comes the present, which is a step back if the clock has been put right since. */
  #stepAt(index: number, corrections: Map<Moment, number>): Step | undefined {
    const moments = this.#moments;
    const before = moments[index - 1] as Moment;
    const isLast = index === moments.length;
    const after = moments[index] ?? { position: before.position + 1, time: this.#now };
    const surelyAhead = isFuture(before.time, this.#now);
    if (isLast ? !surelyAhead : after.time >= before.time) return undefined;

    const length = before.time - after.time;
    const onset = this.#leapFrom(
      index - 1,
      -1,
      length,
      ({ time }) => time >= after.time - WRONG_CLOCK_MS,
    );
    // With no leap into the future, it is our own clock that is behind.
    if (isLast && onset === undefined) return undefined;
    const remedy = surelyAhead
      ? undefined
      : this.#leapFrom(
          index + 1,
          1,
          length,
          // A leap into the future has put nothing right.
          (landing, { time }) =>
            time <= before.time + WRONG_CLOCK_MS && !isFuture(landing.time, this.#now),
        );
    const stillBehind =
      !surelyAhead && remedy === undefined && (moments.at(-1) as Moment).time < before.time;
    const [ahead, behind] = [
      surelyAhead || onset !== undefined,
      stillBehind || remedy !== undefined,
    ];

    // The moments from `first` up to `end` are the suspect ones.
    let first = onset ?? index;
    if (surelyAhead && onset === undefined)
      while ((moments[first - 1]?.time ?? 0) > after.time) first--;
    const end = remedy ?? (stillBehind ? moments.length : index);
    if (ahead !== behind) {
      const time = ahead ? after.time : (moments[end]?.time ?? before.time);
      for (const moment of moments.slice(first, end))
        corrections.set(moment, Math.min(corrections.get(moment) ?? time, time));
    }
    const [sound, soundAgain] = [moments[first - 1], moments[end] ?? (isLast ? after : undefined)];
    const from = ahead ? Math.min(sound?.time ?? 0, after.time) : behind ? before.time : after.time;
    const to = behind
      ? Math.max(soundAgain?.time ?? Infinity, before.time)
      : ahead
        ? after.time
        : before.time;
    return {
      before,
      after,
      leaps: [onset, remedy].flatMap((at) =>
        at === undefined
          ? []
          : [{ before: moments[at - 1] as Moment, after: moments[at] as Moment }],
      ),
      positions: { from: sound?.position ?? 0, to: (moments[end - 1] as Moment).position },
      times: { from, to },
    };
  }

  /** The index of the nearest moment, in one direction, that is at least `length` after the one before it. */
  #leapFrom(
    start: number,
    direction: 1 | -1,
    length: number,
    isNear: (after: Moment, before: Moment) => boolean,
  ): number | undefined {
    for (let index = start; ; index += direction) {
      const [before, after] = [this.#moments[index - 1], this.#moments[index]];
      if (!before || !after || !isNear(after, before)) return undefined;
      if (after.time - before.time >= length) return index;
    }
  }
}
