import type { Timeline } from "./timeline.js";

export interface Point {
  readonly timeline: Timeline;
  readonly position: number;
}

export interface Range {
  readonly timeline: Timeline;
  readonly first: number;
  readonly last: number;
}

/** When a backup was really taken. */
export interface Dates {
  readonly began: number;
  readonly ended: number;
  /** Its clock was wrong for some of that time. */
  readonly misdated: boolean;
}

/** Its position is its end. */
export interface Backup extends Point, Dates {
  readonly id: string;
  readonly parent: string | undefined;
  /** Whoever took it was told that it succeeded. */
  readonly reported: boolean;
}

/** What one listing said that a repository can restore. */
export class Holdings {
  constructor(
    readonly ranges: readonly Range[] = [],
    readonly backups: readonly Backup[] = [],
  ) {}

  get timelines(): Timeline[] {
    return [...new Set(this.ranges.map(({ timeline }) => timeline))];
  }

  /** The timelines that no other one here continues. Each is the newest of a history. */
  get tips(): Timeline[] {
    const { timelines } = this;
    const continued = timelines.flatMap(({ history }) => history.slice(0, -1));
    return timelines.filter((each) => !continued.includes(each));
  }

  rangeOf({ timeline, position }: Point): Range | undefined {
    return this.ranges.find(
      (each) => each.timeline === timeline && each.first <= position && position <= each.last,
    );
  }

  /** Every point of these timelines, in their order and then that of position. */
  pointsOf(timelines: readonly Timeline[]): Point[] {
    return timelines.flatMap((timeline) =>
      this.ranges
        .filter((range) => range.timeline === timeline)
        .flatMap(({ first, last }) =>
          Array.from({ length: last - first + 1 }, (_, index) => ({
            timeline,
            position: first + index,
          })),
        ),
    );
  }

  /** In the same order. */
  backupsOf(timelines: readonly Timeline[]): Backup[] {
    return timelines.flatMap((timeline) =>
      this.backups
        .filter((backup) => backup.timeline === timeline)
        .sort((a, b) => a.position - b.position || a.began - b.began),
    );
  }
}

export const describe = ({ timeline, position }: Point): string =>
  `position ${position} of timeline ${timeline.id}`;
