import {
  applyRuns,
  ByteReader,
  ByteWriter,
  byteString,
  type Commit,
  changesIn,
  damaged,
  fromByteString,
  isPatch,
  type Patch,
} from "@stillopen/core/internal";
import { PAGES, pageAt, termOfPage } from "../pages.js";
import type { Page, Pages } from "./pages.js";
import { SpillFile } from "./spill-file.js";

const MEMORY_BYTES = 24 * 2 ** 20;
const OVERHEAD_BYTES = { page: 400, patch: 32 };

/** The patches of a page that has not been read from below yet. Reading it only for them would be a download. */
interface Waiting {
  /** The offset and the length of each list of runs that is in the file. */
  readonly saved: number[];
  /** The later ones, as strings, which cost less than buffers and keep no block of the log in memory. */
  runs: string[];
  length: number;
  term: number;
}

/** Pages as commits have left them, over an earlier state. What does not fit in memory goes to a temporary file. */
export class PageLayer implements Pages {
  count: number;
  readonly #below: Pages;
  readonly #keepsBelow: boolean;
  readonly #memory = new Map<number, Page>();
  /** The pages that are only in memory. */
  readonly #unsaved = new Set<number>();
  readonly #offsets = new Map<number, number>();
  readonly #waiting = new Map<number, Waiting>();
  readonly #file = new SpillFile();
  #memoryBytes = 0;
  #pageSize = 0;

  /** With `keepsBelow` it also keeps the pages that it has only read. */
  constructor(below: Pages, keepsBelow: boolean) {
    this.#below = below;
    this.#keepsBelow = keepsBelow;
    this.count = below.count;
  }

  /** The pages that its commits have written. */
  written(): Set<number> {
    return new Set([...this.#unsaved, ...this.#offsets.keys(), ...this.#waiting.keys()]);
  }

  peek(number: number): Page | undefined {
    const own = this.#own(number);
    if (own) return own;
    const below = this.#below.peek(number);
    return below && this.#over(number, below);
  }

  async load(number: number): Promise<Page> {
    return this.peek(number) ?? this.#over(number, await this.#below.load(number));
  }

  /** A page that is removed needs no entry: the count leaves it out, and it comes back only whole. */
  async apply(commit: Commit): Promise<void> {
    if (commit.pieces) {
      for await (const parts of changesIn([commit])) for (const part of parts) this.#change(part);
    } else this.#change(commit);
    this.count = commit.tallies.find(({ dataSet }) => dataSet === PAGES.id)?.count ?? this.count;
  }

  /** Hands all its changes to the layer that it lies over, and is then empty. */
  mergeInto(below: PageLayer): void {
    for (const number of this.written()) {
      const waiting = this.#waiting.get(number);
      const own = this.#own(number);
      if (own) below.#put(number, own);
      else if (waiting)
        for (const runs of this.#runsOf(waiting)) below.#wait(number, { ...waiting, runs });
    }
    below.count = this.count;
    this.clear();
  }

  clear(): void {
    for (const each of [this.#memory, this.#unsaved, this.#offsets, this.#waiting]) each.clear();
    this.#file.clear();
    this.#memoryBytes = 0;
  }

  #change({ changes }: Pick<Commit, "changes">): void {
    for (const { key, after } of changes) {
      if (isPatch(after)) this.#wait(pageAt(key), after);
      else if (after) this.#put(pageAt(key), { image: Buffer.from(after) });
    }
  }

  #wait(number: number, { runs, length, term }: Patch): void {
    const waiting = this.#waiting.get(number) ?? { saved: [], runs: [], length, term };
    waiting.runs.push(byteString(runs));
    waiting.term = term;
    this.#waiting.set(number, waiting);
    this.#grow(runs.length + OVERHEAD_BYTES.patch);
  }

  #own(number: number): Page | undefined {
    const inMemory = this.#memory.get(number);
    if (!inMemory && !this.#offsets.has(number)) return undefined;
    const page = inMemory ?? this.#fromFile(number);
    if (this.#waiting.has(number)) return this.#over(number, page);
    return inMemory ?? this.#keep(number, page);
  }

  #fromFile(number: number): Page {
    return { image: this.#file.read(this.#offsets.get(number) as number, this.#pageSize) };
  }

  /** Lays the waiting patches over a page. Only the last one's term counts, since a fuzzy copy can be ahead of the others. */
  #over(number: number, earlier: Page): Page {
    const waiting = this.#waiting.get(number);
    if (!waiting) return this.#keepsBelow ? this.#keep(number, earlier) : earlier;
    const page = { image: Buffer.from(earlier.image) };
    if (page.image.length === waiting.length)
      for (const runs of this.#runsOf(waiting)) applyRuns(page.image, runs);
    if (termOfPage(number, page.image) !== waiting.term)
      throw damaged(`The backup and the log do not give page ${number} as it was committed.`);
    this.#put(number, page);
    return page;
  }

  *#runsOf({ saved, runs }: Waiting): Generator<Uint8Array> {
    for (let at = 0; at < saved.length; at += 2) {
      const list = this.#file.read(saved[at] as number, saved[at + 1] as number);
      for (const reader = new ByteReader(list, "A temporary file"); !reader.done; )
        yield reader.bytes();
    }
    for (const each of runs) yield fromByteString(each);
  }

  #put(number: number, page: Page): void {
    this.#pageSize ||= page.image.length;
    if (page.image.length !== this.#pageSize) throw damaged("The log has pages of several sizes.");
    this.#waiting.delete(number);
    this.#unsaved.add(number);
    this.#keep(number, page);
  }

  #keep(number: number, page: Page): Page {
    const isNew = !this.#memory.has(number);
    this.#memory.set(number, page);
    if (isNew) this.#grow(page.image.length + OVERHEAD_BYTES.page);
    return page;
  }

  #grow(bytes: number): void {
    this.#memoryBytes += bytes;
    if (this.#memoryBytes > MEMORY_BYTES) this.#spill();
  }

  #spill(): void {
    for (const number of this.#unsaved) {
      const [{ image }, offset] = [this.#memory.get(number) as Page, this.#offsets.get(number)];
      if (offset === undefined) this.#offsets.set(number, this.#file.append(image));
      else this.#file.overwrite(offset, image);
    }
    const list = new ByteWriter();
    for (const waiting of this.#waiting.values()) {
      if (waiting.runs.length === 0) continue;
      list.length = 0;
      for (const runs of waiting.runs) list.bytes(fromByteString(runs));
      waiting.saved.push(this.#file.append(list.finish()), list.length);
      waiting.runs = [];
    }
    this.#unsaved.clear();
    this.#memory.clear();
    this.#memoryBytes = 0;
  }
}
