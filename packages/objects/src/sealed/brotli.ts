import { promisify } from "node:util";
import {
  type BrotliOptions,
  brotliCompress,
  brotliCompressSync,
  brotliDecompressSync,
  constants,
} from "node:zlib";

/** On a database's log, a higher quality takes twice as long and stores 3% less. */
const QUALITY = 2;
/** As a power of two: enough for a block of log. */
const WINDOW_BITS = 18;
/** zlib takes no smaller buffer. */
const SLACK_BYTES = 64;

export function compress(bytes: Uint8Array): Promise<Buffer> {
  return promisify(brotliCompress)(bytes, optionsFor(bytes));
}

export function compressSync(bytes: Uint8Array): Buffer {
  return brotliCompressSync(bytes, optionsFor(bytes));
}

export function decompress(stream: Uint8Array, length: number): Buffer {
  return brotliDecompressSync(stream, { chunkSize: length + SLACK_BYTES, maxOutputLength: length });
}

function optionsFor({ length }: Uint8Array): BrotliOptions {
  return {
    chunkSize: length + SLACK_BYTES,
    params: {
      [constants.BROTLI_PARAM_QUALITY]: QUALITY,
      [constants.BROTLI_PARAM_LGWIN]: WINDOW_BITS,
    },
  };
}
