import { ByteWriter, byteString, type StorageWrite } from "@stillopen/core";
import type { Vault } from "../sealed/vault.js";
import { type Run, type RunPart, writeEntry } from "./run-format.js";

/** LZ4 looks back no further, and one record costs no more than this to fetch. */
const BLOCK_BYTES = 64 * 1024;
export const PART_BYTES = 4 * 2 ** 20;
const PARALLEL_PARTS = 4;

interface Block {
  readonly first: Buffer;
  readonly entries: ByteWriter;
}

export interface RunWriterOptions {
  readonly partBytes?: number;
  /** Told of each part as it is cut off, which is before the entry that follows it is added. */
  readonly onPart?: (upload: Promise<RunPart>) => void;
}

/** Writes entries, given in key order, as a run. A few parts are sealed and uploaded at once. */
export class RunWriter {
  readonly #vault: Vault;
  readonly #nameOf: (index: number) => string;
  readonly #options: RunWriterOptions;
  readonly #uploads: Promise<RunPart>[] = [];
  #blocks: Block[] = [];
  #partBytes = 0;
  #lastKey: Uint8Array | undefined;

  constructor(vault: Vault, nameOf: (index: number) => string, options: RunWriterOptions = {}) {
    this.#options = options;
    this.#vault = vault;
    this.#nameOf = nameOf;
  }

  /** Resolves when there is room for more. */
  async add(entries: readonly StorageWrite[]): Promise<void> {
    for (const { key, value } of entries) {
      let block = this.#blocks.at(-1);
      if (!block || block.entries.length >= BLOCK_BYTES) {
        if (this.#partBytes >= (this.#options.partBytes ?? PART_BYTES)) await this.#startUpload();
        block = { first: Buffer.from(key), entries: new ByteWriter(BLOCK_BYTES + 4096) };
        this.#blocks.push(block);
      }
      writeEntry(block.entries, key, value);
      this.#partBytes += key.length + (value?.length ?? 0);
      this.#lastKey = key;
    }
  }

  async finish(): Promise<Run> {
    if (this.#blocks.length > 0) await this.#startUpload();
    return Promise.all(this.#uploads);
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#uploads);
  }

  async #startUpload(): Promise<void> {
    const name = this.#nameOf(this.#uploads.length);
    const upload = this.#upload(
      name,
      this.#blocks,
      this.#partBytes,
      byteString(this.#lastKey as Uint8Array),
    );
    // Its failure is thrown when it is waited for, below or in `finish`.
    upload.catch(() => {});
    this.#uploads.push(upload);
    this.#options.onPart?.(upload);
    this.#blocks = [];
    this.#partBytes = 0;
    await this.#uploads[this.#uploads.length - PARALLEL_PARTS];
  }

  async #upload(name: string, blocks: Block[], rawBytes: number, last: string): Promise<RunPart> {
    const first = byteString((blocks[0] as Block).first);
    const writer = this.#vault.writer(name);
    const index = new ByteWriter();
    for (let block = blocks.shift(); block; block = blocks.shift()) {
      index.varint(writer.size);
      index.bytes(block.first);
      await writer.add(block.entries.finish());
    }
    const indexOffset = writer.size;
    const sealed = await writer.finish(index.finish());
    await this.#vault.upload(name, sealed);
    return { name, size: sealed.length, rawBytes, indexOffset, first, last };
  }
}
