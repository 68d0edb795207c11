import {
  byteString,
  fromByteString,
  type KeyRange,
  rangeHolds,
  SIZES,
  type StorageWrite,
} from "@stillopen/core/internal";
import { countBelow, countWhile, mergeEntries, rawBytesOf } from "../runs/entries.js";
import type { Run, RunPart } from "../runs/run-format.js";
import { readRun } from "../runs/run-stream.js";
import { RunWriter } from "../runs/run-writer.js";
import type { Vault } from "../sealed/vault.js";

const capacityOf = (level: number): number => 64 * 1024 * 8 ** level;
/** These hold at most one full part, so they move down whole, through memory. */
const SMALL_LEVELS = 3;
/** A smaller part takes in its new neighbours, or appends would leave a part for each write-back. */
const SMALL_PART_BYTES = SIZES.runPartBytes / 2;

const sizeOf = (run: Run): number => run.reduce((sum, { rawBytes }) => sum + rawBytes, 0);

/**
 * Edits a stack of runs, newest first, each eight times as large as the one above. Changes enter at
 * the top and sink a part at a time, so the work follows what changed and comes in bounded steps.
 */
export class Levels {
  readonly runs: Run[];
  readonly #vault: Vault;
  readonly #newName: () => string;

  constructor(vault: Vault, runs: readonly Run[], newName: () => string) {
    this.#vault = vault;
    this.runs = [...runs];
    this.#newName = newName;
  }

  async clear(range: KeyRange): Promise<void> {
    const [start, end] = [byteString(range.start), byteString(range.end)];
    for (const [level, run] of this.runs.entries()) {
      const kept: RunPart[] = [];
      for (const part of run) {
        if (part.last < start || part.first >= end) {
          kept.push(part);
        } else if (part.first < start || part.last >= end) {
          const writer = new RunWriter(this.#vault, this.#newName);
          const entries = await readRun(this.#vault, [part]);
          await writer.add(entries.filter(({ key }) => !rangeHolds(range, key)));
          kept.push(...(await writer.finish()));
        }
      }
      this.runs[level] = kept;
    }
  }

  async write(writes: readonly StorageWrite[]): Promise<void> {
    if (writes.length === 0) return;
    let entries = writes;
    let level = 0;
    for (
      ;
      level < SMALL_LEVELS && rawBytesOf(entries) + sizeOf(this.#at(level)) > capacityOf(level);
      level++
    ) {
      entries = mergeEntries(entries, await readRun(this.#vault, this.#at(level)));
      this.runs[level] = [];
    }
    await this.#mergeInto(level, entries);
    for (; level < this.runs.length; level++) {
      while (sizeOf(this.#at(level)) > capacityOf(level)) await this.#sinkOnePart(level);
    }
  }

  #at(level: number): Run {
    while (this.runs.length <= level) this.runs.push([]);
    return this.runs[level] as Run;
  }

  /** Takes the part that meets the fewest bytes below for its size. One that meets none just moves. */
  async #sinkOnePart(level: number): Promise<void> {
    const below = this.#at(level + 1);
    const [cheapest] = this.#at(level)
      .map((part) => {
        const from = countWhile(below, ({ last }) => last < part.first);
        const to = countWhile(below, ({ first }) => first <= part.last);
        return { part, from, cost: sizeOf(below.slice(from, to)) / part.rawBytes };
      })
      .sort((a, b) => a.cost - b.cost);
    if (!cheapest) return;
    const { part, from, cost } = cheapest;
    this.runs[level] = this.#at(level).filter((each) => each !== part);
    if (cost === 0 && part.rawBytes >= SMALL_PART_BYTES)
      this.runs[level + 1] = below.toSpliced(from, 0, part);
    else await this.#mergeInto(level + 1, await readRun(this.#vault, [part]));
  }

  /** Rewrites only the parts that the entries fall in. */
  async #mergeInto(level: number, entries: readonly StorageWrite[]): Promise<void> {
    const run = this.#at(level);
    const lowest = this.runs.slice(level + 1).every((each) => each.length === 0);
    const result: RunPart[] = [];
    let writer = new RunWriter(this.#vault, this.#newName);
    // With nothing below, a deletion has nothing left to hide.
    const add = (some: readonly StorageWrite[]): Promise<void> =>
      writer.add(lowest ? some.filter(({ value }) => value) : some);

    let done = 0;
    for (const [index, part] of run.entries()) {
      const next = run[index + 1];
      const inside = countBelow(entries, fromByteString(part.first));
      const past = countBelow(entries, fromByteString(`${part.last}\0`));
      const end = next ? countBelow(entries, fromByteString(next.first)) : entries.length;
      if (past > inside || (end > done && part.rawBytes < SMALL_PART_BYTES)) {
        await add(mergeEntries(entries.slice(done, end), await readRun(this.#vault, [part])));
        done = end;
      } else {
        await add(entries.slice(done, inside));
        done = inside;
        result.push(...(await writer.finish()), part);
        writer = new RunWriter(this.#vault, this.#newName);
      }
    }
    await add(entries.slice(done));
    this.runs[level] = [...result, ...(await writer.finish())];
  }
}
