import { asBuffer, damaged, StillOpenError } from "@stillopen/core/internal";
import * as lz4 from "lz4-napi";
import * as brotli from "./brotli.js";
import * as zstd from "./zstd.js";
import { release } from "./zstd.js";

export { release };

/** Makes an LZ4 block, preceded by the input's length as four little-endian bytes. */
export interface Compressor {
  compress(bytes: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** The encoders that we bring. Only these can run in a worker. "best" leaves the choice to us. */
export type CodecName = "lz4" | "zstd" | "brotli" | "best";

/** A compressor, and the number under which blocks name what it writes. */
export interface Encoder extends Compressor {
  readonly codec: number;
}

export interface Packed {
  readonly codec: number;
  readonly bytes: Uint8Array;
}

const CODEC = { stored: 0, lz4: 1, zstd: 2, brotli: 3 } as const;
/** Their output does not tell the raw length, so we put that before it. */
const UNSIZED = { zstd, brotli };
const LENGTH_BYTES = 4;
/** Larger blocks are stored as they are, which bounds what a bad length can make a reader allocate. */
const COMPRESSED_BYTES = { least: 256, most: 2 ** 28 };
const WORTH_A_THREAD_BYTES = 32 * 1024;
/** The most that LZ4 can expand. */
const LZ4_RATIO = 255;

/** For bulk data: the codec that stores the fewest bytes, of the quick ones that this Node can write. */
export const BEST_CODEC: "zstd" | "lz4" = zstd.CAN_WRITE_ZSTD ? "zstd" : "lz4";

/** Ours compress all but small blocks on Node's thread pool, and leave the calling thread free. */
export function encoderOf(choice: CodecName | Compressor): Encoder {
  if (choice === "best") return encoderOf(BEST_CODEC);
  if (typeof choice === "string") {
    const { codec, compress } = blockingEncoderOf(choice);
    const aside = async (bytes: Uint8Array): Promise<Buffer> =>
      choice === "lz4"
        ? lz4.compress(bytes)
        : withLength(bytes, await UNSIZED[choice].compress(bytes));
    return {
      codec,
      compress: (bytes) => (bytes.length < WORTH_A_THREAD_BYTES ? compress(bytes) : aside(bytes)),
    };
  }
  return {
    codec: CODEC.lz4,
    // It may use its buffer again, and the bytes that are proved must be those that are sealed.
    async compress(bytes) {
      const output = choice.compress(bytes);
      return Buffer.from(output instanceof Uint8Array ? output : await output);
    },
  };
}

/** For a worker, which has nothing else to do meanwhile. */
export function blockingEncoderOf(name: CodecName): Encoder {
  if (name === "best") return blockingEncoderOf(BEST_CODEC);
  return name === "lz4"
    ? { codec: CODEC.lz4, compress: (bytes) => lz4.compressSync(asBuffer(bytes)) }
    : {
        codec: CODEC[name],
        compress: (bytes) => withLength(bytes, UNSIZED[name].compressSync(bytes)),
      };
}

/** Compresses, and proves the result by unpacking it: a wrong byte here would be sealed as right. */
export async function pack(raw: Uint8Array, { codec, compress }: Encoder): Promise<Packed> {
  const stored = { codec: CODEC.stored, bytes: raw };
  if (raw.length < COMPRESSED_BYTES.least || raw.length > COMPRESSED_BYTES.most) return stored;
  const packed = { codec, bytes: await compress(raw) };

  const unpacked = unpack(packed, "A new block", true);
  if (unpacked?.equals(raw)) {
    release(unpacked);
    return packed.bytes.length < raw.length ? packed : stored;
  }
  throw damaged("The compressor's output does not decompress to its input.", {
    hint: "Nothing was stored from it. Check the compressor, and this machine's memory.",
  });
}

/** Has to resolve before a block of this codec is unpacked. */
export function loadCodec(codec: number): Promise<void> | undefined {
  return codec === CODEC.zstd ? zstd.loadDecoder() : undefined;
}

/** Undefined if the bytes are not what the codec writes. With `lends`, the caller will `release` them, which saves a copy. */
export function unpack({ codec, bytes }: Packed, what: string, lends = false): Buffer | undefined {
  if (codec === CODEC.stored) return asBuffer(bytes);
  if (codec > CODEC.brotli)
    throw new StillOpenError(
      "NEWER_FORMAT",
      `${what} uses codec ${codec}, which this release lacks.`,
    );
  try {
    const length = asBuffer(bytes).readUInt32LE(0);
    if (
      length === 0 ||
      length > (codec === CODEC.lz4 ? bytes.length * LZ4_RATIO : COMPRESSED_BYTES.most)
    )
      return undefined;
    const raw =
      codec === CODEC.lz4
        ? lz4.uncompressSync(bytes)
        : codec === CODEC.zstd
          ? zstd.decompress(bytes.subarray(LENGTH_BYTES), length, lends)
          : brotli.decompress(bytes.subarray(LENGTH_BYTES), length);
    return raw.length === length ? asBuffer(raw) : undefined;
  } catch {
    return undefined;
  }
}

function withLength(raw: Uint8Array, frame: Buffer): Buffer {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(raw.length);
  return Buffer.concat([length, frame]);
}
