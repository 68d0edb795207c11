import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";
import { checksumOf } from "@stillopen/core/internal";

/** A master key. One without a secret gives checksums instead of encryption. */
export interface Key {
  readonly id: string;
  readonly secret: Uint8Array | undefined;
}

/** Protects the blocks of one object, each bound to its offset and its block header. */
export interface Cipher {
  readonly tagBytes: number;
  /** The payload as stored, then its tag. */
  protect(offset: number, blockHeader: Buffer, payload: Uint8Array): Uint8Array[];
  /** Undefined if the tag does not hold. */
  check(offset: number, blockHeader: Buffer, stored: Buffer, tag: Buffer): Buffer | undefined;
}

/** The name goes into the subkey, so an object that is moved or swapped does not open. */
export function cipherFor(key: Key, name: string, headerFields: Buffer): Cipher {
  const context = Buffer.concat([headerFields, Buffer.from(name)]);
  return key.secret
    ? aesGcm(createHmac("sha256", key.secret).update(context).digest())
    : checksums(context);
}

function nonceAt(offset: number): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUIntBE(offset, 6, 6);
  return nonce;
}

function aesGcm(subkey: Buffer): Cipher {
  return {
    tagBytes: 16,
    protect(offset, blockHeader, payload) {
      const cipher = createCipheriv("aes-256-gcm", subkey, nonceAt(offset)).setAAD(blockHeader);
      const stored = cipher.update(payload);
      cipher.final();
      return [stored, cipher.getAuthTag()];
    },
    check(offset, blockHeader, stored, tag) {
      const decipher = createDecipheriv("aes-256-gcm", subkey, nonceAt(offset));
      const payload = decipher.setAAD(blockHeader).setAuthTag(tag).update(stored);
      try {
        decipher.final();
        return payload;
      } catch {
        return undefined;
      }
    },
  };
}

function checksums(context: Buffer): Cipher {
  const tagOf = (offset: number, blockHeader: Buffer, payload: Uint8Array): Buffer => {
    const tag = Buffer.alloc(4);
    tag.writeUInt32BE(checksumOf(Buffer.concat([context, nonceAt(offset), blockHeader]), payload));
    return tag;
  };
  return {
    tagBytes: 4,
    protect: (offset, blockHeader, payload) => [payload, tagOf(offset, blockHeader, payload)],
    check: (offset, blockHeader, stored, tag) =>
      tagOf(offset, blockHeader, stored).equals(tag) ? stored : undefined,
  };
}
