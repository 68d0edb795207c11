import zlib from "node:zlib";
import type { ZSTDDecoder } from "zstddec";
import { freeMemory } from "../free-memory.js";

interface NativeOptions {
  readonly chunkSize: number;
  readonly maxOutputLength?: number;
  readonly pledgedSrcSize?: number;
  readonly params?: Record<number, number>;
}

/** What node:zlib has from Node 22.15 on. */
interface NativeZstd {
  zstdCompress(
    bytes: Uint8Array,
    options: NativeOptions,
    done: (error: Error | null, frame: Buffer) => void,
  ): void;
  zstdCompressSync(bytes: Uint8Array, options: NativeOptions): Buffer;
  zstdDecompressSync(frame: Uint8Array, options: NativeOptions): Buffer;
}

/**
 * By number: level 1, a hash table of 2^14 entries, and matches of 7 bytes or more. On blocks of our size
 * that is a fifth quicker than the level's own settings, and stores 3% more.
 */
const PARAMETERS = { 100: 1, 102: 14, 105: 7 };
/** zlib takes no smaller buffer. */
const SLACK_BYTES = 64;

const native = zlib as unknown as NativeZstd;
const lent = new WeakSet<Uint8Array>();
let decoder: ZSTDDecoder | undefined;

export const CAN_WRITE_ZSTD: boolean = "zstdCompress" in zlib;

/** Has to resolve before `decompress` is called. Node 20 has no zstd, and reads it through WebAssembly. */
export async function loadDecoder(): Promise<void> {
  if (CAN_WRITE_ZSTD || decoder) return;
  const loaded = new (await import("zstddec")).ZSTDDecoder();
  await loaded.init();
  decoder = loaded;
}

export function compress(bytes: Uint8Array): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    native.zstdCompress(bytes, optionsFor(bytes), (error, frame) =>
      error ? reject(error) : resolve(copiedOut(frame)),
    ),
  );
}

export function compressSync(bytes: Uint8Array): Buffer {
  return copiedOut(native.zstdCompressSync(bytes, optionsFor(bytes)));
}

/** For a frame that is cut short it may give fewer bytes, and no error. */
export function decompress(frame: Uint8Array, length: number, lends: boolean): Uint8Array {
  if (decoder) return decoder.decode(frame, length);
  const output = native.zstdDecompressSync(frame, {
    chunkSize: length + SLACK_BYTES,
    maxOutputLength: length,
  });
  if (!lends) return copiedOut(output);
  lent.add(output);
  return output;
}

/** Frees what `decompress` has lent. Any other bytes are left alone. */
export function release(bytes: Uint8Array): void {
  if (lent.delete(bytes)) freeMemory(bytes);
}

/** Node's stream keeps its output buffer alive until a full collection, and a copy dies young. */
function copiedOut(output: Buffer): Buffer {
  const copy = Buffer.from(output);
  freeMemory(output);
  return copy;
}

/** With room for the worst case, zstd writes straight to the output, and Node has no pieces to join. */
function optionsFor({ length }: Uint8Array): NativeOptions {
  return {
    chunkSize: length + (length >> 7) + 2 * SLACK_BYTES,
    pledgedSrcSize: length,
    params: PARAMETERS,
  };
}
