import { setImmediate } from "node:timers/promises";
import {
  byteString,
  compareKeys,
  type DataSetState,
  entriesIn,
  rangeOfDataSet,
  SIZES,
} from "@stillopen/core/internal";
import {
  type EntryStream,
  type Run,
  type RunPart,
  RunWriter,
  type RunWriterOptions,
  rawBytesOf,
  type Vault,
  wait,
} from "@stillopen/objects/internal";
import type { Report } from "../long-call.js";
import { nameOf } from "../repository/manifest.js";
import type { CheckedCapture } from "../sources/checked-capture.js";
import type { Comparison } from "./comparison.js";
import type { CopyCheck } from "./copy-check.js";
import type { Records, Sidefile } from "./sidefile.js";

export interface CopierSettings {
  readonly backup: string;
  /** Bytes of records a second. */
  readonly rateLimit: number | undefined;
  readonly signal: AbortSignal | undefined;
  readonly report: Report;
}

export interface CopyOptions {
  /** Makes the copy exact at the Recovery Time. Without it the copy is fuzzy. */
  readonly sidefile?: Sidefile | undefined;
  /** With a parent's records of the same data sets. Only what differs from them is written. */
  readonly over?: Comparison | undefined;
  /** Where an interrupted copy stopped. */
  readonly from?: Uint8Array | undefined;
  readonly onPart?: ((upload: Promise<RunPart>) => void) | undefined;
}

/** Writes a backup's runs: data sets in key order, a block at a time, while updates go on. */
export class Copier {
  readonly #capture: CheckedCapture;
  readonly #vault: Vault;
  readonly #check: CopyCheck;
  readonly #settings: CopierSettings;
  readonly #progress = { done: 0, total: 0, bytes: 0 };
  #parts = 0;
  #notBefore = 0;

  constructor(capture: CheckedCapture, vault: Vault, check: CopyCheck, settings: CopierSettings) {
    this.#capture = capture;
    this.#vault = vault;
    this.#check = check;
    this.#settings = settings;
  }

  /** The data sets are in order of id. */
  copy(dataSets: readonly DataSetState[], options: CopyOptions = {}): Promise<Run> {
    const blocks = this.#read(dataSets, options);
    if (options.over) return this.copyChanges(options.over(this.#counted(blocks)));
    this.#progress.total += dataSets.reduce((sum, { count }) => sum + count, 0);
    const how = {
      blockBytes: SIZES.copyBlockBytes,
      onPart: options.onPart,
      tallies: this.#check.tallies,
    };
    return this.#write(how, async (writer) => {
      for await (const { bytes, entries } of blocks) {
        await writer.addBlock(bytes);
        await this.#advance(entries, bytes.length);
      }
    });
  }

  /** Writes an increment's changes, deletions included. */
  copyChanges(changes: EntryStream): Promise<Run> {
    return this.#write({ partBytes: SIZES.incrementPartBytes }, async (writer) => {
      for await (const entries of changes) {
        await writer.add(entries);
        await this.#advance(entries.length, rawBytesOf(entries));
      }
    });
  }

  async #write(
    options: RunWriterOptions,
    fill: (writer: RunWriter) => Promise<void>,
  ): Promise<Run> {
    const writer = new RunWriter(
      this.#vault,
      () => nameOf.part(this.#settings.backup, this.#parts++),
      // With these, a refresh or a comparison with the source downloads only the blocks that differ.
      { ...options, hashes: true },
    );
    try {
      await this.#advance(0, 0);
      await fill(writer);
      return await writer.finish();
    } finally {
      await writer.settle();
    }
  }

  async *#read(
    dataSets: readonly DataSetState[],
    { sidefile, from }: CopyOptions,
  ): AsyncGenerator<Records> {
    for (const dataSet of dataSets) {
      const range = rangeOfDataSet(dataSet.id);
      if (from && compareKeys(from, range.end) >= 0) continue;
      const blocks = this.#capture.blocks(dataSet, from);
      if (sidefile) {
        yield* sidefile.mend(range, blocks);
        continue;
      }
      for await (const block of blocks) {
        this.#check.noteRead({ start: byteString(block.start), watermark: block.watermark });
        yield block;
      }
    }
  }

  /** Where only some of the records are sealed, the workers cannot count them. */
  async *#counted(blocks: AsyncIterable<Records>): EntryStream {
    for await (const { bytes } of blocks) {
      const records = entriesIn(bytes);
      this.#check.tallies.count(records);
      yield records;
    }
  }

  async #advance(records: number, bytes: number): Promise<void> {
    const { rateLimit, report, signal } = this.#settings;
    const progress = this.#progress;
    progress.done += records;
    progress.bytes += bytes;
    await report({
      step: "copy",
      ...progress,
      total: Math.max(progress.total, progress.done),
      unit: "records",
    });

    // Time that was not used is not saved up for a burst, beyond a moment.
    const now = performance.now();
    if (rateLimit)
      this.#notBefore = Math.max(this.#notBefore || now, now - 100) + (bytes / rateLimit) * 1000;
    // Local reads never wait, and the app may be in this process.
    await (this.#notBefore > now ? wait(this.#notBefore - now, signal) : setImmediate());
  }
}
