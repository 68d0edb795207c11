// The layout of a b-tree page, as SQLite's file format documents it.
import { damaged, type StillOpenError } from "@stillopen/core";

/** A number where a double holds it, and otherwise a bigint. So two that are equal are also identical. */
export type Rowid = number | bigint;

const TYPES = { indexInterior: 2, tableInterior: 5, indexLeaf: 10, tableLeaf: 13 } as const;
const FILE_HEADER_BYTES = 100;
const POINTER_BYTES = 4;
const SMALLEST_CELL_BYTES = 4;

export function brokenPage(number: number, problem: string): StillOpenError {
  return damaged(`Page ${number} of the database ${problem}.`, {
    hint: "The database itself was corrupt at this point. An earlier one may be sound.",
  });
}

/** What a page claims to be. A free page can claim anything. */
export function treeKindOf(image: Buffer, number: number): "table" | "index" | undefined {
  const type = image[number === 1 ? FILE_HEADER_BYTES : 0];
  if (type === TYPES.tableLeaf || type === TYPES.tableInterior) return "table";
  return type === TYPES.indexLeaf || type === TYPES.indexInterior ? "index" : undefined;
}

/** Reads SQLite's varints, whose high bits come first. */
export class Varints {
  at: number;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer, at: number) {
    this.#bytes = bytes;
    this.at = at;
  }

  /** A signed 64-bit integer. Past the end it reads zeros, so the caller checks `at`. */
  next(): Rowid {
    const bytes = this.#bytes;
    let value = 0;
    for (let count = 0; count < 7; count++) {
      const byte = bytes[this.at++] ?? 0;
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
    const eighth = bytes[this.at++] ?? 0;
    let large = (BigInt(value) << 7n) | BigInt(eighth & 127);
    if (eighth >= 128) large = BigInt.asIntN(64, (large << 8n) | BigInt(bytes[this.at++] ?? 0));
    return narrowed(large);
  }
}

