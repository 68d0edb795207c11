import {
  byteString,
  type Change,
  type Commit,
  type DataSetState,
  dataSetOf,
  ID_BYTES,
  rangeHolds,
  type Tally,
  tallyChange,
} from "@stillopen/core";
import { BYTES_PER_CHANGE, checkTransactionSize } from "../limits.js";
import type { Proposal, Write } from "./proposal.js";
import type { Replica } from "./replica.js";
import type { View } from "./view.js";

const PARALLEL_READS = 32;

type Images = Map<string, Uint8Array | undefined>;

/** Turns the proposals that are waiting into the commits of one batch, at the head of the log. */
export class BatchBuilder {
  readonly commits: Commit[] = [];
  bytes = 0;
  readonly #replica: Replica;
  readonly #view: View;
  /** What the batch's commits so far have written. */
  readonly #staged = new Map<string, Write>();
  readonly #tallies = new Map<number, Tally>();

  constructor(replica: Replica, view: View) {
    this.#replica = replica;
    this.#view = view;
  }

  /** The values at the head of records that a proposal writes without having read them. */
  async fetchBeforeImages({ reads, writes }: Proposal): Promise<Images> {
    const images: Images = new Map();
    const blind = [...writes].filter(([name]) => !reads.get(name));
    let bytes = 0;
    for (let start = 0; start < blind.length; start += PARALLEL_READS) {
      const part = blind.slice(start, start + PARALLEL_READS);
      const values = await Promise.all(part.map(([name, { key }]) => this.#view.get(name, key)));
      for (const [index, [name]] of part.entries()) {
        images.set(name, values[index]);
        bytes += values[index]?.length ?? 0;
      }
      checkTransactionSize(bytes);
    }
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
  add({ reads, writes }: Proposal, images: Images): number {
    const changes: Change[] = [];
    let bytes = 0;
    for (const [name, { key, value }] of writes) {
      const known = this.#staged.get(name) ?? reads.get(name);
      const before = known ? known.value : images.get(name);
      if (before || value) changes.push({ key, before, after: value });
      bytes += BYTES_PER_CHANGE + key.length + (before?.length ?? 0) + (value?.length ?? 0);
    }
    checkTransactionSize(bytes);

    const touched = new Map<number, Tally>();
    for (const { key, before, after } of changes) {
      const id = dataSetOf(key);
      const tally = this.#tallyOf(id);
      touched.set(id, tally);
      tallyChange(tally, key, before, after);
    }
    for (const [name, write] of writes) this.#staged.set(name, write);
    const position = this.#view.head.position + this.commits.length + 1;
    const tallies = [...touched].map(([dataSet, { count, digest }]) => ({
      dataSet,
      count,
      digest,
    }));
    this.commits.push({ position, events: [], changes, tallies });
    this.bytes += bytes;
    return position;
  }

  #tallyOf(id: number): Tally {
    let tally = this.#tallies.get(id);
    if (!tally) {
      const { count, digest } = this.#replica.catalog.get(id) as DataSetState;
      tally = { count, digest };
      this.#tallies.set(id, tally);
    }
    return tally;
  }
}
