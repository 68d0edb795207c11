import { crc32 } from "@node-rs/crc32";

/** Up to here, as for most keys, a native call costs more than the loop. */
const SHORT_BYTES = 48;
const CRC_STEPS = Int32Array.from(
  { length: 256 },
  (_, byte) => ~crc32(Uint8Array.of(byte), 0xffffffff),
);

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
function termOfChecksum(checksum: number): number {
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
  if (bytes.length > SHORT_BYTES) return crc32(bytes, seed);
  let crc = ~seed;
  for (let at = 0; at < bytes.length; at++)
    crc = (CRC_STEPS[(crc ^ (bytes[at] as number)) & 255] as number) ^ (crc >>> 8);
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
