import { Violation } from "../violation.js";

export interface Moment {
  readonly position: number;
  readonly time: number;
}

/** A commit's time follows its clock back only by a step that is larger than this. */
export const HIDDEN_SKEW_MS = 2000;

/** The times of the positions that anyone was told of, and what restores by time made of them. */
export class Times {
  /** False once any clock has been wrong. */
  clocksAgree = true;
  readonly #byPosition = new Map<number, { who: string; time: number }>();
  readonly #stops: { who: string; at: number; position: number; reach: number }[] = [];

  note(who: string, { position, time }: Moment): void {
    const known = this.#byPosition.get(position) ?? { who, time };
    if (known.time !== time) {
      const message = `Position ${position} has time ${time} for ${who}, and ${known.time} for ${known.who}.`;
      throw new Violation("time", message);
    }
    this.#byPosition.set(position, known);
  }

  /** A restore to the time `at` gave this moment. The repository listed all up to `reach`. */
  stopped(who: string, at: number, { position, time }: Moment, reach: number): void {
    if (time > at) throw new Violation("restore", `${who} has a commit from ${time}.`);
    this.#stops.push({ who, at, position, reach });
  }

  /** The times from one position through another. */
  between(first: number, last: number): number[] {
    return [...this.#byPosition].flatMap(([position, { time }]) =>
      first <= position && position <= last ? [time] : [],
    );
  }

  /** The positions in a range that have the time of the next, as those within a batch do. */
  tied(first: number, last: number): number[] {
    return [...this.#byPosition].flatMap(([position, { time }]) =>
      first <= position && position < last && this.#byPosition.get(position + 1)?.time === time
        ? [position]
        : [],
    );
  }

  /** Call it last, when most is known. */
  check(): void {
    for (const [position, { who, time }] of this.#byPosition) {
      const stepBack = (this.#byPosition.get(position - 1)?.time ?? time) - time;
      const wrong = this.clocksAgree
        ? this.between(0, position).some((earlier) => earlier > time)
        : stepBack > 0 && stepBack <= HIDDEN_SKEW_MS;
      if (wrong) throw new Violation("time", `Time goes back at position ${position}, for ${who}.`);
    }
    for (const { who, at, position, reach } of this.#stops) {
      // Past the next commit, an earlier time may be that of a clock which is behind.
      const last = this.clocksAgree ? reach : Math.min(reach, position + 1);
      if (this.between(position + 1, last).some((later) => later <= at))
        throw new Violation("restore", `${who} stopped at ${position}, short of that time.`);
    }
  }
}
