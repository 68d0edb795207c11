import {
  type Batch,
  byteString,
  Catalog,
  dataSetOf,
  type State,
  type StorageWrite,
} from "@stillopen/core";
import { countWhile } from "@stillopen/objects";
import type { Contents } from "../repository/manifest.js";
import { Tallies } from "../tallies.js";

/**
 * Rolls a fuzzy copy's counts and digests forward through the log, without touching a record again:
 * each read shows the changes up to its watermark, so only later ones move the tally.
 */
export class CopyCheck {
  readonly reads: Contents["reads"];
  readonly catalog: Catalog;
  readonly #copied: ReadonlySet<number>;
  readonly #tallies = new Tallies();

  constructor(atRecoveryTime: State, reads: Contents["reads"] = []) {
    this.reads = reads;
    this.catalog = new Catalog(atRecoveryTime.dataSets);
    this.#copied = new Set(atRecoveryTime.dataSets.map(({ id }) => id));
  }

  /** Reads come in order of address. */
  noteRead(start: Uint8Array, watermark: number): void {
    if (this.reads.at(-1)?.watermark !== watermark)
      this.reads.push({ start: byteString(start), watermark });
  }

  count(records: readonly StorageWrite[]): void {
    for (const { key, value } of records) this.#tallies.change(key, undefined, value);
  }

  /** Takes the log from the Recovery Time, in order, once the whole copy is counted. */
  roll(batch: Batch): void {
    for (const commit of batch.commits) {
      this.catalog.apply(commit);
      for (const { key, before, after } of commit.changes) {
        if (commit.position > this.#watermarkAt(key)) this.#tallies.change(key, before, after);
      }
    }
  }

  finish(what: string, hint: string): void {
    this.#tallies.check(this.catalog.list(), what, hint);
  }

  #watermarkAt(address: Uint8Array): number {
    if (!this.#copied.has(dataSetOf(address))) return 0;
    const name = byteString(address);
    return this.reads[countWhile(this.reads, ({ start }) => start <= name) - 1]?.watermark ?? 0;
  }
}
