import { dataSetOf } from "./address.js";
import type { DataSetState } from "./catalog.js";
import type { StorageWrite } from "./contracts/data-set-storage.js";
import { damaged } from "./errors.js";
import { type Image, type Tally, tallyChange, termOfChecksum } from "./tally.js";

/** The counts and digests of records that were really seen, to hold against those that commits recorded. */
export class Tallies {
  readonly #byDataSet = new Map<number, Tally>();

  /** Starts from these, for data sets whose records are not going to be seen. */
  constructor(trusted: readonly DataSetState[] = []) {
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
    for (const { key, value, checksum } of records)
      this.change(key, undefined, checksum === undefined ? value : termOfChecksum(checksum));
  }

  change(address: Uint8Array, before: Image, after: Image): void {
    const id = dataSetOf(address);
    let tally = this.#byDataSet.get(id);
    if (!tally) {
      tally = { count: 0, digest: 0 };
      this.#byDataSet.set(id, tally);
    }
    tallyChange(tally, address, before, after);
  }

  /** `what` has the records, such as "The copy". */
  check(dataSets: readonly DataSetState[], what: string, hint: string): void {
    for (const { id, name, count, digest } of dataSets) {
      const seen = this.#byDataSet.get(id) ?? { count: 0, digest: 0 };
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
}
