import { randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import { ByteWriter, checkFormat, damaged, type StillOpenError } from "@stillopen/core/internal";
import { type Cipher, cipherFor, type Key } from "./cipher.js";
import { type Encoder, loadCodec, type Packed, pack, unpack } from "./codec.js";

// A header, then blocks that each open alone. docs/internals/formats.md has the layout.
/** The latest format. A store still writes format 1, since nothing in it has changed. */
export const FORMAT_VERSION = 2;
const MAGIC = "STOP";
/** From format 2 on, the salt's first byte names the codec, so that a reader can load it first. */
const AT = { version: 4, key: 5, salt: 13, codec: 13, checksum: 29 };
export const HEADER_BYTES = 33;
const BLOCK_HEADER_BYTES = 6;
/** Blocks that are compressed at once. More would crowd out the app's thread, and its syncs from Node's pool. */
const LANES = 2;

/** An object's name in its location, and as messages show it. */
export interface Named {
  readonly name: string;
  readonly shown: string;
}

export function damagedObject({ name, shown }: Named, problem: string): StillOpenError {
  return damaged(`Object ${shown} ${problem}.`, { details: { object: name } });
}

/** What an object is sealed with. It is plain data, so that a worker can be given it. */
export interface Seal {
  readonly name: string;
  readonly key: Key;
  readonly format: number;
}

/** Builds one object. Blocks are compressed side by side, and sealed in the order of the calls. */
export class SealedWriter {
  readonly #out: ByteWriter;
  readonly #cipher: Cipher;
  readonly #encoder: Encoder;
  readonly #lanes: Promise<unknown>[] = [];
  #previous: Promise<unknown> = Promise.resolve();

  /** `room` is as a ByteWriter's. */
  constructor({ name, key, format }: Seal, encoder: Encoder, room?: number | ArrayBuffer) {
    const header = Buffer.alloc(HEADER_BYTES);
    header.write(MAGIC);
    header[AT.version] = format;
    header.write(key.id, AT.key, "hex");
    randomBytes(AT.checksum - AT.salt).copy(header, AT.salt);
    if (format >= 2) header[AT.codec] = encoder.codec;
    const fields = header.subarray(0, AT.checksum);
    header.writeUInt32BE(crc32(fields), AT.checksum);
    this.#out = new ByteWriter(room);
    this.#out.raw(header);
    this.#cipher = cipherFor(key, name, fields);
    this.#encoder = encoder;
  }

  /** Of the blocks that are sealed so far. */
  get size(): number {
    return this.#out.length;
  }

  /** Resolves to the block's offset. From then on `raw` may be used again. */
  add(raw: Uint8Array): Promise<number> {
    return this.#add(raw, false);
  }

  /** Adds the last block, and returns the whole object. */
  async finish(raw: Uint8Array): Promise<Buffer> {
    await this.#add(raw, true);
    return this.#out.finish();
  }

  #add(raw: Uint8Array, last: boolean): Promise<number> {
    const begin = (): Promise<Packed> => pack(raw, this.#encoder);
    const lane = this.#lanes.length < LANES ? undefined : this.#lanes.shift();
    const packing = lane ? lane.then(begin) : begin();
    this.#lanes.push(packing);
    const both = Promise.all([packing, this.#previous]);
    const sealed = both.then(([packed]) => this.#seal(packed, last));
    this.#previous = sealed;
    return sealed;
  }

  #seal({ codec, bytes }: Packed, last: boolean): number {
    const offset = this.size;
    const header = Buffer.from([0, 0, 0, 0, codec, Number(last)]);
    header.writeUInt32BE(bytes.length);
    for (const piece of [header, ...this.#cipher.protect(offset, header, bytes)])
      this.#out.raw(piece);
    return offset;
  }
}

/** Checks an object's header, and returns the id of its key. */
export function keyIdOf(object: Named, bytes: Buffer): string {
  if (
    bytes.length < HEADER_BYTES ||
    bytes.toString("latin1", 0, MAGIC.length) !== MAGIC ||
    crc32(bytes.subarray(0, AT.checksum)) !== bytes.readUInt32BE(AT.checksum)
  ) {
    throw damagedObject(object, "has a damaged header");
  }
  checkFormat(`Object ${object.shown}`, bytes.readUInt8(AT.version), FORMAT_VERSION);
  return bytes.toString("hex", AT.key, AT.salt);
}

/** Opens the blocks of one object. */
export class SealedReader {
  readonly #object: Named;
  readonly #cipher: Cipher;

  private constructor(object: Named, key: Key, header: Buffer) {
    this.#object = object;
    this.#cipher = cipherFor(key, object.name, header.subarray(0, AT.checksum));
  }

  /** `header` has passed `keyIdOf`. */
  static async open(object: Named, key: Key, header: Buffer): Promise<SealedReader> {
    if (header.readUInt8(AT.version) >= 2) await loadCodec(header.readUInt8(AT.codec));
    return new SealedReader(object, key, header);
  }

  /** Every block of the whole object. It ends only after the last one, or throws. `lends` is as for `unpack`. */
  *blocks(bytes: Buffer, lends = false): Generator<Buffer> {
    for (let offset = HEADER_BYTES; ; ) {
      const { raw, size, last } = this.block(bytes.subarray(offset), offset, lends);
      offset += size;
      if (last && offset < bytes.length) throw damagedObject(this.#object, "runs past its end");
      yield raw;
      if (last) return;
    }
  }

  /** The block at the start of `bytes`, which were read from `offset`. */
  block(
    bytes: Buffer,
    offset: number,
    lends = false,
  ): { raw: Buffer; size: number; last: boolean } {
    const header = bytes.subarray(0, BLOCK_HEADER_BYTES);
    const end = BLOCK_HEADER_BYTES + (header.length >= 4 ? header.readUInt32BE() : 0);
    const size = end + this.#cipher.tagBytes;
    if (size > bytes.length) throw damagedObject(this.#object, "is cut short");
    const stored = bytes.subarray(BLOCK_HEADER_BYTES, end);
    const payload = this.#cipher.check(offset, header, stored, bytes.subarray(end, size));
    const what = `Object ${this.#object.shown}`;
    const raw = payload && unpack({ codec: header.readUInt8(4), bytes: payload }, what, lends);
    if (!raw) throw damagedObject(this.#object, "was altered, or swapped with another");
    return { raw, size, last: header[5] === 1 };
  }
}
