import { createCipheriv, randomBytes } from "node:crypto";
import { naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { objectNameSchema } from "../objects.js";

/** One character a byte. */
const keySchema = v.pipe(v.string(), v.regex(/^[^\u0100-\uffff]*$/));

/**
 * A sorted run is a list of parts in key order. A part is one sealed object: blocks of entries,
 * then an index block. An entry with no value is a deletion.
 */
const runPartSchema = v.object({
  name: objectNameSchema,
  size: naturalSchema,
  /** Of its keys and values, before compression. */
  rawBytes: naturalSchema,
  indexOffset: naturalSchema,
  first: keySchema,
  last: keySchema,
  /** Its index also has the length and the hash of each block. */
  hashed: v.optional(v.literal(true)),
});
export type RunPart = v.InferOutput<typeof runPartSchema>;

/** A scan moves on by these keys, so parts out of order would keep it going round. */
export const runSchema = v.pipe(
  v.array(runPartSchema),
  v.everyItem(({ first, last, indexOffset, size }, at, parts) => {
    const next = parts[at + 1];
    return indexOffset < size && first <= last && (!next || last < next.first);
  }),
);
export type Run = readonly RunPart[];

export function sizeOfRun(run: Run): number {
  return run.reduce((sum, part) => sum + part.size, 0);
}

const HASH_KEY_BYTES = 16;
export const BLOCK_HASH_BYTES: number = HASH_KEY_BYTES + 16;
/** Each key is used once. */
const NONCE = Buffer.alloc(12);

/**
 * Of a block's entries, before compression: a random key, and their GMAC under it. Equal hashes are taken for
 * equal records, so no CRC would do. Without the key nobody can make two blocks agree, and SHA-256 takes four times as long.
 */
export function hashOfBlock(
  block: Uint8Array,
  key: Uint8Array = randomBytes(HASH_KEY_BYTES),
): Buffer {
  const mac = createCipheriv("aes-128-gcm", key, NONCE).setAAD(block);
  mac.final();
  return Buffer.concat([key, mac.getAuthTag()]);
}

export function hasHash(block: Uint8Array, hash: Uint8Array): boolean {
  return hashOfBlock(block, hash.subarray(0, HASH_KEY_BYTES)).equals(hash);
}
