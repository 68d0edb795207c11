import { endianness } from "node:os";
import { readAt, readInto } from "@stillopen/source-kit/files";

const HEADER = { salt: 16, checksum: 24, bytes: 32 };
const FRAME = { page: 0, pageCount: 4, salt: 8, checksum: 16, bytes: 24 };
/** How much of the WAL is read at once. */
const READ_BYTES = 256 * 1024;
const LEAST_PAGE_BYTES = 512;
const INDEX = {
  ready: 12,
  bigEndian: 13,
  frames: 16,
  pageCount: 20,
  salt: 32,
  checksum: 40,
  bytes: 48,
};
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
  /** The bytes that it was read from. */
  readonly raw?: string;
  /** Set if there is no index, and this is what the WAL itself tells. */
  readonly isFromScan?: true;
}

export type Checksum = readonly [number, number];

/** The end of a frame, or of the WAL's header. The checksum runs over everything before it. */
export interface Cursor {
  readonly salt: string;
  readonly frame: number;
  /** The checksum's two halves, as signed numbers. */
  readonly first: number;
  readonly second: number;
}

export interface WalFrame extends Cursor {
  readonly page: number;
  /** The database's size after a commit. It is 0 in a transaction's other frames. */
  readonly pageCount: number;
  readonly image: Buffer;
}

export function isWrittenBack({ frames, backfilled }: WalIndex): boolean {
  return backfilled === frames;
}

export function textOf({ salt, frame, first, second }: Cursor): string {
  const hex = (half: number): string => (half >>> 0).toString(16).padStart(8, "0");
  return `${salt}:${frame}:${hex(first)}${hex(second)}`;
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

const progress = Buffer.alloc(INDEX_AT.marks);
const [firstRead, secondRead] = [Buffer.alloc(INDEX_AT.end), Buffer.alloc(INDEX_AT.marks)];
const READ = `readUInt32${endianness()}` as const;
/** A read can meet a quick writer in the middle of the header. */
const INDEX_TRIES = 4;

/** The index's header and how far checkpoints have come, whole or not. */
export function readProgress(indexFd: number): string {
  return progress.toString("latin1", 0, readInto(indexFd, 0, progress));
}

/**
 * Undefined while a writer is in the middle of it. SQLite writes the header twice for that. If it is
 * still as in `last`, that is returned.
 */
export function readIndex(fd: number, last?: WalIndex): WalIndex | undefined {
  const bytes = firstRead;
  for (let tries = 0; tries < INDEX_TRIES; tries++) {
    if (readInto(fd, 0, bytes) < bytes.length || !bytes[INDEX.ready]) return undefined;
    const raw = bytes.toString("latin1");
    if (raw === last?.raw) return last;
    const isWhole = raw.startsWith(raw.slice(0, INDEX.bytes), INDEX.bytes) && hasItsChecksum(bytes);
    if (!isWhole || !isOfSameWal(fd, bytes)) continue;
    return {
      header: bytes.toString("hex", 0, INDEX.bytes),
      salt: bytes.toString("hex", INDEX.salt, INDEX.salt + 8),
      frames: bytes[READ](INDEX.frames),
      backfilled: bytes[READ](INDEX_AT.backfilled),
      attempted: bytes[READ](INDEX_AT.attempted),
      pageCount: bytes[READ](INDEX.pageCount),
      bigEndian: bytes[INDEX.bigEndian] === 1,
      raw,
    };
  }
  return undefined;
}

/** SQLite's checksum, going on from that of what came before. */
export function sum([first, second]: Checksum, bytes: Buffer, isBigEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getInt32(at, !isBigEndian) + second) | 0;
    second = (second + words.getInt32(at + 4, !isBigEndian) + first) | 0;
  }
  return [first >>> 0, second >>> 0];
}

function hasItsChecksum(index: Buffer): boolean {
  const [first, second] = sum([0, 0], index.subarray(0, INDEX.checksum), endianness() === "BE");
  return first === index[READ](INDEX.checksum) && second === index[READ](INDEX.checksum + 4);
}

