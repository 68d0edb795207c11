import { compressSync } from "lz4-napi";
import { kernel } from "../kernel.js";

// What the product gets for lz4-napi: the real codec, without the thread pool.
export { compressSync, uncompressSync } from "lz4-napi";

export async function compress(bytes: Uint8Array): Promise<Buffer> {
  const packed = compressSync(Buffer.from(bytes));
  await kernel.sleep(kernel.random.spread(0.02, 1));
  return packed;
}
