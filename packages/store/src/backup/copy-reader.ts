import {
  type CopyPage,
  compareKeys,
  type DataSetStorage,
  type KeyRange,
  type ScanRequest,
  type ShortRead,
  SIZES,
  successorOf,
} from "@stillopen/core";
import { againIfRetired } from "../updater/view.js";
import type { DroppedWatch } from "./dropped-watch.js";

const shortReadOf = (range: KeyRange): ScanRequest => ({
  ...range,
  maxRecords: SIZES.shortReadRecords,
  maxBytes: 2 ** 20,
});

/** A backup's short reads of storage. */
export class CopyReader {
  /** No read may show less than this. */
  settled = 0;
  /** Set for a snapshot. */
  dropped: DroppedWatch | undefined;
  readonly #storage: DataSetStorage;
  #ahead: (KeyRange & { readonly page: Promise<CopyPage> | undefined }) | undefined;

  constructor(storage: DataSetStorage) {
    this.#storage = storage;
  }

  async read(range: KeyRange): Promise<ShortRead> {
    const page = await this.#readAside(range);
    // Only a snapshot's note tells why a range is empty.
    if (page && page.records.length > 0 && page.watermark >= this.settled) return page;
    page?.release?.();
    return againIfRetired(() => this.#readSnapshot(range));
  }

  /** Storage reads the next page while this one is being stored. Undefined if it has no `scanForCopy`. */
  async #readAside({ start, end }: KeyRange): Promise<CopyPage | undefined> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    const isAhead =
      ahead && compareKeys(ahead.start, start) === 0 && compareKeys(ahead.end, end) === 0;
    if (!isAhead) ahead?.page?.then((unused) => unused.release?.()).catch(() => {});
    const page = await (isAhead ? ahead.page : this.#scan({ start, end }));
    const last = page?.more && page.records.at(-1);
    if (last) {
      const next = { start: successorOf(last.key), end };
      this.#ahead = { ...next, page: this.#scan(next) };
      this.#ahead.page?.catch(() => {});
    }
    return page;
  }

  #scan(range: KeyRange): Promise<CopyPage> | undefined {
    return this.#storage.scanForCopy?.(shortReadOf(range));
  }

  async #readSnapshot(range: KeyRange): Promise<ShortRead> {
    // Storage that reads aside is local, where a snapshot that is kept makes the file grow.
    let snapshot = await this.#storage.snapshot({ cached: !this.#storage.scanForCopy });
    if (snapshot.watermark < this.settled) {
      snapshot.release();
      snapshot = await this.#storage.snapshot();
    }
    try {
      const page = await snapshot.scan(shortReadOf(range));
      if (page.records.length === 0 && snapshot.watermark >= this.settled)
        this.dropped?.check(snapshot, range);
      return { ...page, watermark: snapshot.watermark };
    } finally {
      snapshot.release();
    }
  }
}
