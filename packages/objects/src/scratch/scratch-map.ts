import {
  byteString,
  compareKeys,
  entriesIn,
  outlineOf,
  SIZES,
  type StorageWrite,
} from "@stillopen/core/internal";
import { Objects } from "../objects.js";
import { BlockCache } from "../runs/block-cache.js";
import { type EntryStream, mergeStreams } from "../runs/merge-streams.js";
import type { Run } from "../runs/run-format.js";
import { lookUp, scanRuns } from "../runs/run-lookup.js";
import { streamRun } from "../runs/run-stream.js";
import { RunWriter } from "../runs/run-writer.js";
import { PLAIN, Vault } from "../sealed/vault.js";
import { flagged, flaggedBlocks, Layer, unflagged } from "./layer.js";
import { ScratchFile } from "./scratch-file.js";

export { flagged, Layer, type Readable } from "./layer.js";

const ENTRY_OVERHEAD_BYTES = 240;
/** A reader waits, for a rate limit or the event loop, only between these. */
const AT_A_TIME = { entries: 1024, bytes: 256 * 1024 };
const PART_BYTES = 2 ** 20;
/** This many runs of one size become one of the next, so that a read meets few runs. */
const FAN_IN = 8;

/** Sorted writes of any number, in bounded memory: the rest spills to a temporary file. One call at a time. */
export class ScratchMap {
  readonly #keep: "first" | "last";
  readonly #limitBytes: number;
  readonly #file: ScratchFile;
  readonly #vault: Vault;
  readonly #cache: BlockCache;
  /** Oldest first. */
  readonly #runs: { run: Run; tier: number }[] = [];
  #memory = new Map<string, StorageWrite>();
  #memoryBytes = 0;
  #parts = 0;
  /** The newest run, while blocks keep coming in order. */
  #growing: { writer: RunWriter; last: Uint8Array } | undefined;

  /** `keep` says which of several writes to one key counts. */
  constructor(keep: "first" | "last", limitBytes: number = Number.POSITIVE_INFINITY) {
    this.#keep = keep;
    this.#limitBytes = limitBytes;
    this.#file = new ScratchFile(limitBytes);
    this.#vault = new Vault(
      new Objects(this.#file.driver, { attempts: 1, timeoutMs: 600_000 }),
      PLAIN,
    );
    this.#cache = new BlockCache(this.#vault);
  }

  async put(writes: Iterable<StorageWrite>): Promise<void> {
    await this.#endGrowing();
    for (const write of writes) {
      const name = byteString(write.key);
      if (this.#keep === "first" && this.#memory.has(name)) continue;
      // Flagging copies the value, which lets go of whatever it was a part of.
      this.#memory.set(name, flagged({ key: Buffer.from(write.key), value: write.value }));
      this.#memoryBytes += ENTRY_OVERHEAD_BYTES + name.length + (write.value?.length ?? 0);
      if (this.#memoryBytes >= Math.min(SIZES.scratchMemoryBytes, this.#limitBytes))
        await this.#spill();
    }
  }

  /** As `put`. A large block is in order already, so it goes straight to the file. */
  async putBlock(block: Uint8Array): Promise<void> {
    if (block.length < AT_A_TIME.bytes) return this.put(entriesIn(block));
    const { first, last } = outlineOf(block) as { first: Uint8Array; last: Uint8Array };
    if (!this.#growing || compareKeys(first, this.#growing.last) <= 0) await this.#spill();
    const writer = this.#growing?.writer ?? this.#newWriter();
    this.#growing = { writer, last: Uint8Array.from(last) };
    for (const piece of flaggedBlocks(block, AT_A_TIME.bytes)) await writer.addBlock(piece);
  }

  /** All that has been put so far, to read by key and by range until this map is closed. */
  async layer(): Promise<Layer> {
    await this.#spill();
    const [cache, runs] = [this.#cache, this.#byPrecedence(this.#runs)];
    return new Layer(
      { get: (key) => lookUp(cache, runs, key), scan: (request) => scanRuns(cache, runs, request) },
      runs.length === 0,
    );
  }

  /** All that has been put, in key order, deletions included. It takes no more of the file. */
  async *entries(): EntryStream {
    await this.#endGrowing();
    const oldestFirst = [this.#merged(this.#runs), this.#inMemory()];
    const streams = this.#keep === "first" ? oldestFirst : oldestFirst.reverse();
    for await (const entries of mergeStreams(streams)) yield entries.map(unflagged);
  }

  async close(): Promise<void> {
    await this.#growing?.writer.settle();
    await this.#file.close();
  }

  async #endGrowing(): Promise<void> {
    const run = await this.#growing?.writer.finish();
    this.#growing = undefined;
    if (run)
      await this.#addRun(
        run,
        Math.max(Math.floor(Math.log(run.length / FAN_IN) / Math.log(FAN_IN)), 0),
      );
  }

  async #spill(): Promise<void> {
    await this.#endGrowing();
    if (this.#memory.size === 0) return;
    const run = await this.#write(this.#inMemory());
    this.#memory = new Map();
    this.#memoryBytes = 0;
    await this.#addRun(run, 0);
  }

  async #addRun(newest: Run, itsTier: number): Promise<void> {
    this.#runs.push({ run: newest, tier: itsTier });
    for (let tier = itsTier; (this.#runs.at(-FAN_IN)?.tier ?? Number.NaN) <= tier; tier++) {
      const run = await this.#write(this.#merged(this.#runs.slice(-FAN_IN)));
      this.#runs.splice(-FAN_IN, FAN_IN, { run, tier: tier + 1 });
    }
  }

  async *#inMemory(): EntryStream {
    const memory = this.#memory;
    let [entries, bytes]: [StorageWrite[], number] = [[], 0];
    for (const name of [...memory.keys()].sort()) {
      const entry = memory.get(name) as StorageWrite;
      entries.push(entry);
      bytes += name.length + (entry.value?.length ?? 0);
      if (entries.length < AT_A_TIME.entries && bytes < AT_A_TIME.bytes) continue;
      yield entries;
      [entries, bytes] = [[], 0];
    }
    if (entries.length > 0) yield entries;
  }

  #newWriter(): RunWriter {
    return new RunWriter(this.#vault, () => `part-${this.#parts++}`, { partBytes: PART_BYTES });
  }

  async #write(stream: EntryStream): Promise<Run> {
    const writer = this.#newWriter();
    for await (const entries of stream) await writer.add(entries);
    return writer.finish();
  }

  #merged(runs: readonly { run: Run }[]): EntryStream {
    return mergeStreams(this.#byPrecedence(runs).map((run) => streamRun(this.#vault, run, 1)));
  }

  #byPrecedence(runs: readonly { run: Run }[]): Run[] {
    const oldestFirst = runs.map(({ run }) => run);
    return this.#keep === "first" ? oldestFirst : oldestFirst.reverse();
  }
}
