import { createRequire } from "node:module";
import { asBuffer, StillOpenError } from "@stillopen/core";
import type { Compressor } from "./codec.js";

interface Lz4 {
  encodeBound(length: number): number;
  encodeBlock(input: Buffer, output: Buffer, start: number): number;
}

const LENGTH_BYTES = 4;

/** The encoder of the optional `lz4` package. It takes less CPU, but runs on the calling thread. */
export function lz4Compressor(): Compressor {
  const lz4 = load();
  return {
    compress(bytes) {
      const block = Buffer.allocUnsafe(LENGTH_BYTES + lz4.encodeBound(bytes.length));
      block.writeUInt32LE(bytes.length);
      const size = lz4.encodeBlock(asBuffer(bytes), block, LENGTH_BYTES);
      return block.subarray(0, LENGTH_BYTES + size);
    },
  };
}

function load(): Lz4 {
  try {
    return createRequire(import.meta.url)("lz4") as Lz4;
  } catch (cause) {
    throw new StillOpenError("INVALID_ARGUMENT", "The lz4 package is not installed and built.", {
      cause,
      hint: "Install lz4 and allow its install script, which needs a C++ compiler, or use the default compressor.",
    });
  }
}
