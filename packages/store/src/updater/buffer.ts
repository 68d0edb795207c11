import {
  byteString,
  type FramedBatch,
  fromByteString,
  type KeyRange,
  rangeHolds,
} from "@stillopen/core/internal";
import { ChangeIndex } from "./change-index.js";
import { overlap } from "./cleared.js";

/** What a change and a batch cost in memory and in time to open, beyond their bytes. */
const CHANGE_OVERHEAD_BYTES = 160;
const BATCH_OVERHEAD_BYTES = 1024;
/** How much is kept, after it is written back, to check the reads of slow transactions against. */
const HISTORY_BYTES = 64 * 2 ** 20;

interface Epoch {
  /** It holds every change after this position, up to `end`. */
  readonly floor: number;
  readonly changes: ChangeIndex;
  bytes: number;
  end: number;
}

/** The commits that storage may not have yet: this updater's, and those it has read of the others. */
export class ChangeBuffer {
  #current: Epoch;
  /** Earlier contents, oldest first. */
  #past: Epoch[] = [];

  constructor(floor: number) {
    this.#current = { floor, changes: new ChangeIndex(), bytes: 0, end: floor };
  }

  get floor(): number {
    return this.#current.floor;
  }

  get bytes(): number {
    return this.#current.bytes;
  }

  get batches(): number {
    return this.changes.batches.length;
  }

  /** Only ever added to, so a view may keep it. */
  get changes(): ChangeIndex {
    return this.#current.changes;
  }

  add(batch: FramedBatch): void {
    const epoch = this.#current;
    epoch.changes.add(batch);
    epoch.end = batch.end.position;
    epoch.bytes +=
      BATCH_OVERHEAD_BYTES + batch.frame.bytes.length + CHANGE_OVERHEAD_BYTES * batch.changeCount;
  }

  /** Lets go of what storage has. Changes after `oldestBasis` stay known, within a bound. */
  trim(watermark: number, oldestBasis: number): void {
    const kept = this.changes.batches.filter(({ end }) => end.position > watermark);
    this.#past = [...this.#past, this.#current].filter(({ end }) => end > oldestBasis);
    while (this.#past.reduce((sum, { bytes }) => sum + bytes, 0) > HISTORY_BYTES)
      this.#past.shift();
    this.#current = { floor: watermark, changes: new ChangeIndex(), bytes: 0, end: watermark };
    for (const batch of kept) this.add(batch);
  }

  /** Whether every change after this position is known. */
  reaches(basis: number): boolean {
    return basis >= (this.#past[0] ?? this.#current).floor;
  }

  recordChanged(name: string, basis: number): boolean {
    return this.#some(
      basis,
      (changes) =>
        changes.positionOf(changes.find(name, Number.POSITIVE_INFINITY)) > basis ||
        changes.unlisted.some(
          (each) => each.position > basis && rangeHolds(each, fromByteString(name)),
        ),
    );
  }

  rangeChanged(range: KeyRange, basis: number): boolean {
    return this.#some(basis, (changes) => {
      for (const { position } of changes.within(range, Number.POSITIVE_INFINITY)) {
        if (position > basis) return true;
      }
      return hasUnlisted(changes, range, basis);
    });
  }

  /** The records of a range that have changed after a position. Undefined if they cannot be listed. */
  changedSince(range: KeyRange, basis: number): string[] | undefined {
    const names = new Set<string>();
    const isUnknown = this.#some(basis, (changes) => {
      for (const { key, position } of changes.within(range, Number.POSITIVE_INFINITY))
        if (position > basis) names.add(byteString(key));
      return hasUnlisted(changes, range, basis);
    });
    return isUnknown || !this.reaches(basis) ? undefined : [...names];
  }

  #some(basis: number, changed: (changes: ChangeIndex) => boolean): boolean {
    const matters = ({ end, changes }: Epoch): boolean => end > basis && changed(changes);
    return matters(this.#current) || this.#past.some(matters);
  }
}

function hasUnlisted({ unlisted }: ChangeIndex, range: KeyRange, basis: number): boolean {
  return unlisted.some((each) => each.position > basis && overlap(each, range));
}
