import { setImmediate } from "node:timers/promises";
import { decodeJson, encodeJson, newMemory, StillOpenError } from "@stillopen/core/internal";
import type * as v from "valibot";
import type { Objects, RaceResult } from "../objects.js";
import type { Key } from "./cipher.js";
import { blockingEncoderOf, type CodecName, type Compressor, encoderOf } from "./codec.js";
import {
  damagedObject,
  keyIdOf,
  type Named,
  type Seal,
  SealedReader,
  SealedWriter,
} from "./sealed-object.js";

/** The keys of one location. */
export interface Keys {
  /** Seals new objects. */
  readonly current: Key;
  /** Undefined if the location has no such key. */
  find(id: string): Promise<Key | undefined>;
  /** The format version of new objects. The default is 1. */
  readonly format?: number;
  /** Comes before every write. */
  declareFormat?(objects: Objects): Promise<void>;
}

/** Mostly enough for what sealing adds to an object. */
const SEAL_ROOM_BYTES = 4096;

const PLAIN_KEY: Key = { id: "0000000000000000", secret: undefined };

/** For what must be read before any key is known, and for what stays on this machine. */
export const PLAIN: Keys = {
  current: PLAIN_KEY,
  find: async (id) => (id === PLAIN_KEY.id ? PLAIN_KEY : undefined),
};

/** Sealed objects in one location: compressed, authenticated, and encrypted if the key says so. */
export class Vault {
  readonly objects: Objects;
  readonly keys: Keys;
  readonly compressor: CodecName | Compressor;

  constructor(objects: Objects, keys: Keys, compressor: CodecName | Compressor = "lz4") {
    this.objects = objects;
    this.keys = keys;
    this.compressor = compressor;
  }

  withSignal(signal: AbortSignal | undefined): Vault {
    return new Vault(this.objects.withSignal(signal), this.keys, this.compressor);
  }

  named(name: string): Named {
    return { name, shown: this.objects.describe(name) };
  }

  sealOf(name: string): Seal {
    return { name, key: this.keys.current, format: this.keys.format ?? 1 };
  }

  writer(name: string, expectedBytes?: number): SealedWriter {
    return new SealedWriter(this.sealOf(name), encoderOf(this.compressor), expectedBytes);
  }

  /** As `writer`, for bytes that are worth more time to compress, unless the user has chosen a codec. */
  thriftyWriter(name: string, expectedBytes: number): SealedWriter {
    if (this.compressor !== "best") return this.writer(name, expectedBytes);
    return new SealedWriter(this.sealOf(name), encoderOf("brotli"), expectedBytes);
  }

  /**
   * Seals one of many large objects, in blocks of a size. It compresses on this thread and pauses after
   * each block, since buffers that come back from Node's pool pile up far longer before they are freed.
   */
  async sealInSteps(name: string, raw: Uint8Array, blockBytes: number): Promise<Buffer> {
    const { compressor } = this;
    const encoder =
      typeof compressor === "string" ? blockingEncoderOf(compressor) : encoderOf(compressor);
    const writer = new SealedWriter(
      this.sealOf(name),
      encoder,
      newMemory(raw.length + SEAL_ROOM_BYTES),
    );
    let at = 0;
    for (; at + blockBytes < raw.length; at += blockBytes) {
      await writer.add(raw.subarray(at, at + blockBytes));
      await setImmediate();
    }
    return writer.finish(raw.subarray(at));
  }

  /** `header` is at least the object's header. */
  async keyOf(name: string, header: Buffer): Promise<Key> {
    const object = this.named(name);
    const key = await this.keys.find(keyIdOf(object, header));
    if (!key) throw damagedObject(object, "was sealed with a key that this location does not have");
    return key;
  }

  async reader(name: string, header: Buffer): Promise<SealedReader> {
    return SealedReader.open(this.named(name), await this.keyOf(name, header), header);
  }

  /** Stores an object under a name that nobody else can choose, and confirms that it arrived. */
  async upload(name: string, sealed: Uint8Array): Promise<void> {
    const { won } = await this.send(name, sealed);
    if (!won || (await this.objects.sizeOf(name)) !== sealed.length) {
      const shown = this.objects.describe(name);
      throw new StillOpenError("STORAGE_FAILED", `${shown} did not arrive as it was sent.`);
    }
  }

  /** One write of an object that is sealed already. A loser gets the winner's sealed bytes. */
  async send(name: string, sealed: Uint8Array): Promise<RaceResult> {
    await this.keys.declareFormat?.(this.objects);
    return this.objects.race(name, sealed);
  }

  /** The blocks of an object that has to exist. */
  async blocks(name: string): Promise<{ size: number; blocks: IterableIterator<Buffer> }> {
    const bytes = await this.objects.read(name);
    if (!bytes) throw damagedObject(this.named(name), "is missing");
    return { size: bytes.length, blocks: (await this.reader(name, bytes)).blocks(bytes) };
  }

  /** Writes a one-block object. */
  async create(name: string, raw: Uint8Array): Promise<"created" | "exists"> {
    const { won } = await this.send(name, await this.writer(name).finish(raw));
    return won ? "created" : "exists";
  }

  /**
   * As `create`, and a loser gets what the winner wrote. That must open, so a garbled read of our
   * own object is damage, and never passes for a rival's.
   */
  async race(name: string, raw: Uint8Array): Promise<RaceResult> {
    const { won, stored } = await this.send(name, await this.writer(name).finish(raw));
    return { won, stored: stored && (await this.#open(name, stored)) };
  }

  /** Reads what `create` wrote. */
  async read(name: string): Promise<Buffer | undefined> {
    const bytes = await this.objects.read(name);
    return bytes && this.#open(name, bytes);
  }

  createJson(name: string, value: unknown): Promise<"created" | "exists"> {
    return this.create(name, encodeJson(value));
  }

  async uploadJson(name: string, value: unknown): Promise<number> {
    const sealed = await this.writer(name).finish(encodeJson(value));
    await this.upload(name, sealed);
    return sealed.length;
  }

  async readJson<S extends v.GenericSchema>(
    name: string,
    schema: S,
  ): Promise<v.InferOutput<S> | undefined> {
    const raw = await this.read(name);
    return raw && decodeJson(schema, raw, `Object ${this.objects.describe(name)}`);
  }

  /** As `readJson`, for an object that has to exist. */
  async requireJson<S extends v.GenericSchema>(name: string, schema: S): Promise<v.InferOutput<S>> {
    const value = await this.readJson(name, schema);
    if (value === undefined) throw damagedObject(this.named(name), "is missing");
    return value;
  }

  async #open(name: string, bytes: Buffer): Promise<Buffer> {
    return Buffer.concat([...(await this.reader(name, bytes)).blocks(bytes)]);
  }
}
