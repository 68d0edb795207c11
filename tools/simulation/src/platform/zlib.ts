// What the product gets for node:zlib. It has no zstd, so that a seed runs the same on every Node.
import { type BrotliOptions, brotliCompressSync } from "node:zlib";

export { brotliCompressSync, brotliDecompressSync, constants, crc32 } from "node:zlib";
export default {};

/** The real one runs on another thread, which takes real time. */
export function brotliCompress(
  bytes: Uint8Array,
  options: BrotliOptions,
  done: (error: null, result: Buffer) => void,
): void {
  done(null, brotliCompressSync(bytes, options));
}
