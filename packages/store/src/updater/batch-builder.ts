import {
  byteString,
  type Change,
  type Commit,
  type DataSetState,
  dataSetOf,
  ID_BYTES,
  rangeHolds,
  type StorageWrite,
  type Tally,
  tallyChange,
} from "@stillopen/core/internal";
import { BYTES_PER_CHANGE, checkTransactionSize } from "../limits.js";
import type { Proposal } from "./proposal.js";
import type { Replica } from "./replica.js";
import type { View } from "./view.js";

const PARALLEL_READS = 32;

/** A data set's tally as the batch so far leaves it, and the last commit that moved it. */
interface Running extends Tally {
  readonly dataSet: number;
  position: number;
}

type Images = Map<string, Uint8Array | undefined>;

/** Turns the proposals that are waiting into the commits of one batch, at the head of the log. */
export class BatchBuilder {
  readonly commits: Commit[] = [];
  bytes = 0;
  readonly #replica: Replica;
  readonly #view: View;
  /** What the batch's commits so far have written. */
  readonly #staged = new Map<string, StorageWrite>();
  readonly #tallies = new Map<number, Running>();

  constructor(replica: Replica, view: View) {
    this.#replica = replica;
    this.#view = view;
  }

  /** For each proposal that writes records without having read them: their values at the head. */
  fetchBeforeImages(
    proposals: readonly Proposal[],
  ): Promise<Map<Proposal, PromiseSettledResult<Images>>> | undefined {
    const blind = proposals.filter(({ reads, writes }) => {
      for (const name of writes.keys()) if (!reads.get(name)) return true;
      return false;
    });
    if (blind.length === 0) return undefined;
    return Promise.allSettled(blind.map((each) => this.#fetch(each))).then(
      (fetched) => new Map(fetched.map((result, index) => [blind[index] as Proposal, result])),
    );
  }

  async #fetch({ reads, writes, maxBytes }: Proposal): Promise<Images> {
    const images: Images = new Map();
    let bytes = 0;
    const keep = (name: string, value: Uint8Array | undefined): void => {
      if (!value) return;
      images.set(name, value);
      bytes += value.length;
      checkTransactionSize(bytes, maxBytes);
    };
    const reading: Promise<void>[] = [];
    for (const [name, { key }] of writes) {
      if (reads.get(name)) continue;
      const value = this.#view.get(name, key);
      if (!(value instanceof Promise)) keep(name, value);
      else if (reading.push(value.then((found) => keep(name, found))) >= PARALLEL_READS)
        await Promise.all(reading.splice(0));
    }
    await Promise.all(reading);
    return images;
  }

  /** What someone changed after the proposal read it, if anything. See `Ticket.lostOn`. */
  conflictOf({ basis, reads, ranges, dataSets }: Proposal): string | undefined {
    const { buffer, catalog } = this.#replica;
    for (const id of dataSets) if (!catalog.get(id)) return "";
    if (!buffer.reaches(basis) && reads.size + ranges.length > 0) return "";
    for (const name of reads.keys()) {
      if (this.#staged.has(name) || buffer.recordChanged(name, basis)) return name;
    }
    for (const range of ranges) {
      let changed = buffer.rangeChanged(range, basis);
      for (const { key } of this.#staged.values()) changed ||= rangeHolds(range, key);
      if (changed) return byteString(range.start.subarray(0, ID_BYTES));
    }
    return undefined;
  }

  /** Adds a proposal that has no conflict, and returns its position. */
  add({ reads, writes, maxBytes }: Proposal, images: Images | undefined): number {
    const changes: (Change & { after: Uint8Array | undefined })[] = [];
    let bytes = 0;
    for (const [name, { key, value }] of writes) {
      const known = reads.get(name) ?? this.#staged.get(name);
      const before = known ? known.value : images?.get(name);
      if (before || value) changes.push({ key, before, after: value });
      bytes += BYTES_PER_CHANGE + key.length + (before?.length ?? 0) + (value?.length ?? 0);
    }
    checkTransactionSize(bytes, maxBytes);

    const position = this.#view.head.position + this.commits.length + 1;
    const touched: Running[] = [];
    for (const { key, before, after } of changes) {
      const tally = this.#tallyOf(dataSetOf(key));
      if (tally.position !== position) touched.push(tally);
      tally.position = position;
      tallyChange(tally, key, before, after);
    }
    for (const [name, write] of writes) this.#staged.set(name, write);
    const tallies = touched.map(({ dataSet, count, digest }) => ({ dataSet, count, digest }));
    this.commits.push({ position, events: [], changes, tallies });
    this.bytes += bytes;
    return position;
  }

  #tallyOf(id: number): Running {
    let tally = this.#tallies.get(id);
    if (!tally) {
      const { count, digest } = this.#replica.catalog.get(id) as DataSetState;
      tally = { dataSet: id, count, digest, position: 0 };
      this.#tallies.set(id, tally);
    }
    return tally;
  }
}
