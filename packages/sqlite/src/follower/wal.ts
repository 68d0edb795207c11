import { endianness } from "node:os";
import { readAt, readInto } from "@stillopen/source-kit/files";

const HEADER = { salt: 16, checksum: 24, bytes: 32 };
const FRAME = { page: 0, pageCount: 4, salt: 8, checksum: 16, bytes: 24 };
/** How much of the WAL is read at once. */
const READ_BYTES = 256 * 1024;
const INDEX = { ready: 12, bigEndian: 13, frames: 16, pageCount: 20, salt: 32, bytes: 48 };
/** Offsets in the wal-index, which starts with two copies of its header. */
export const INDEX_AT = {
  frames: INDEX.frames,
  backfilled: 96,
  marks: 100,
  attempted: 128,
  end: 132,
};

/** What SQLite has published in the wal-index. Frames past these may never be committed. */
export interface WalIndex {
  /** Differs after every commit and every reset. */
  readonly header: string;
  readonly salt: string;
  readonly frames: number;
  /** How many of them checkpoints have dealt with. */
  readonly backfilled: number;
  /** How far the last checkpoint set out to go. */
  readonly attempted: number;
  readonly pageCount: number;
  readonly bigEndian: boolean;
  /** Set if there is no index, and this is what the WAL itself tells. */
  readonly isFromScan?: true;
}

/** The end of a frame, or of the WAL's header. The checksum runs over everything before it. */
export interface Cursor {
  readonly salt: string;
  readonly frame: number;
  readonly checksum: string;
}

export interface WalFrame {
  readonly page: number;
  /** The database's size after a commit. It is 0 in a transaction's other frames. */
  readonly pageCount: number;
  readonly image: Buffer;
  readonly cursor: Cursor;
}

export function isWrittenBack({ frames, backfilled }: WalIndex): boolean {
  return backfilled === frames;
}

export function textOf({ salt, frame, checksum }: Cursor): string {
  return `${salt}:${frame}:${checksum}`;
}

/** Both copies of the index's header, whole or not. Empty if neither has been written. */
export function rawHeaderOf(index: Buffer): string {
  const copies = index.subarray(0, INDEX_AT.backfilled);
  return copies.some(Boolean) ? copies.toString("hex") : "";
}

/** Whether no connection has built the index yet. */
export function isBlank(indexFd: number): boolean {
  return rawHeaderOf(readAt(indexFd, 0, INDEX_AT.backfilled)) === "";
}

/** Undefined while a writer is in the middle of it. SQLite writes the header twice for that. */
export function readIndex(fd: number): WalIndex | undefined {
  const read = (): Buffer => readAt(fd, 0, INDEX_AT.end);
  const bytes = read();
  const header = bytes.toString("hex", 0, INDEX.bytes);
  const steady =
    bytes.subarray(0, INDEX_AT.marks).equals(read().subarray(0, INDEX_AT.marks)) &&
    header === bytes.toString("hex", INDEX.bytes, INDEX_AT.backfilled);
  if (!steady || bytes.length < INDEX_AT.end || !bytes[INDEX.ready]) return undefined;
  const numberAt = (offset: number): number => bytes[`readUInt32${endianness()}`](offset);
  return {
    header,
    salt: bytes.toString("hex", INDEX.salt, INDEX.salt + 8),
    frames: numberAt(INDEX.frames),
    backfilled: numberAt(INDEX_AT.backfilled),
    attempted: numberAt(INDEX_AT.attempted),
    pageCount: numberAt(INDEX.pageCount),
    bigEndian: bytes[INDEX.bigEndian] === 1,
  };
}

/** The frames of a WAL file. They are numbered from 1. */
export class Wal {
  readonly fd: number;
  readonly #pageSize: number;

  constructor(fd: number, pageSize: number) {
    this.fd = fd;
    this.#pageSize = pageSize;
  }

  /** As the file has it now. */
  cursorAt(frame: number): Cursor {
    const [offset, at] = frame === 0 ? [0, HEADER] : [this.#offsetOf(frame), FRAME];
    const bytes = readAt(this.fd, offset, at.bytes);
    const salt = bytes.toString("hex", at.salt, at.checksum);
    return { salt, frame, checksum: bytes.toString("hex", at.checksum) };
  }

  /** A stored cursor, if the published WAL still has that very frame. */
  find(text: string, index: WalIndex): Cursor | undefined {
    const [salt, frame] = text.split(":");
    if (salt !== index.salt || Number(frame) > index.frames) return undefined;
    const cursor = this.cursorAt(Number(frame));
    return textOf(cursor) === text ? cursor : undefined;
  }

  /** 0 past the end of the file. */
  pageOf(frame: number): number {
    const bytes = readAt(this.fd, this.#offsetOf(frame), 4);
    return bytes.length === 4 ? bytes.readUInt32BE(FRAME.page) : 0;
  }

  imageOf(frame: number): Buffer {
    return readAt(this.fd, this.#offsetOf(frame) + FRAME.bytes, this.#pageSize);
  }

  /**
   * The published frames after a cursor, for as long as their salts and the running checksum hold.
   * With `passing`, each image is good only until the next.
   */
  *framesAfter(
    start: Cursor,
    index: Pick<WalIndex, "salt" | "bigEndian" | "frames">,
    passing = false,
  ): Generator<WalFrame> {
    const length = FRAME.bytes + this.#pageSize;
    let room = Buffer.alloc(0);
    for (let cursor = start; cursor.frame < index.frames; ) {
      const count = Math.min(index.frames - cursor.frame, Math.ceil(READ_BYTES / length));
      if (!passing || room.length === 0) room = Buffer.allocUnsafe(count * length);
      const read = readInto(this.fd, this.#offsetOf(cursor.frame + 1), room);
      for (let at = 0; at < count * length; at += length) {
        const bytes = room.subarray(at, at + length);
        const frame = at + length <= read && frameAfter(cursor, index, bytes);
        if (!frame) return;
        yield frame;
        cursor = frame.cursor;
      }
    }
  }

  #offsetOf(frame: number): number {
    return HEADER.bytes + (frame - 1) * (FRAME.bytes + this.#pageSize);
  }
}

/** Undefined unless these bytes go on from the cursor. */
function frameAfter(
  previous: Cursor,
  { salt, bigEndian }: Pick<WalIndex, "salt" | "bigEndian">,
  bytes: Buffer,
): WalFrame | undefined {
  const frame = previous.frame + 1;
  const { length } = bytes;
  if (previous.salt !== salt || bytes.toString("hex", FRAME.salt, FRAME.checksum) !== salt)
    return undefined;

  const words = new DataView(bytes.buffer, bytes.byteOffset, length);
  let first = Number.parseInt(previous.checksum.slice(0, 8), 16) | 0;
  let second = Number.parseInt(previous.checksum.slice(8), 16) | 0;
  // The sum covers the header's first eight bytes, and then the page.
  for (let at = 0; at < length; at = at === 0 ? FRAME.bytes : at + 8) {
    first = (first + words.getInt32(at, !bigEndian) + second) | 0;
    second = (second + words.getInt32(at + 4, !bigEndian) + first) | 0;
  }
  if (first !== words.getInt32(FRAME.checksum) || second !== words.getInt32(FRAME.checksum + 4))
    return undefined;
  return {
    page: words.getUint32(FRAME.page),
    pageCount: words.getUint32(FRAME.pageCount),
    image: bytes.subarray(FRAME.bytes),
    cursor: { salt, frame, checksum: bytes.toString("hex", FRAME.checksum, FRAME.bytes) },
  };
}
