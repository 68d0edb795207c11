import {
  blockOf,
  type Change,
  changesIn,
  dataSetOf,
  endOf,
  entriesIn,
  type KeyRange,
  NO_BYTES,
  type Point,
  StillOpenError,
  type StorageWrite,
  type StoredRecord,
  successorOf,
} from "@stillopen/core/internal";
import { countBelow, ScratchMap } from "@stillopen/objects/internal";
import type { CheckedBlock } from "../sources/checked-capture.js";
import type { OpenSource } from "../sources/open-source.js";

const PAGE = { maxRecords: 8192, maxBytes: 2 ** 20 };

/** A block, and how many records it has. */
export type Records = Pick<CheckedBlock, "bytes" | "entries">;

/** What records were at time zero, for those that changed before a snapshot's copy reached them. */
export class Sidefile {
  readonly #session: OpenSource;
  readonly #dataSets: ReadonlySet<number>;
  readonly #images: ScratchMap;
  #followed: Point;

  constructor(
    session: OpenSource,
    timeZero: Point,
    dataSets: ReadonlySet<number>,
    limitBytes: number,
  ) {
    this.#session = session;
    this.#followed = timeZero;
    this.#dataSets = dataSets;
    this.#images = new ScratchMap("first", limitBytes);
  }

  /** The blocks of a range, as they would have been at time zero. */
  async *mend(range: KeyRange, blocks: AsyncIterable<CheckedBlock>): AsyncGenerator<Records> {
    let { start } = range;
    for await (const block of blocks) {
      await this.#follow(block.watermark, start);
      if (!block.last) continue;
      const end = successorOf(block.last);
      yield* this.#mended({ start, end }, block);
      start = end;
    }
    // Records that lay past the last one may have been deleted since.
    yield* this.#mended({ start, end: range.end }, { bytes: NO_BYTES, entries: 0 });
  }

  /** Changed records, as they were at time zero. */
  async rewind({ bytes, watermark, start }: CheckedBlock): Promise<readonly StorageWrite[]> {
    await this.#follow(watermark, start);
    return (await this.#images.layer()).overrule(entriesIn(bytes));
  }

  close(): Promise<void> {
    return this.#images.close();
  }

  async *#mended(span: KeyRange, block: Records): AsyncGenerator<Records> {
    const layer = await this.#images.layer();
    if (layer.isEmpty) return yield block;
    const all = entriesIn(block.bytes) as StoredRecord[];
    for (let rest: KeyRange | undefined = span; rest; ) {
      const below = { records: all.slice(countBelow(all, rest.start)), more: false };
      const { records, left } = await layer.mend({ ...rest, ...PAGE }, below);
      yield { bytes: blockOf(records), entries: records.length };
      rest = left;
    }
  }

  /** Takes in the before images, up to a watermark, of the records from `cursor` on. */
  async #follow(watermark: number, cursor: Uint8Array): Promise<void> {
    if (watermark <= this.#followed.position) return;
    for await (const batch of this.#session.log(this.#followed, watermark)) {
      for await (const parts of changesIn(batch.commits)) {
        const wanted = parts
          .flatMap(({ changes }) => changes)
          .filter(
            ({ key }) => Buffer.compare(key, cursor) >= 0 && this.#dataSets.has(dataSetOf(key)),
          );
        await this.#images.put(wanted.map(beforeImageOf));
      }
      this.#followed = endOf(batch);
    }
  }
}

function beforeImageOf({ key, before }: Change): StorageWrite {
  if (typeof before !== "number") return { key, value: before };
  throw new StillOpenError(
    "UNSUPPORTED",
    "This source logs no before images, so it has no snapshots.",
    {
      hint: "Take a fuzzy backup.",
    },
  );
}
