import {
  type Batch,
  endOf,
  type KeyRange,
  nameOfChange,
  sizeOfChange,
  writeOf,
} from "@stillopen/core";
import { Versions } from "./versions.js";

/** What a change and a batch cost in memory and in time to open, beyond their bytes. */
const CHANGE_OVERHEAD_BYTES = 256;
const BATCH_OVERHEAD_BYTES = 256;
/** How much is kept, after it is written back, to check the reads of slow transactions against. */
const HISTORY_BYTES = 64 * 2 ** 20;

interface Epoch {
  /** It holds every change after this position, up to `end`. */
  readonly floor: number;
  readonly versions: Versions;
  bytes: number;
  end: number;
}

/** The commits that storage may not have yet: this updater's, and those it has read of the others. */
export class ChangeBuffer {
  #current: Epoch;
  #batches: Batch[] = [];
  /** Earlier contents, oldest first. */
  #past: Epoch[] = [];

  constructor(floor: number) {
    this.#current = { floor, versions: new Versions(), bytes: 0, end: floor };
  }

  get floor(): number {
    return this.#current.floor;
  }

  get bytes(): number {
    return this.#current.bytes;
  }

  get batches(): number {
    return this.#batches.length;
  }

  /** Only ever added to, so a view may keep it. */
  get versions(): Versions {
    return this.#current.versions;
  }

  add(batch: Batch): void {
    const epoch = this.#current;
    this.#batches.push(batch);
    epoch.bytes += BATCH_OVERHEAD_BYTES;
    for (const { position, changes } of batch.commits) {
      epoch.end = position;
      for (const change of changes) {
        epoch.versions.add(nameOfChange(change), writeOf(change), position);
        epoch.bytes += CHANGE_OVERHEAD_BYTES + sizeOfChange(change);
      }
    }
  }

  /** Lets go of what storage has. Changes after `oldestBasis` stay known, within a bound. */
  trim(watermark: number, oldestBasis: number): void {
    const kept = this.#batches.filter((batch) => endOf(batch).position > watermark);
    this.#past = [...this.#past, this.#current].filter(({ end }) => end > oldestBasis);
    while (this.#past.reduce((sum, { bytes }) => sum + bytes, 0) > HISTORY_BYTES)
      this.#past.shift();
    this.#current = { floor: watermark, versions: new Versions(), bytes: 0, end: watermark };
    this.#batches = [];
    for (const batch of kept) this.add(batch);
  }

  /** Whether every change after this position is known. */
  reaches(basis: number): boolean {
    return basis >= (this.#past[0] ?? this.#current).floor;
  }

  recordChanged(name: string, basis: number): boolean {
    if (this.#past.length === 0) return (this.versions.at(name)?.position ?? 0) > basis;
    return this.#some(basis, (versions) => (versions.at(name)?.position ?? 0) > basis);
  }

  rangeChanged(range: KeyRange, basis: number): boolean {
    return this.#some(basis, (versions) => {
      for (const { position } of versions.within(range, Number.POSITIVE_INFINITY)) {
        if (position > basis) return true;
      }
      return false;
    });
  }

  #some(basis: number, changed: (versions: Versions) => boolean): boolean {
    const matters = ({ end, versions }: Epoch): boolean => end > basis && changed(versions);
    return matters(this.#current) || this.#past.some(matters);
  }
}
