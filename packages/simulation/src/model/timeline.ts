import type { Records } from "./records.js";

export interface Commit {
  readonly position: number;
  /** By its process's clock. */
  readonly time: number;
  readonly trueTime: number;
  /** The whole store after it. */
  readonly records: Records;
}

/**
 * One history of a store in a story. Its app is never in doubt, so every change to a record is known.
 * Any other position, such as a backup's request, has the records of the one before.
 */
export class Timeline {
  readonly commits: Commit[] = [];
  /** The last position that the repository has ever listed. */
  head = -1;

  /** A new store starts empty at position 0. A restored one starts where it left its parent. */
  constructor(
    readonly id: string,
    readonly start: { readonly position: number; readonly records: Records },
    readonly parent?: Timeline,
  ) {}

  recordsAt(position: number): Records {
    if (position < this.start.position && this.parent) return this.parent.recordsAt(position);
    return (
      this.commits.findLast((each) => each.position <= position)?.records ?? this.start.records
    );
  }

  /** Its parent, unless that has commits which this one lacks. */
  get continues(): Timeline | undefined {
    return this.parent && this.parent.head <= this.start.position ? this.parent : undefined;
  }

  /** Itself and the ancestors that it continues, oldest first. */
  get history(): Timeline[] {
    return [...(this.continues?.history ?? []), this];
  }
}
