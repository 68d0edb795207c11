import { crc32 } from "./hashes.js";

/** Up to here, as for keys and small values, a native call costs more than the loop. */
export const SHORT_BYTES = 160;
/** What a byte adds to a CRC when 0 to 7 more follow it, in rows of 256. That takes eight bytes at a step. */
const CRC_STEPS = new Int32Array(8 * 256);
for (let byte = 0; byte < 256; byte++) CRC_STEPS[byte] = ~crc32(Uint8Array.of(byte), 0xffffffff);
for (let at = 256; at < CRC_STEPS.length; at++) {
  const before = CRC_STEPS[at - 256] as number;
  CRC_STEPS[at] = stepOf(0, before) ^ (before >>> 8);
}

function stepOf(row: number, byte: number): number {
  return CRC_STEPS[row * 256 + (byte & 255)] as number;
}

/** A record's value; just its `termOf`, where a participant keeps no before images; or absent. */
export type Image = Uint8Array | number | undefined;

/** A data set's record count, and the sum of its records' terms modulo 2^32. */
export interface Tally {
  count: number;
  digest: number;
}

export function termOf(address: Uint8Array, image: Uint8Array | number): number {
  return termFrom(checksumAfter(0, address), image);
}

function termFrom(seed: number, image: Uint8Array | number): number {
  return typeof image === "number" ? image : termOfChecksum(checksumAfter(seed, image));
}

/** A CRC is linear, so swapped values could cancel out in a sum. Mixing it prevents that. */
export function termOfChecksum(checksum: number): number {
  let term = Math.imul(checksum ^ (checksum >>> 16), 0x85ebca6b);
  term = Math.imul(term ^ (term >>> 13), 0xc2b2ae35);
  return (term ^ (term >>> 16)) >>> 0;
}

/** The CRC-32 of one field followed by another. */
export function checksumOf(first: Uint8Array, second: Uint8Array): number {
  return checksumAfter(checksumAfter(0, first), second);
}

/** Goes on from the CRC-32 of what came before. */
export function checksumAfter(seed: number, bytes: Uint8Array): number {
  return bytes.length > SHORT_BYTES
    ? crc32(bytes, seed)
    : shortChecksum(seed, bytes, 0, bytes.length);
}

/** As `checksumAfter`, for a stretch of bytes. It is the quicker one up to `SHORT_BYTES`. */
export function shortChecksum(seed: number, bytes: Uint8Array, start: number, end: number): number {
  let crc = ~seed;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    crc =
      stepOf(7, crc ^ (bytes[at] as number)) ^
      stepOf(6, (crc >>> 8) ^ (bytes[at + 1] as number)) ^
      stepOf(5, (crc >>> 16) ^ (bytes[at + 2] as number)) ^
      stepOf(4, (crc >>> 24) ^ (bytes[at + 3] as number)) ^
      stepOf(3, bytes[at + 4] as number) ^
      stepOf(2, bytes[at + 5] as number) ^
      stepOf(1, bytes[at + 6] as number) ^
      stepOf(0, bytes[at + 7] as number);
  }
  for (; at < end; at++) crc = stepOf(0, crc ^ (bytes[at] as number)) ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** Moves a tally across one record's change. */
export function tallyChange(tally: Tally, address: Uint8Array, before: Image, after: Image): void {
  const seed =
    typeof before === "object" || typeof after === "object" ? checksumAfter(0, address) : 0;
  if (before !== undefined) {
    tally.count--;
    tally.digest = (tally.digest - termFrom(seed, before)) >>> 0;
  }
  if (after !== undefined) {
    tally.count++;
    tally.digest = (tally.digest + termFrom(seed, after)) >>> 0;
  }
}
