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

  /** Itself, after the ancestors of which it lacks no commit. Oldest first. */
  get history(): Timeline[] {
    const history: Timeline[] = [this];
    let shared = this.start.position;
    for (let ancestor = this.parent; ancestor; ancestor = ancestor.parent) {
      if (ancestor.head <= shared) history.unshift(ancestor);
      shared = Math.min(shared, ancestor.start.position);
    }
    return history;
  }
}
