import { type CopyRecords, damaged, type StoredRecord } from "@stillopen/core/internal";
import { addressOfPage, PAGES, pageAt } from "../pages.js";
import type { Page, Pages } from "./pages.js";
import { SpillFile } from "./spill-file.js";

/** A look-up needs a few pages, and fetches only their blocks. Work that needs more than this reads ahead. */
const SINGLE_PAGES = 128;
const STRETCH_BYTES = 2 ** 20;
const STRETCHES_KEPT = 8;

/** A backup's pages, fetched as they are needed. No stretch of them is downloaded more than twice, given room. */
export class CopyPages implements Pages {
  readonly count: number;
  readonly #copy: CopyRecords;
  readonly #recent = new Map<number, Map<number, Uint8Array>>();
  readonly #fetched = new Set<number>();
  readonly #file = new SpillFile();
  /** Where each page of a stretch is in the file. */
  readonly #saved = new Map<number, Float64Array>();
  #singles = 0;
  #pageSize = 0;

  constructor(copy: CopyRecords) {
    this.#copy = copy;
    this.count = copy.state.dataSets.find(({ id }) => id === PAGES.id)?.count ?? 0;
  }

  peek(number: number): Page | undefined {
    if (this.#fetched.size === 0) return undefined;
    const stretch = Math.floor(number / this.#stretchPages);
    const value = this.#recent.get(stretch)?.get(number);
    if (value) return { image: Buffer.from(value) };
    const offset = this.#saved.get(stretch)?.[number % this.#stretchPages] ?? -1;
    return offset < 0 ? undefined : { image: this.#file.read(offset, this.#pageSize) };
  }

  async load(number: number): Promise<Page> {
    const page = this.peek(number) ?? (await this.#fetch(number));
    if (page) return page;
    throw damaged(`The backup lacks page ${number} of the database.`);
  }

  close(): void {
    this.#file.clear();
    this.#saved.clear();
  }

  get #stretchPages(): number {
    return Math.ceil(STRETCH_BYTES / this.#pageSize);
  }

  async #fetch(number: number): Promise<Page | undefined> {
    if (this.#singles++ < SINGLE_PAGES || this.#pageSize === 0) {
      const value = await this.#copy.get(addressOfPage(number));
      this.#pageSize ||= value?.length ?? 0;
      // A copy, so that a page does not keep its whole block in memory.
      return value && { image: Buffer.from(value) };
    }
    const pages = this.#stretchPages;
    const stretch = Math.floor(number / pages);
    const { records } = await this.#copy.scan({
      start: addressOfPage(stretch * pages),
      end: addressOfPage(Math.min((stretch + 1) * pages, 2 ** 32 - 1)),
      // Asking for few records would fetch one block at a time.
      maxRecords: Number.MAX_SAFE_INTEGER,
      maxBytes: Number.MAX_SAFE_INTEGER,
    });
    if (records.some(({ value }) => value.length !== this.#pageSize))
      throw damaged("The backup has pages of several sizes.");
    if (this.#fetched.has(stretch) && this.#file.hasRoomFor(pages * this.#pageSize))
      this.#save(stretch, records);
    this.#fetched.add(stretch);
    const [oldest] = this.#recent.keys();
    if (this.#recent.size >= STRETCHES_KEPT) this.#recent.delete(oldest as number);
    this.#recent.set(stretch, new Map(records.map(({ key, value }) => [pageAt(key), value])));
    return this.peek(number);
  }

  #save(stretch: number, records: readonly StoredRecord[]): void {
    const start = this.#file.append(Buffer.concat(records.map(({ value }) => value)));
    const offsets = new Float64Array(this.#stretchPages).fill(-1);
    records.forEach(({ key }, index) => {
      offsets[pageAt(key) % offsets.length] = start + index * this.#pageSize;
    });
    this.#saved.set(stretch, offsets);
  }
}
