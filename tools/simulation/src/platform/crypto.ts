import { createHash } from "node:crypto";
import { kernel } from "../kernel.js";

// What the product gets for node:crypto. Hashes and ciphers are the real ones.
export * from "node:crypto";

export function randomBytes(length: number): Buffer {
  return kernel.random.bytes(length);
}

export function randomFillSync(target: Uint8Array): Uint8Array {
  target.set(randomBytes(target.length));
  return target;
}

export function randomUUID(): string {
  const hex = randomBytes(16).toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

/** Takes virtual time only. */
export function scrypt(
  passphrase: string,
  salt: Uint8Array,
  outputLength: number,
  _cost: unknown,
  done: (error: null, key: Buffer) => void,
): void {
  const key = createHash("shake256", { outputLength }).update(salt).update(passphrase).digest();
  kernel.after(kernel.random.spread(1, 100), kernel.current, () => done(null, key));
}
