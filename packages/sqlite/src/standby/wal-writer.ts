// Commits pages as a SQLite writer does: frames to the WAL, then their entries in the wal-index, and last
// the index's header. Readers never wait, and each transaction of theirs sees all of a commit or none.
import { randomBytes } from "node:crypto";
import { fdatasyncSync, fstatSync, ftruncateSync } from "node:fs";
import { endianness } from "node:os";
import { readAt, writeAt } from "@stillopen/source-kit/files";
import { type Checksum, sum, type WalIndex } from "../follower/wal.js";

const VERSION = 3_007_000;
const MAGIC = 0x377f0682;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const WRITE_BYTES = 2 ** 20;
/** Offsets in the index's header, whose numbers are in this machine's byte order. */
const AT = {
  version: 0,
  commits: 8,
  bigEndian: 13,
  pageSize: 14,
  frames: 16,
  pageCount: 20,
  frameChecksum: 24,
  salt: 32,
  checksum: 40,
  end: 48,
};
/** The index is made of regions: the page number of each frame, and then a hash table of those. */
const REGION = { bytes: 32_768, frames: 4096, slots: 8192, framesLostToHeader: 34 };
const HASH_FACTOR = 383;
/** SQLite maps whole pages of memory, and some systems have pages of this size. */
const INDEX_GROWS_BY = 65_536;
const ORDER = endianness();

export type Page = readonly [number: number, image: Buffer];

export interface WalFiles {
  readonly walFd: number;
  readonly indexFd: number;
  readonly pageSize: number;
}

/** Every commit raises it, and no checkpoint changes it. */
export function commitsIn({ header }: WalIndex): number {
  return Buffer.from(header, "hex")[`readUInt32${ORDER}`](AT.commits);
}

/** The caller has the write lock, and has read `index` under it. `last` is the commit's last frame. */
export function commitToWal(
  files: WalFiles,
  index: WalIndex,
  pages: Iterable<Page>,
  last: Page,
  pageCount: number,
): void {
  const { walFd, indexFd, pageSize } = files;
  const header = Buffer.from(index.header, "hex");
  const frameBytes = FRAME_HEADER_BYTES + pageSize;
  let offset = WAL_HEADER_BYTES + index.frames * frameBytes;
  // A commit that was cut short may have left frames, which these must not lead on to.
  if (fstatSync(walFd).size > offset) ftruncateSync(walFd, offset);
  if (index.frames === 0) startWal(files, header);
  const isBigEndian = header[AT.bigEndian] === 1;
  const numberAt = (at: number): number => header[`readUInt32${ORDER}`](at);
  let checksum: Checksum = [numberAt(AT.frameChecksum), numberAt(AT.frameChecksum + 4)];

  const numbers: number[] = [];
  let frames: Buffer[] = [];
  const flush = (): void => {
    const bytes = Buffer.concat(frames);
    writeAt(walFd, offset, bytes);
    offset += bytes.length;
    frames = [];
  };
  const append = ([number, image]: Page, sizeAfter: number): void => {
    const frame = Buffer.allocUnsafe(frameBytes);
    frame.writeUInt32BE(number, 0);
    frame.writeUInt32BE(sizeAfter, 4);
    header.copy(frame, 8, AT.salt, AT.checksum);
    image.copy(frame, FRAME_HEADER_BYTES);
    checksum = sum(sum(checksum, frame.subarray(0, 8), isBigEndian), image, isBigEndian);
    frame.writeUInt32BE(checksum[0], 16);
    frame.writeUInt32BE(checksum[1], 20);
    numbers.push(number);
    if (frames.push(frame) * frameBytes >= WRITE_BYTES) flush();
  };
  for (const page of pages) append(page, 0);
  append(last, pageCount);
  flush();
  fdatasyncSync(walFd);

  addToIndex(indexFd, index.frames, numbers);
  putNative(header, AT.version, VERSION);
  putNative(header, AT.commits, (numberAt(AT.commits) + 1) >>> 0);
  header[`writeUInt16${ORDER}`]((pageSize & 0xff00) | (pageSize >> 16), AT.pageSize);
  putNative(header, AT.frames, index.frames + numbers.length, pageCount, ...checksum);
  putNative(header, AT.checksum, ...sum([0, 0], header.subarray(0, AT.checksum), ORDER === "BE"));
  // Readers take the two copies in the other order, and try again while they differ.
  writeAt(indexFd, AT.end, header);
  writeAt(indexFd, 0, header);
}

/** Writes the WAL's own header, and notes its salt and checksum in the index's. */
function startWal({ walFd, pageSize }: WalFiles, indexHeader: Buffer): void {
  const isBigEndian = ORDER === "BE";
  const header = Buffer.alloc(WAL_HEADER_BYTES);
  header.writeUInt32BE(MAGIC + Number(isBigEndian), 0);
  header.writeUInt32BE(VERSION, 4);
  header.writeUInt32BE(pageSize, 8);
  randomBytes(8).copy(header, 16);
  const checksum = sum([0, 0], header.subarray(0, 24), isBigEndian);
  header.writeUInt32BE(checksum[0], 24);
  header.writeUInt32BE(checksum[1], 28);
  writeAt(walFd, 0, header);
  indexHeader[AT.bigEndian] = Number(isBigEndian);
  header.copy(indexHeader, AT.salt, 16, 24);
  putNative(indexHeader, AT.frameChecksum, ...checksum);
}

/**
 * Each hash table is built again from its page numbers. That leaves the entries which readers are using
 * where they were, and drops any of a commit that was cut short.
 */
function addToIndex(fd: number, framesBefore: number, pages: readonly number[]): void {
  for (let added = 0; added < pages.length; ) {
    const place = REGION.framesLostToHeader + framesBefore + added;
    const region = Math.floor(place / REGION.frames);
    const skipped = region === 0 ? REGION.framesLostToHeader : 0;
    const offset = region * REGION.bytes + 4 * skipped;
    const needed = Math.ceil(((region + 1) * REGION.bytes) / INDEX_GROWS_BY) * INDEX_GROWS_BY;
    if (fstatSync(fd).size < needed) ftruncateSync(fd, needed);

    const bytes = new Uint8Array(REGION.bytes - 4 * skipped);
    const numbers = new Uint32Array(bytes.buffer, 0, REGION.frames - skipped);
    const slots = new Uint16Array(bytes.buffer, numbers.byteLength, REGION.slots);
    let count = (place % REGION.frames) - skipped;
    bytes.set(readAt(fd, offset, 4 * count));
    while (count < numbers.length && added < pages.length)
      numbers[count++] = pages[added++] as number;
    for (let entry = 0; entry < count; entry++) {
      let slot = ((numbers[entry] as number) * HASH_FACTOR) % REGION.slots;
      while (slots[slot] !== 0) slot = (slot + 1) % REGION.slots;
      slots[slot] = entry + 1;
    }
    writeAt(fd, offset, bytes);
  }
}

function putNative(bytes: Buffer, at: number, ...numbers: number[]): void {
  for (const [index, number] of numbers.entries())
    bytes[`writeUInt32${ORDER}`](number, at + 4 * index);
}
