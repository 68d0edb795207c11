import { damaged } from "./errors.js";

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** Memory that nothing else shares, and that is not cleared. */
export function newMemory(bytes: number): ArrayBuffer {
  return Buffer.allocUnsafeSlow(Math.ceil(bytes)).buffer;
}

/** The same memory, with Buffer's methods. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** One character a byte: such strings are cheap map keys, and compare as the bytes do. */
export function byteString(bytes: Uint8Array): string {
  return asBuffer(bytes).toString("latin1");
}

export function fromByteString(text: string): Buffer {
  return Buffer.from(text, "latin1");
}

/** As `Buffer.compare`, for keys: they are short, and a native call costs more than the loop. */
export function compareKeys(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++)
    if (a[at] !== b[at]) return (a[at] as number) < (b[at] as number) ? -1 : 1;
  return Math.sign(a.length - b.length);
}

/** Writes the varints and length-prefixed fields that our binary formats are made of. */
export class ByteWriter {
  #buffer: Buffer;
  length = 0;

  /** It starts with this much room, or in this memory, and moves to more as it needs to. */
  constructor(room: number | ArrayBuffer = 512) {
    this.#buffer = typeof room === "number" ? Buffer.allocUnsafe(room) : Buffer.from(room);
  }

  varint(value: number): void {
    this.#reserve(8);
    let rest = value;
    while (rest >= 128) {
      this.#buffer[this.length++] = (rest % 128) | 128;
      rest = Math.floor(rest / 128);
    }
    this.#buffer[this.length++] = rest;
  }

  uint32(value: number): void {
    this.#reserve(4);
    this.length = this.#buffer.writeUInt32BE(value, this.length);
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  bytes(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  /** As `raw`, from `start` up to `end`. A short copy is quicker by hand than through a view. */
  part(bytes: Uint8Array, start: number, end: number): void {
    if (end - start > 64) {
      this.raw(bytes.subarray(start, end));
      return;
    }
    this.#reserve(end - start);
    for (let at = start; at < end; at++) this.#buffer[this.length++] = bytes[at] as number;
  }

  /** As `bytes`, from an offset on. */
  tail(bytes: Uint8Array, start: number): void {
    this.varint(bytes.length - start);
    this.part(bytes, start, bytes.length);
  }

  /** Zero stands for absent, so the length is stored plus one. */
  optionalBytes(bytes: Uint8Array | undefined): void {
    this.varint(bytes ? bytes.length + 1 : 0);
    if (bytes) this.raw(bytes);
  }

  text(text: string): void {
    const length = Buffer.byteLength(text);
    this.varint(length);
    this.#reserve(length);
    this.length += this.#buffer.write(text, this.length);
  }

  /** As `bytes`, for a string with one character for each byte. */
  byteString(text: string): void {
    this.varint(text.length);
    this.#reserve(text.length);
    this.length += this.#buffer.write(text, this.length, text.length, "latin1");
  }

  finish(): Buffer {
    return this.#buffer.subarray(0, this.length);
  }

  /** All of its memory. If it began in memory of its own, this can move to another thread. */
  get memory(): ArrayBuffer {
    return this.#buffer.buffer as ArrayBuffer;
  }

  #reserve(bytes: number): void {
    if (this.length + bytes <= this.#buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(
      Math.max(this.#buffer.length * 2, this.length + bytes + 256),
    );
    this.#buffer.copy(larger, 0, 0, this.length);
    this.#buffer = larger;
  }
}

/** Reads what ByteWriter wrote. Running off the end is damage, and `what` names where. */
export class ByteReader {
  readonly #buffer: Buffer;
  readonly #what: string;
  #offset = 0;

  constructor(bytes: Uint8Array, what: string) {
    this.#buffer = asBuffer(bytes);
    this.#what = what;
  }

  get done(): boolean {
    return this.#offset >= this.#buffer.length;
  }

  varint(): number {
    const first = this.#buffer[this.#offset];
    if (first !== undefined && first < 128) {
      this.#offset++;
      return first;
    }
    let value = 0;
    for (let scale = 1; scale <= 2 ** 49; scale *= 128) {
      const byte = this.#buffer[this.#offset++];
      if (byte === undefined) break;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw this.malformed();
  }

  uint32(): number {
    return this.#buffer.readUInt32BE(this.skip(4));
  }

  raw(length: number): Buffer {
    const start = this.skip(length);
    return this.#buffer.subarray(start, start + length);
  }

  bytes(): Buffer {
    return this.raw(this.varint());
  }

  optionalBytes(): Buffer | undefined {
    const stored = this.varint();
    return stored === 0 ? undefined : this.raw(stored - 1);
  }

  text(): string {
    const length = this.varint();
    const start = this.skip(length);
    return this.#buffer.toString("utf8", start, start + length);
  }

  byteString(): string {
    const start = this.skip(this.varint());
    return this.#buffer.toString("latin1", start, this.#offset);
  }

  /** A count, then that many items. */
  list<T>(item: (index: number) => T): T[] {
    const count = this.varint();
    if (count > this.#buffer.length - this.#offset) throw this.malformed();
    const items: T[] = [];
    for (let index = 0; index < count; index++) items.push(item(index));
    return items;
  }

  malformed(): Error {
    return damaged(`${this.#what} is malformed.`);
  }

  /** Passes over some bytes, and returns where they start. */
  skip(length: number): number {
    const start = this.#offset;
    if (start + length > this.#buffer.length) throw this.malformed();
    this.#offset += length;
    return start;
  }
}
