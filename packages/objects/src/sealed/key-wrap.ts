import { randomBytes, scrypt } from "node:crypto";
import { channel } from "node:diagnostics_channel";
import { idSchema, naturalSchema } from "@stillopen/core/internal";
import * as v from "valibot";
import { cipherFor, type Key } from "./cipher.js";
import { canonical } from "./encryption-options.js";

/** A diagnostics channel that says when scrypt has begun, on another thread. It carries no data. */
export const DERIVING_KEY = "stillopen:deriving-key";

const hex = (bytes: number) => v.pipe(v.string(), v.hexadecimal(), v.length(bytes * 2));

/** The bounds keep a bad key object from asking for unbounded work. */
export const keyFileSchema = v.object({
  key: idSchema,
  /** Of the location, when this was written. Absent in format 1. */
  format: v.optional(naturalSchema),
  wrap: v.nullable(
    v.object({
      kdf: v.literal("scrypt"),
      log2N: v.pipe(v.number(), v.integer(), v.minValue(10), v.maxValue(17)),
      p: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(16)),
      salt: hex(16),
      secret: hex(32),
      tag: hex(16),
    }),
  ),
});
export type KeyFile = v.InferOutput<typeof keyFileSchema>;
type Wrap = NonNullable<KeyFile["wrap"]>;

/** 32 MiB, three times over: the work of the usual 128 MiB setting, within our memory budget. */
const COST = { kdf: "scrypt", log2N: 15, p: 3 } as const;

export async function wrapKey(
  { id, secret }: Key,
  passphrase: string | undefined,
): Promise<KeyFile> {
  if (!secret || passphrase === undefined) return { key: id, wrap: null };
  const salt = randomBytes(16).toString("hex");
  const cipher = await wrappingCipher(id, passphrase, { ...COST, salt });
  const [stored, tag] = cipher.protect(0, Buffer.from(id), secret).map(toHex) as [string, string];
  return { key: id, wrap: { ...COST, salt, secret: stored, tag } };
}

/** Undefined if the passphrase is not the one that wrapped it. */
export async function unwrapKey(
  id: string,
  wrap: Wrap,
  passphrase: string,
): Promise<Key | undefined> {
  const cipher = await wrappingCipher(id, passphrase, wrap);
  const secret = cipher.check(0, Buffer.from(id), fromHex(wrap.secret), fromHex(wrap.tag));
  return secret && { id, secret };
}

async function wrappingCipher(
  id: string,
  passphrase: string,
  { log2N, p, salt }: Pick<Wrap, "log2N" | "p" | "salt">,
) {
  const options = { N: 2 ** log2N, r: 8, p, maxmem: 2 ** 28 };
  const secret = await new Promise<Buffer>((resolve, reject) => {
    scrypt(canonical(passphrase), fromHex(salt), 32, options, (error, derived) =>
      error ? reject(error) : resolve(derived),
    );
    channel(DERIVING_KEY).publish(undefined);
  });
  return cipherFor({ id, secret }, "key", fromHex(salt));
}

const toHex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");
const fromHex = (text: string): Buffer => Buffer.from(text, "hex");
