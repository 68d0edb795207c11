import {
  type ChangedRead,
  dataSetOf,
  endOf,
  type KeyRange,
  type Point,
  type ShortRead,
  StillOpenError,
  type StorageWrite,
  type StoredRecord,
} from "@stillopen/core";
import { ScratchMap } from "@stillopen/objects";
import type { OpenSource } from "../sources/open-source.js";

const PAGE = { maxRecords: 8192, maxBytes: 2 ** 20 };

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

  /** A read of a range, as it would have been at time zero. `left` is what it does not cover. */
  async mend(
    range: KeyRange,
    read: ShortRead,
  ): Promise<{ records: readonly StoredRecord[]; left: KeyRange | undefined }> {
    if (read.watermark > this.#followed.position) await this.#follow(read.watermark, range.start);
    return (await this.#images.layer()).mend({ ...range, ...PAGE }, read);
  }

  /** Changed records, as they were at time zero. */
  async rewind({ writes, watermark }: ChangedRead): Promise<readonly StorageWrite[]> {
    const [first] = writes;
    if (first && watermark > this.#followed.position) await this.#follow(watermark, first.key);
    return (await this.#images.layer()).overrule(writes);
  }

  close(): Promise<void> {
    return this.#images.close();
  }

  async #follow(watermark: number, cursor: Uint8Array): Promise<void> {
    for await (const batch of this.#session.log(this.#followed, watermark)) {
      const images: StorageWrite[] = [];
      for (const { key, before } of batch.commits.flatMap(({ changes }) => changes)) {
        if (Buffer.compare(key, cursor) < 0 || !this.#dataSets.has(dataSetOf(key))) continue;
        if (typeof before === "number") {
          throw new StillOpenError(
            "UNSUPPORTED",
            "This source logs no before images, so it has no snapshots.",
            {
              hint: "Take a fuzzy backup.",
            },
          );
        }
        images.push({ key, value: before });
      }
      await this.#images.put(images);
      this.#followed = endOf(batch);
    }
  }
}
