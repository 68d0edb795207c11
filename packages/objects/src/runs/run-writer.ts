import {
  ByteWriter,
  entriesIn,
  newMemory,
  SIZES,
  type StorageWrite,
  type Tallies,
  writeEntry,
} from "@stillopen/core/internal";
import { seal, WORKERS } from "../parts/pool.js";
import type { SealedPart } from "../parts/seal-part.js";
import type { Vault } from "../sealed/vault.js";
import type { Run, RunPart } from "./run-format.js";

/** Each worker has a part in hand, and most have one waiting. */
const SEALING_PARTS = 2 * WORKERS;
const UPLOADING_PARTS = Math.max(WORKERS, 3);
const FIRST_ROOM_BYTES = 16 * 1024;

export interface RunWriterOptions {
  readonly partBytes?: number;
  readonly blockBytes?: number | undefined;
  /** Told of each part as it is cut off, which is before the entry that follows it is added. */
  readonly onPart?: ((upload: Promise<RunPart>) => void) | undefined;
  /** Gets the tallies of the records, from the very bytes that are sealed. It is complete after `finish`. */
  readonly tallies?: Tallies | undefined;
  /** Puts a hash of each block in its part's index, so that records can be compared with it unfetched. */
  readonly hashes?: boolean | undefined;
}

/** Writes entries, given in key order, as a run. A few parts are sealed and uploaded at once. */
export class RunWriter {
  readonly #vault: Vault;
  readonly #nameOf: (index: number) => string;
  readonly #options: RunWriterOptions;
  readonly #partBytes: number;
  readonly #uploads: Promise<RunPart>[] = [];
  readonly #sealing: Promise<unknown>[] = [];
  readonly #spareMemory: ArrayBuffer[] = [];
  #entries = new ByteWriter(newMemory(FIRST_ROOM_BYTES));
  /** The last part's size over that of its entries. */
  #ratio = 1;

  constructor(vault: Vault, nameOf: (index: number) => string, options: RunWriterOptions = {}) {
    this.#vault = vault;
    this.#nameOf = nameOf;
    this.#options = options;
    this.#partBytes = options.partBytes ?? SIZES.runPartBytes;
  }

  /** Resolves when there is room for more. It keeps none of the entries' memory. */
  async add(entries: readonly StorageWrite[]): Promise<void> {
    for (const { key, value } of entries) {
      writeEntry(this.#entries, key, value);
      if (this.#entries.length >= this.#partBytes) await this.#cutPart();
    }
  }

  /** As `add`, for entries that are encoded already. */
  async addBlock(block: Uint8Array): Promise<void> {
    if (this.#entries.length + block.length > 2 * this.#partBytes)
      return this.add(entriesIn(block));
    this.#entries.raw(block);
    if (this.#entries.length >= 0.9 * this.#partBytes) await this.#cutPart();
  }

  async finish(): Promise<Run> {
    if (this.#entries.length > 0) this.#startPart();
    return Promise.all(this.#uploads);
  }

  /** After a failure: waits until nothing is still being written. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#uploads);
  }

  async #cutPart(): Promise<void> {
    this.#startPart();
    if (this.#sealing.length >= SEALING_PARTS) await this.#sealing.shift();
    await this.#uploads.at(-(SEALING_PARTS + UPLOADING_PARTS));
    this.#entries = new ByteWriter(this.#spareMemory.pop() ?? newMemory(1.25 * this.#partBytes));
  }

  #startPart(): void {
    const { blockBytes = SIZES.runBlockBytes, tallies, onPart } = this.#options;
    const entries = this.#entries.finish();
    const job = {
      seal: this.#vault.sealOf(this.#nameOf(this.#uploads.length)),
      entries,
      blockBytes,
      counts: tallies !== undefined,
      hashes: this.#options.hashes ?? false,
      expectedBytes: 1024 + 1.05 * this.#ratio * entries.length,
    };
    const sealing = seal(job, this.#vault.compressor);
    const upload = sealing.then((sealed) => this.#upload(sealed));
    // Its failure is thrown when it is waited for.
    upload.catch(() => {});
    this.#sealing.push(sealing);
    this.#uploads.push(upload);
    onPart?.(upload);
  }

  async #upload({ part, sealed, tallies, entries }: SealedPart): Promise<RunPart> {
    this.#ratio = sealed.length / entries.length;
    this.#spareMemory.push(entries.buffer as ArrayBuffer);
    this.#options.tallies?.add(tallies);
    await this.#vault.upload(part.name, sealed);
    this.#vault.objects.discard(sealed);
    return part;
  }
}
