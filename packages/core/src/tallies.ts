import { dataSetOf } from "./address.js";
import type { BlockCursor } from "./block.js";
import type { DataSetState } from "./catalog.js";
import type { DataSetTally } from "./commit.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import { damaged } from "./errors.js";
import { type Image, type Tally, tallyChange, termOfChecksum } from "./tally.js";

/** A block of records, with no deletion, and what they add to their data sets' tallies. */
export interface CountedBlock {
  readonly bytes: Uint8Array;
  readonly tallies: readonly DataSetTally[];
}

/** The counts and digests of records that were really seen, to hold against those that commits recorded. */
export class Tallies {
  readonly #byDataSet = new Map<number, Tally>();

  /** Starts from these, for data sets whose records are not going to be seen. */
  constructor(trusted: readonly Pick<DataSetState, "id" | "count" | "digest">[] = []) {
    for (const dataSet of trusted) this.trust(dataSet);
  }

  trust({ id, count, digest }: Pick<DataSetState, "id" | "count" | "digest">): void {
    this.#byDataSet.set(id, { count, digest });
  }

  ids(): number[] {
    return [...this.#byDataSet.keys()];
  }

  /** Takes in records that are new. */
  count(records: readonly StorageWrite[]): void {
    for (const { key, value } of records) this.change(key, undefined, value);
  }

  /** Takes in records that were counted elsewhere. Tallies add up in any order. */
  add(tallies: readonly DataSetTally[]): void {
    for (const { dataSet, count, digest } of tallies) {
      const sum = this.of(dataSet);
      this.trust({ id: dataSet, count: sum.count + count, digest: (sum.digest + digest) >>> 0 });
    }
  }

  list(): DataSetTally[] {
    return [...this.#byDataSet].map(([dataSet, tally]) => ({ dataSet, ...tally }));
  }

  of(id: number): Readonly<Tally> {
    return this.#byDataSet.get(id) ?? { count: 0, digest: 0 };
  }

  change(address: Uint8Array, before: Image, after: Image): void {
    tallyChange(this.#tallyOf(dataSetOf(address)), address, before, after);
  }

  /** Takes in the new record that a cursor is on. */
  countAt(cursor: BlockCursor): void {
    if (cursor.isDeletion) return;
    const tally = this.#tallyOf(cursor.dataSet);
    tally.count++;
    tally.digest = (tally.digest + termOfChecksum(cursor.checksum)) >>> 0;
  }

  /** `what` has the records, such as "The copy". */
  check(dataSets: readonly DataSetState[], what: string, hint: string): void {
    for (const { id, name, count, digest } of dataSets) {
      const seen = this.of(id);
      if (seen.count === count && seen.digest === digest) continue;
      const how =
        seen.count === count ? "its digest differs" : `it has ${seen.count} records, not ${count}`;
      throw damaged(
        `${what} of data set ${JSON.stringify(name)} is not what was committed: ${how}.`,
        {
          hint,
          details: { dataSet: name },
        },
      );
    }
  }

  #tallyOf(id: number): Tally {
    let tally = this.#byDataSet.get(id);
    if (!tally) {
      tally = { count: 0, digest: 0 };
      this.#byDataSet.set(id, tally);
    }
    return tally;
  }
}
