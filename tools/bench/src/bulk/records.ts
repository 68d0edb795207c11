import { crc32 } from "node:zlib";
import { check } from "../bench.js";

const RECORD_BYTES = 1000;
/** About 60% is left after LZ4, and a third after zstd. */
const WORDS = 1500;

export interface Entry {
  readonly key: number;
  readonly value: string;
}

/** Seeded, word-like records, and a checksum of each as it was last handed out. */
export class Records {
  readonly count: number;
  readonly #checksums: Uint32Array;
  readonly #words: Buffer[];
  readonly #text = Buffer.alloc(RECORD_BYTES + 16);
  #state = 1;

  constructor(count: number) {
    this.count = count;
    this.#checksums = new Uint32Array(count);
    const letter = (): string =>
      "etaoinshrdlcumwfgypbvkjxqz"[Math.floor(this.#random() ** 2 * 26)] as string;
    const word = (): Buffer =>
      Buffer.from(
        `${Array.from({ length: 2 + Math.floor(this.#random() * 8) }, letter).join("")} `,
      );
    this.#words = Array.from({ length: WORDS }, word);
  }

  *all(): Generator<Entry> {
    for (let key = 0; key < this.count; key++) yield this.#make(key);
  }

  /** New values for one record in a hundred, at random. */
  change(): Entry[] {
    const keys = new Set<number>();
    while (keys.size < this.count / 100) keys.add(Math.floor(this.#random() * this.count));
    return [...keys].map((key) => this.#make(key));
  }

  /** `entries` are in key order. */
  async expect(entries: Iterable<Entry> | AsyncIterable<Entry>, whose: string): Promise<void> {
    let next = 0;
    for await (const { key, value } of entries) {
      check(
        key === next && crc32(value) === this.#checksums[next++],
        `${whose} restored record ${key} wrongly`,
      );
    }
    check(next === this.count, `${whose} restored ${next} records of ${this.count}`);
  }

  #make(key: number): Entry {
    const text = this.#text;
    for (let at = 0; at < RECORD_BYTES; ) {
      // Common words are much commoner than rare ones.
      const share = this.#random();
      const word = this.#words[Math.floor(share * share * share * WORDS)] as Buffer;
      for (let index = 0; index < word.length; index++) text[at++] = word[index] as number;
    }
    this.#checksums[key] = crc32(text.subarray(0, RECORD_BYTES));
    return { key, value: text.toString("latin1", 0, RECORD_BYTES) };
  }

  #random(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }
}
