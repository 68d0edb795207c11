import { asBuffer, damaged, StillOpenError } from "@stillopen/core";
import { compress, uncompressSync } from "lz4-napi";

/** Makes an LZ4 block, preceded by the input's length as four little-endian bytes. */
export interface Compressor {
  compress(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

export const defaultCompressor: Compressor = { compress: (bytes) => compress(bytes) };

const STORED = 0;
const LZ4 = 1;
const WORTH_COMPRESSING_BYTES = 256;
/** The most that LZ4 can expand. It bounds what a bad length can make us allocate. */
const MAX_RATIO = 255;

export interface Packed {
  readonly codec: number;
  readonly bytes: Uint8Array;
}

/** Compresses, and proves the result by unpacking it: a wrong byte here would be sealed as right. */
export async function pack(raw: Uint8Array, compressor: Compressor): Promise<Packed> {
  if (raw.length < WORTH_COMPRESSING_BYTES) return { codec: STORED, bytes: raw };
  const pending = compressor.compress(raw);
  const output = pending instanceof Uint8Array ? pending : await pending;
  // Another's may use its buffer again, and the bytes that are proved must be those that are sealed.
  const bytes = compressor === defaultCompressor ? output : Buffer.from(output);
  if (!uncompress(bytes)?.equals(raw)) {
    throw damaged("The compressor's output does not decompress to its input.", {
      hint: "Nothing was stored from it. Check the compressor, and this machine's memory.",
    });
  }
  return bytes.length < raw.length ? { codec: LZ4, bytes } : { codec: STORED, bytes: raw };
}

/** Undefined if the bytes are not what the codec writes. */
export function unpack({ codec, bytes }: Packed, what: string): Buffer | undefined {
  if (codec === STORED) return asBuffer(bytes);
  if (codec === LZ4) return uncompress(bytes);
  throw new StillOpenError(
    "NEWER_FORMAT",
    `${what} uses codec ${codec}, which this release lacks.`,
  );
}

function uncompress(bytes: Uint8Array): Buffer | undefined {
  try {
    const length = asBuffer(bytes).readUInt32LE(0);
    if (length > bytes.length * MAX_RATIO) return undefined;
    const raw = uncompressSync(bytes);
    return raw.length === length ? raw : undefined;
  } catch {
    return undefined;
  }
}
