import { setImmediate } from "node:timers/promises";
import { ByteWriter, ID_BYTES } from "@stillopen/core/internal";
import type { ChangeIndex } from "./change-index.js";

/** About a millisecond of work. */
const STEP = 4096;
/** The most that an entry of a block takes for the lengths of its key and value. */
const LENGTHS_BYTES = 8;

/**
 * The last change of each record up to a position, in order of address. It makes no object for a record,
 * since those would live long enough to make garbage collection most of a write-back's cost.
 */
export class LastChanges {
  /** Those that have any. */
  readonly dataSets = new Set<number>();
  readonly #index: ChangeIndex;
  // A change goes by its place in these. Its address runs up to where the next one starts.
  readonly #entries: number[] = [];
  readonly #starts: number[] = [0];
  readonly #addresses = new ByteWriter();
  #valueBytes = 0;

  private constructor(index: ChangeIndex) {
    this.#index = index;
  }

  static async of(index: ChangeIndex, position: number): Promise<LastChanges> {
    const changes = new LastChanges(index);
    const outdated = new Uint8Array(index.count + 1);
    for (let entry = index.count; entry > 0; entry--) {
      if (entry % STEP === 0) await setImmediate();
      if (index.isLast(entry, position, outdated)) changes.#add(entry);
    }
    return changes;
  }

  /** Encodes those of the wanted data sets. */
  async block(isWanted: (dataSet: number) => boolean = () => true): Promise<Buffer> {
    const [index, entries, starts] = [this.#index, this.#entries, this.#starts];
    const addresses = this.#addresses.finish();
    const block = new ByteWriter(
      addresses.length + this.#valueBytes + LENGTHS_BYTES * entries.length,
    );
    let done = 0;
    for (const place of await this.#sorted(addresses)) {
      if (++done % STEP === 0) await setImmediate();
      const entry = entries[place] as number;
      if (!isWanted(index.dataSetOf(entry))) continue;
      const start = starts[place] as number;
      const end = starts[place + 1] as number;
      block.varint(end - start);
      block.part(addresses, start, end);
      block.optionalBytes(index.afterImageOf(entry));
    }
    return block.finish();
  }

  #add(entry: number): void {
    this.dataSets.add(this.#index.dataSetOf(entry));
    this.#valueBytes += this.#index.afterBytesOf(entry);
    this.#index.writeAddressOf(entry, this.#addresses);
    this.#entries.push(entry);
    this.#starts.push(this.#addresses.length);
  }

  /** Sorted in pieces, so that no step holds up the event loop. The last sort only merges them. */
  async #sorted(addresses: Buffer): Promise<number[]> {
    const starts = this.#starts;
    const skipped = this.dataSets.size === 1 ? ID_BYTES : 0;
    const compare = (a: number, b: number): number => {
      const aEnd = starts[a + 1] as number;
      const bEnd = starts[b + 1] as number;
      let aAt = (starts[a] as number) + skipped;
      let bAt = (starts[b] as number) + skipped;
      for (; aAt < aEnd && bAt < bEnd; aAt++, bAt++) {
        const order = (addresses[aAt] as number) - (addresses[bAt] as number);
        if (order !== 0) return order;
      }
      return aEnd - aAt - (bEnd - bAt);
    };
    const places = this.#entries.map((_, place) => place);
    const pieces: number[][] = [];
    for (let at = 0; at < places.length; at += STEP) {
      if (at > 0) await setImmediate();
      pieces.push(places.slice(at, at + STEP).sort(compare));
    }
    return ([] as number[]).concat(...pieces).sort(compare);
  }
}
