import { ByteWriter, byteString, SIZES, type StorageWrite } from "@stillopen/core";
import type { SealedWriter } from "../sealed/sealed-object.js";
import type { Vault } from "../sealed/vault.js";
import { type Run, type RunPart, writeEntry } from "./run-format.js";

const PARALLEL_PARTS = 4;
/** Enough to keep a core compressing meanwhile. Memory that lives longer costs a full collection. */
const SEALING_BYTES = 1.5 * 2 ** 20;

interface OpenPart {
  readonly name: string;
  readonly writer: SealedWriter;
  readonly blocks: { readonly first: Buffer; readonly offset: Promise<number> }[];
  rawBytes: number;
}

export interface RunWriterOptions {
  readonly partBytes?: number;
  readonly blockBytes?: number | undefined;
  /** Told of each part as it is cut off, which is before the entry that follows it is added. */
  readonly onPart?: (upload: Promise<RunPart>) => void;
}

/** Writes entries, given in key order, as a run. A few parts are sealed and uploaded at once. */
export class RunWriter {
  readonly #vault: Vault;
  readonly #nameOf: (index: number) => string;
  readonly #options: RunWriterOptions;
  readonly #blockBytes: number;
  readonly #uploads: Promise<RunPart>[] = [];
  readonly #spareBlocks: ByteWriter[] = [];
  readonly #sealing: { readonly bytes: number; readonly done: Promise<unknown> }[] = [];
  #part: OpenPart | undefined;
  #block: { readonly first: Buffer; readonly entries: ByteWriter } | undefined;
  #lastKey: Uint8Array | undefined;
  #lastPartBytes = 0;

  constructor(vault: Vault, nameOf: (index: number) => string, options: RunWriterOptions = {}) {
    this.#options = options;
    this.#blockBytes = options.blockBytes ?? SIZES.runBlockBytes;
    this.#vault = vault;
    this.#nameOf = nameOf;
  }

  /** Resolves when there is room for more. It keeps none of the entries' memory. */
  async add(entries: readonly StorageWrite[]): Promise<void> {
    for (const { key, value } of entries) {
      if (this.#block && this.#block.entries.length >= this.#blockBytes) await this.#endBlock();
      this.#part ??= this.#openPart();
      this.#block ??= {
        first: Buffer.from(key),
        entries: this.#spareBlocks.pop() ?? new ByteWriter(this.#blockBytes + 8192),
      };
      writeEntry(this.#block.entries, key, value);
      this.#part.rawBytes += key.length + (value?.length ?? 0);
      this.#lastKey = key;
    }
    this.#lastKey &&= Buffer.from(this.#lastKey);
  }

  async finish(): Promise<Run> {
    await this.#endBlock();
    await this.#endPart();
    return Promise.all(this.#uploads);
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#uploads);
  }

  #openPart(): OpenPart {
    const name = this.#nameOf(this.#uploads.length);
    const writer = this.#vault.writer(name, Math.ceil(this.#lastPartBytes * 1.1));
    return { name, writer, blocks: [], rawBytes: 0 };
  }

  async #endBlock(): Promise<void> {
    const [part, block] = [this.#part, this.#block];
    if (!part || !block) return;
    this.#block = undefined;
    const { first, entries } = block;
    const offset = part.writer.add(entries.finish());
    part.blocks.push({ first, offset });
    const done = offset.then(() => {
      if (entries.length > 2 * this.#blockBytes) return;
      entries.length = 0;
      this.#spareBlocks.push(entries);
    });
    // Its failure is thrown when it is waited for, below or with its part.
    done.catch(() => {});
    this.#sealing.push({ bytes: entries.length, done });
    if (part.rawBytes >= (this.#options.partBytes ?? SIZES.runPartBytes)) await this.#endPart();
    while (this.#sealing.reduce((sum, { bytes }) => sum + bytes, 0) > SEALING_BYTES)
      await this.#sealing.shift()?.done;
  }

  async #endPart(): Promise<void> {
    if (!this.#part) return;
    const upload = this.#upload(this.#part, byteString(this.#lastKey as Uint8Array));
    this.#part = undefined;
    upload.catch(() => {});
    this.#uploads.push(upload);
    this.#options.onPart?.(upload);
    await this.#uploads[this.#uploads.length - PARALLEL_PARTS];
  }

  async #upload({ name, writer, blocks, rawBytes }: OpenPart, last: string): Promise<RunPart> {
    const index = new ByteWriter();
    for (const { first, offset } of blocks) {
      index.varint(await offset);
      index.bytes(first);
    }
    const indexOffset = writer.size;
    const sealed = await writer.finish(index.finish());
    this.#lastPartBytes = sealed.length;
    await this.#vault.upload(name, sealed);
    const first = byteString(blocks[0]?.first as Buffer);
    return { name, size: sealed.length, rawBytes, indexOffset, first, last };
  }
}
