import { damaged } from "@stillopen/core";
import { lockPageOf } from "../pages.js";
import type { Page, Pages } from "../past/pages.js";
import { BtreePage, brokenPage } from "./btree-page.js";
import type { Encoding } from "./values.js";

const MAGIC = "SQLite format 3\0";
/** Fields of the database's header. */
const AT = {
  pageSize: 16,
  reserved: 20,
  freeList: 32,
  schemaVersion: 40,
  largestRoot: 52,
  encoding: 56,
  userVersion: 60,
};
/** By the header's number. A database that has never had a table says 0. */
const ENCODINGS: readonly Encoding[] = ["utf8", "utf8", "utf16le", "utf16be"];
const SMALLEST_USABLE_BYTES = 480;
/** SQLite refuses a longer record. */
const LONGEST_PAYLOAD_BYTES = 2 ** 31 - 1;
const EMPTY_HEADER = Buffer.alloc(100);

/** A database in one state: its header, and its pages read as b-trees and overflow chains. */
export class Snapshot {
  readonly pageSize: number;
  readonly usableBytes: number;
  /** The number of its last page. */
  readonly lastPage: number;
  readonly encoding: Encoding;
  readonly #pages: Pages;
  readonly #header: Buffer;

  private constructor(pages: Pages, first: Buffer | undefined) {
    const header = first ?? EMPTY_HEADER;
    this.#pages = pages;
    this.#header = header;
    this.pageSize = first?.length ?? 4096;
    this.usableBytes = this.pageSize - (header[AT.reserved] as number);
    this.lastPage = pages.count + Number(pages.count >= lockPageOf(this.pageSize));
    this.encoding = ENCODINGS[header.readUInt32BE(AT.encoding)] as Encoding;
  }

  static async of(pages: Pages): Promise<Snapshot> {
    if (pages.count === 0) return new Snapshot(pages, undefined);
    const { image } = pages.peek(1) ?? (await pages.load(1));
    const isSound =
      image.length >= 512 &&
      image.toString("latin1", 0, MAGIC.length) === MAGIC &&
      image.readUInt16BE(AT.pageSize) === (image.length === 2 ** 16 ? 1 : image.length) &&
      image.length - (image[AT.reserved] as number) >= SMALLEST_USABLE_BYTES &&
      image.readUInt32BE(AT.encoding) < ENCODINGS.length;
    if (!isSound) throw brokenPage(1, "has a broken header");
    return new Snapshot(pages, image);
  }

  /** It rises with each change of the schema. */
  get schemaVersion(): number {
    return this.#header.readUInt32BE(AT.schemaVersion);
  }

  get userVersion(): number {
    return this.#header.readInt32BE(AT.userVersion);
  }

  /** Whether a page can be part of a b-tree or of a chain, which the pages that auto-vacuum keeps are not. */
  canHoldRows(number: number): boolean {
    const lockPage = lockPageOf(this.pageSize);
    if (number < 1 || number > this.lastPage || number === lockPage) return false;
    if (number === 1 || this.#header.readUInt32BE(AT.largestRoot) === 0) return true;
    const map = number - ((number - 2) % (Math.floor(this.usableBytes / 5) + 1));
    return number !== (map === lockPage ? map + 1 : map);
  }

  peek(number: number): Page | undefined {
    if (!this.canHoldRows(number)) throw brokenPage(number, "is pointed to, and cannot hold rows");
    return this.#sized(this.#pages.peek(number));
  }

  async page(number: number): Promise<Page> {
    return this.peek(number) ?? this.#sized(await this.#pages.load(number));
  }

  /** Undefined unless it can be had with no wait. */
  peekTree(number: number): BtreePage | undefined {
    const page = this.peek(number);
    return page && this.#parsed(number, page);
  }

  async tree(number: number): Promise<BtreePage> {
    return this.#parsed(number, await this.page(number));
  }

  /** The overflow pages of a cell, each with its part of the payload. */
  async *chain(tree: BtreePage, cell: number): AsyncGenerator<{ number: number; part: Buffer }> {
    let left = tree.payloadBytes(cell) - tree.localPayload(cell).length;
    if (left > Math.min(this.lastPage * this.usableBytes, LONGEST_PAYLOAD_BYTES))
      throw brokenPage(tree.number, "has a row that is larger than the database");
    let number = tree.overflowOf(cell);
    while (left > 0) {
      const { image } = await this.page(number);
      const part = image.subarray(4, Math.min(4 + left, this.usableBytes));
      yield { number, part };
      left -= part.length;
      number = image.readUInt32BE(0);
    }
    // A chain that runs in a circle has no such end.
    if (number !== 0) throw brokenPage(tree.number, "has a row whose overflow pages do not end");
  }

  /** Those of the pages that are on the list of free ones. It reads no further than it has to. */
  async freeAmong(pages: ReadonlySet<number>): Promise<Set<number>> {
    const free = new Set<number>();
    let trunk = this.#header.readUInt32BE(AT.freeList);
    for (let trunks = 0; trunk !== 0 && free.size < pages.size; trunks++) {
      const { image } = await this.page(trunk);
      const end = 8 + 4 * image.readUInt32BE(4);
      if (end > this.usableBytes || trunks > this.lastPage)
        throw brokenPage(trunk, "has a broken list of free pages");
      if (pages.has(trunk)) free.add(trunk);
      for (let at = 8; at < end; at += 4)
        if (pages.has(image.readUInt32BE(at))) free.add(image.readUInt32BE(at));
      trunk = image.readUInt32BE(0);
    }
    return free;
  }

  #sized<P extends Page | undefined>(page: P): P {
    if (!page || page.image.length === this.pageSize) return page;
    throw damaged("The database has pages of several sizes.");
  }

  #parsed(number: number, page: Page): BtreePage {
    page.parsed ??= new BtreePage(number, page.image, this.usableBytes);
    return page.parsed;
  }
}
