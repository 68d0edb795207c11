import { setImmediate } from "node:timers/promises";
import {
  byteString,
  type DataSetState,
  type KeyRange,
  rangeOfDataSet,
  SIZES,
  type StorageWrite,
  successorOf,
} from "@stillopen/core";
import {
  type EntryStream,
  type Run,
  type RunPart,
  RunWriter,
  type RunWriterOptions,
  rawBytesOf,
  type Vault,
  wait,
} from "@stillopen/objects";
import type { Report } from "../long-call.js";
import { nameOf } from "../repository/manifest.js";
import type { OpenSource } from "../sources/open-source.js";
import type { CopyCheck } from "./copy-check.js";
import { differences } from "./differences.js";
import { shortRead } from "./short-read.js";
import type { Sidefile } from "./sidefile.js";

export interface CopierSettings {
  readonly backup: string;
  readonly recoveryTime: number;
  /** Bytes of records a second. */
  readonly rateLimit: number | undefined;
  readonly signal: AbortSignal | undefined;
  readonly report: Report;
}

export interface CopyOptions {
  /** Makes the copy exact at the Recovery Time. Without it the copy is fuzzy. */
  readonly sidefile?: Sidefile | undefined;
  /** A parent's records of the same data sets. Only what differs from them is written. */
  readonly over?: EntryStream | undefined;
  /** Where an interrupted copy stopped. */
  readonly from?: Uint8Array | undefined;
  readonly onPart?: ((upload: Promise<RunPart>) => void) | undefined;
}

/** Writes a backup's runs: data sets in key order, in short reads, while updates go on. */
export class Copier {
  readonly #session: OpenSource;
  readonly #vault: Vault;
  readonly #check: CopyCheck;
  readonly #settings: CopierSettings;
  readonly #progress = { done: 0, total: 0, bytes: 0 };
  #parts = 0;
  #notBefore = 0;

  constructor(session: OpenSource, vault: Vault, check: CopyCheck, settings: CopierSettings) {
    this.#session = session;
    this.#vault = vault;
    this.#check = check;
    this.#settings = settings;
  }

  /** The data sets are in order of id. */
  copy(dataSets: readonly DataSetState[], options: CopyOptions = {}): Promise<Run> {
    if (options.over)
      return this.copyChanges(differences(this.#read(dataSets, options), options.over));
    this.#progress.total += dataSets.reduce((sum, { count }) => sum + count, 0);
    return this.#write(this.#read(dataSets, options), {
      blockBytes: SIZES.copyBlockBytes,
      ...(options.onPart && { onPart: options.onPart }),
    });
  }

  /** Writes an increment's changes, deletions included. */
  copyChanges(changes: EntryStream): Promise<Run> {
    return this.#write(changes, { partBytes: SIZES.incrementPartBytes });
  }

  async #write(stream: EntryStream, options: RunWriterOptions): Promise<Run> {
    const writer = new RunWriter(
      this.#vault,
      () => nameOf.part(this.#settings.backup, this.#parts++),
      options,
    );
    try {
      await this.#advance([]);
      for await (const entries of stream) {
        await writer.add(entries);
        await this.#advance(entries);
      }
      return await writer.finish();
    } finally {
      await writer.settle();
    }
  }

  async *#read(dataSets: readonly DataSetState[], { sidefile, from }: CopyOptions): EntryStream {
    for (const dataSet of dataSets) {
      let range: KeyRange | undefined = rangeOfDataSet(dataSet.id);
      if (from && Buffer.compare(from, range.end) >= 0) continue;
      if (from && Buffer.compare(from, range.start) > 0) range = { ...range, start: from };
      while (range) {
        const read = await shortRead(this.#session, dataSet, range, this.#settings.recoveryTime);
        let { records } = read;
        if (sidefile) {
          ({ records, left: range } = await sidefile.mend(range, read));
        } else {
          this.#check.noteRead({ start: byteString(range.start), watermark: read.watermark });
          const last = read.more ? records.at(-1) : undefined;
          range = last && { start: successorOf(last.key), end: range.end };
        }
        this.#check.count(records);
        yield records;
        read.release?.();
      }
    }
  }

  async #advance(entries: readonly StorageWrite[]): Promise<void> {
    const { rateLimit, report, signal } = this.#settings;
    const progress = this.#progress;
    const bytes = rawBytesOf(entries);
    progress.done += entries.length;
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