/**
 * Whether no reset or checkpoint has come between the header and the count of frames written back. A commit
 * may have: a quick writer makes one between any two reads of ours.
 */
function isOfSameWal(fd: number, index: Buffer): boolean {
  const isSame = (at: number): boolean => index[READ](at) === secondRead[READ](at);
  return (
    readInto(fd, 0, secondRead) === secondRead.length &&
    [INDEX.salt, INDEX.salt + 4, INDEX_AT.backfilled].every(isSame)
  );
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
    if (bytes.length < at.bytes) return { salt: "", frame, first: 0, second: 0 };
    const salt = bytes.toString("hex", at.salt, at.checksum);
    const [first, second] = [bytes.readInt32BE(at.checksum), bytes.readInt32BE(at.checksum + 4)];
    return { salt, frame, first, second };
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
   * The published frames after a cursor, for as long as their salts and the running checksum hold. Their
   * images lie in `room`, which is filled again from its start once it is full.
   */
  *framesAfter(
    start: Cursor,
    { salt, bigEndian, frames }: Pick<WalIndex, "salt" | "bigEndian" | "frames">,
    room: Buffer = Buffer.allocUnsafe(READ_BYTES),
  ): Generator<WalFrame> {
    if (start.salt !== salt) return;
    const length = FRAME.bytes + this.#pageSize;
    const words = new DataView(room.buffer, room.byteOffset, room.length);
    const [saltStart, saltEnd] = [0, 8].map(
      (at) => Number.parseInt(salt.slice(at, at + 8), 16) | 0,
    );
    for (let cursor = start, at = 0; cursor.frame < frames; ) {
      const count = Math.min(frames - cursor.frame, Math.floor(READ_BYTES / length));
      if (at + count * length > room.length) at = 0;
      const end = at + count * length;
      const read = at + readInto(this.fd, this.#offsetOf(cursor.frame + 1), room.subarray(at, end));
      for (; at < end; at += length) {
        const isWhole =
          at + length <= read &&
          words.getInt32(at + FRAME.salt) === saltStart &&
          words.getInt32(at + FRAME.salt + 4) === saltEnd &&
          goesOnFrom(cursor, words, at, length, bigEndian);
        if (!isWhole) return;
        const frame: WalFrame = {
          salt,
          frame: cursor.frame + 1,
          first: words.getInt32(at + FRAME.checksum),
          second: words.getInt32(at + FRAME.checksum + 4),
          page: words.getUint32(at + FRAME.page),
          pageCount: words.getUint32(at + FRAME.pageCount),
          image: room.subarray(at + FRAME.bytes, at + length),
        };
        yield frame;
        cursor = frame;
      }
    }
  }

  #offsetOf(frame: number): number {
    return HEADER.bytes + (frame - 1) * (FRAME.bytes + this.#pageSize);
  }
}

/** Memory in which so many bytes of pages, of any size, can be read with no image being overwritten. */
export function roomForFrames(pageBytes: number): Buffer {
  const frameBytes = Math.ceil(pageBytes * (1 + FRAME.bytes / LEAST_PAGE_BYTES));
  return Buffer.allocUnsafeSlow(frameBytes + 2 * READ_BYTES);
}

/** Whether the frame at `start` has the checksum that follows from the cursor's. */
function goesOnFrom(
  previous: Cursor,
  words: DataView,
  start: number,
  length: number,
  bigEndian: boolean,
): boolean {
  const little = !bigEndian;
  // The sum covers the header's first eight bytes, and then the page.
  let first = (previous.first + words.getInt32(start, little) + previous.second) | 0;
  let second = (previous.second + words.getInt32(start + 4, little) + first) | 0;
  for (let at = start + FRAME.bytes, end = start + length; at < end; at += 8) {
    first = (first + words.getInt32(at, little) + second) | 0;
    second = (second + words.getInt32(at + 4, little) + first) | 0;
  }
  const stored = start + FRAME.checksum;
  return first === words.getInt32(stored) && second === words.getInt32(stored + 4);
}