export function narrowed(integer: bigint): Rowid {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** A page of a table or an index, checked so that all its cells lie within it and account for its space. */
export class BtreePage {
  readonly number: number;
  readonly image: Buffer;
  /** Whether it is keyed by rowid. The pages of a WITHOUT ROWID table are those of an index. */
  readonly isTable: boolean;
  readonly isLeaf: boolean;
  readonly count: number;
  /** In an interior page: one for each cell, and then the right-most. */
  readonly children: number[] = [];
  readonly rowids: Rowid[] = [];
  /** For each cell with a payload: where that starts, its whole size, and how much of it is on this page. */
  readonly #payloads: number[] = [];

  constructor(number: number, image: Buffer, usableBytes: number) {
    const header = number === 1 ? FILE_HEADER_BYTES : 0;
    const kind = treeKindOf(image, number);
    if (!kind) throw brokenPage(number, "is not part of a b-tree");
    this.number = number;
    this.image = image;
    this.isTable = kind === "table";
    this.isLeaf = (image[header] as number) >= TYPES.indexLeaf;
    this.count = image.readUInt16BE(header + 3);

    const pointers = header + (this.isLeaf ? 8 : 12);
    const content = image.readUInt16BE(header + 5) || 2 ** 16;
    if (pointers + 2 * this.count > content || content > usableBytes)
      throw brokenPage(number, "has a broken header");
    // Each cell and free block, as its start and its end in one number.
    const spans = this.#freeBlocks(image.readUInt16BE(header + 1), usableBytes);
    const varints = new Varints(image, 0);
    for (let cell = 0; cell < this.count; cell++) {
      const start = image.readUInt16BE(pointers + 2 * cell);
      if (start + SMALLEST_CELL_BYTES > usableBytes) throw brokenPage(number, "has a broken cell");
      spans.push(spanOf(start, this.#readCell(varints, start, usableBytes)));
    }
    if (!this.isLeaf) this.children.push(image.readUInt32BE(header + 8));
    if (gapsBetween(spans, content, usableBytes) !== image[header + 7])
      throw brokenPage(number, "has cells that overlap, or space that belongs to none");
  }

  /** The part of a cell's payload that is on this page. */
  localPayload(cell: number): Buffer {
    const start = this.#payloads[3 * cell] as number;
    return this.image.subarray(start, start + (this.#payloads[3 * cell + 2] as number));
  }

  payloadBytes(cell: number): number {
    return this.#payloads[3 * cell + 1] as number;
  }

  /** The first page with the rest of a cell's payload, or 0 if there is no rest. */
  overflowOf(cell: number): number {
    const local = this.#payloads[3 * cell + 2];
    if (local === this.#payloads[3 * cell + 1]) return 0;
    return this.image.readUInt32BE((this.#payloads[3 * cell] as number) + (local as number));
  }

  /** Every page that it points to. */
  links(): number[] {
    if (this.isTable && !this.isLeaf) return this.children;
    const links = [...this.children];
    for (let cell = 0; cell < this.count; cell++) {
      const overflow = this.overflowOf(cell);
      if (overflow !== 0) links.push(overflow);
    }
    return links;
  }

  /** Whether two cells have the same rowid, the same bytes on their pages, and the same first overflow page. */
  hasSameCell(cell: number, other: BtreePage, otherCell: number): boolean {
    if (this.rowids[cell] !== other.rowids[otherCell]) return false;
    if (this.payloadBytes(cell) !== other.payloadBytes(otherCell)) return false;
    const [here, there] = [this.#payloads[3 * cell], other.#payloads[3 * otherCell]] as [
      number,
      number,
    ];
    const local = this.#payloads[3 * cell + 2] as number;
    if (local !== other.#payloads[3 * otherCell + 2]) return false;
    const [image, otherImage] = [this.image, other.image];
    for (let at = 0; at < local; at++)
      if (image[here + at] !== otherImage[there + at]) return false;
    return this.overflowOf(cell) === other.overflowOf(otherCell);
  }

  /** Returns where the cell ends. */
  #readCell(varints: Varints, start: number, usableBytes: number): number {
    varints.at = start;
    if (!this.isLeaf) {
      this.children.push(this.image.readUInt32BE(start));
      varints.at += POINTER_BYTES;
    }
    const size = this.isTable && !this.isLeaf ? undefined : Number(varints.next());
    if (this.isTable) {
      const [last, rowid] = [this.rowids.at(-1), varints.next()];
      if (last !== undefined && last >= rowid) throw brokenPage(this.number, "is out of order");
      this.rowids.push(rowid);
    }
    if (size === undefined) return varints.at;
    const local = localBytesOf(size, usableBytes, this.isTable);
    const end = varints.at + local + (local < size ? POINTER_BYTES : 0);
    if (size < 0 || end > usableBytes || (local < size && this.image.readUInt32BE(end - 4) === 0))
      throw brokenPage(this.number, "has a broken cell");
    this.#payloads.push(varints.at, size, local);
    return Math.max(end, start + SMALLEST_CELL_BYTES);
  }

  #freeBlocks(first: number, usableBytes: number): number[] {
    const spans: number[] = [];
    for (let start = first, least = 0; start !== 0; start = this.image.readUInt16BE(start)) {
      if (start < least || start + 4 > usableBytes)
        throw brokenPage(this.number, "has a broken list of free space");
      least = start + Math.max(this.image.readUInt16BE(start + 2), 4);
      spans.push(spanOf(start, least));
    }
    return spans;
  }
}

function localBytesOf(size: number, usableBytes: number, isTable: boolean): number {
  const most = isTable ? usableBytes - 35 : Math.floor(((usableBytes - 12) * 64) / 255) - 23;
  if (size <= most) return size;
  const least = Math.floor(((usableBytes - 12) * 32) / 255) - 23;
  const fillingPages = least + ((size - least) % (usableBytes - POINTER_BYTES));
  return fillingPages <= most ? fillingPages : least;
}

function spanOf(start: number, end: number): number {
  return start * 2 ** 16 + Math.min(end - start, 2 ** 16 - 1);
}

/** How many bytes from `start` to `end` are in no span. Undefined if spans overlap or lie outside. */
function gapsBetween(spans: readonly number[], start: number, end: number): number | undefined {
  let [reached, gaps] = [start, 0];
  for (const span of new Uint32Array(spans).sort()) {
    if (span >>> 16 < reached) return undefined;
    gaps += (span >>> 16) - reached;
    reached = (span >>> 16) + (span & 0xffff);
  }
  return reached > end ? undefined : gaps + end - reached;
}
