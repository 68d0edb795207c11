import { type BrokenPromise, Violation } from "../violation.js";
import type { Change, Read } from "./records.js";
import { Times } from "./times.js";

/** A call that may commit. Until it is settled, it may have or not. */
export interface Update {
  readonly who: string;
  /** The highest position that anyone had been told of when it began. */
  readonly after: number;
  /** Of its last attempt. */
  reads: readonly Read[];
  change: Change | undefined;
  /** A record that only this attempt writes, and nobody deletes. */
  receipt?: string;
}

/** What somebody was shown. It has to be the store at one position from `first` to `last`. */
export interface Sight {
  readonly who: string;
  readonly promise: BrokenPromise;
  readonly reads: readonly Read[];
  readonly first: number;
  last: number;
}

/** All that the users of a store asked and were told, in the order that it happened. */
export class History {
  /** The highest position that anyone has been told of. */
  highest = 0;
  /** The highest position that a backup or a guard has said the repository has. */
  archived = -1;
  /** The lowest end of a backup that succeeded. The store has promised to keep the log from there. */
  attachedAt = Infinity;
  /** The same, of backups that began after one had succeeded. First ones that overlap need not join up. */
  settledAt = Infinity;
  readonly times = new Times();
  /** The positions of the marks that were acknowledged, by name. */
  readonly marks = new Map<string, number>();
  readonly acknowledged = new Map<number, Update>();
  readonly doubtful = new Set<Update>();
  readonly sights: Sight[] = [];
  /** How many sights were complete when each update began. */
  readonly #sightsBefore = new Map<Update, number>();

  begin(who: string, change?: Change): Update {
    const update = { who, after: this.highest, reads: [], change };
    this.doubtful.add(update);
    this.#sightsBefore.set(update, this.sights.length);
    return update;
  }

  /** The store said that nothing of it was committed. */
  refuse(update: Update): void {
    this.doubtful.delete(update);
  }

  acknowledge(update: Update, position: number): void {
    const rival = this.acknowledged.get(position);
    if (rival || position <= update.after) {
      const why = rival ? `so was ${rival.who}` : `${update.after} was known before it began`;
      throw new Violation("durability", `${update.who} was given position ${position}; ${why}.`);
    }
    this.doubtful.delete(update);
    this.acknowledged.set(position, update);
    this.highest = Math.max(this.highest, position);
    for (const sight of this.sights.slice(0, this.#sightsBefore.get(update)))
      sight.last = Math.min(sight.last, position - 1);
  }

  /** For a result that names no position. `first` is `highest` as it was when the call began. */
  sawSince(who: string, first: number, reads: readonly Read[]): void {
    this.sights.push({ who, promise: "serializability", reads, first, last: Infinity });
  }

  /** `least` is the lowest position that the caller had a right to. */
  sawAt(
    who: string,
    promise: BrokenPromise,
    { position, least }: { position: number; least: number },
    reads: readonly Read[],
  ): void {
    if (position < least)
      throw new Violation(promise, `${who} got position ${position}, after ${least} was promised.`);
    this.sights.push({ who, promise, reads, first: position, last: position });
    this.highest = Math.max(this.highest, position);
  }

  /** The acknowledged drops and loads from one position through another. */
  clearings(first: number, last: number): number[] {
    return [...this.acknowledged].flatMap(([position, { change }]) =>
      change?.clears && first <= position && position <= last ? [position] : [],
    );
  }

  /** Whether there may be a drop or load after one position, through another. */
  mayHaveCleared(after: number, through: number): boolean {
    const doubted = [...this.doubtful].some((each) => each.change?.clears && each.after < through);
    return doubted || this.clearings(after + 1, through).length > 0;
  }

  reachedRepository(position: number): void {
    this.archived = Math.max(this.archived, position);
    this.highest = Math.max(this.highest, position);
  }
}
