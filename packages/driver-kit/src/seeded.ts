import { createHash } from "node:crypto";

/** Bytes that look random, and are the same for the same seed. */
export function seededBytes(seed: string | number, length: number): Buffer {
  // Node cannot make an empty digest.
  const hash = createHash("shake128", { outputLength: length + 1 });
  return hash.update(String(seed)).digest().subarray(0, length);
}

/** A repeatable stream of numbers from 0 up to, but not including, 1. */
export function seededRandom(seed: string | number): () => number {
  let count = 0;
  return () => seededBytes(`${seed}/${count++}`, 4).readUInt32BE() / 2 ** 32;
}
