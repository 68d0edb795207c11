import { closeSync, constants, openSync } from "node:fs";
import {
  addressOf,
  ByteWriter,
  compareKeys,
  type DataSetState,
  dataSetOf,
  type KeyRange,
  type Match,
  type Observation,
  type Point,
  rangeHolds,
  successorOf,
  writeEntry,
} from "@stillopen/core/internal";
import { writeAt } from "@stillopen/source-kit/files";
import { openToRead, readBlock } from "../blocks.js";
import { type Handed, SLOT_BYTES } from "../handover.js";
import { type Path, TOP } from "../paths.js";
import { blockAddress, CONTENTS, decodeEntry, entryAddress, hashOf } from "../records.js";
import { exclusionOf } from "./exclusion.js";
import { Inventory, type Item, recordOf, summariesOf } from "./inventory.js";
import { type Opening, Tracker } from "./tracker.js";
import { type Found, isGone, isUnreadable, type Steps } from "./walker.js";

const BATCH_BYTES = 2 ** 20;
/** A copy reads a file again so many times before it counts as one that does not stand still. */
const MENDS = 3;
const EVERY_BLOCK = -1;

/** Records as a source's block has them. The memory is used again by the next. */
interface Records {
  readonly bytes: Buffer;
  readonly watermark: number;
}

/**
 * What a session asks of the process that reads its folder, one call at a time.
 *
 * A backup reads in one of two ways. If no `protect` needs the log to go on, it makes a gap, and what its
 * walk finds is both its copy and the new position. Otherwise it copies the files that the inventory has,
 * and whatever has changed meanwhile becomes a commit.
 */
export class Service {
  #opened: Tracker | undefined;
  #preloaded: { readonly timelineFolder: string; readonly inventory: Inventory } | undefined;
  #mustWalk = false;
  #handover = -1;
  #counted: readonly DataSetState[] = [];
  #stream: AsyncGenerator<Records> | undefined;
  readonly #batch = new ByteWriter(SLOT_BYTES);

  get #tracker(): Tracker {
    return this.#opened as Tracker;
  }

  /** Reads the inventory that `open` is likely to need. */
  preload(timelineFolder: string): void {
    if (this.#opened) return;
    const inventory = new Inventory(timelineFolder);
    inventory.catchUp();
    this.#preloaded = { timelineFolder, inventory };
  }

  async open(opening: Opening): Promise<void> {
    const { timelineFolder, exclude } = opening;
    const inventory =
      this.#preloaded?.timelineFolder === timelineFolder
        ? this.#preloaded.inventory
        : new Inventory(timelineFolder);
    this.#preloaded = undefined;
    this.#opened = new Tracker(opening, await exclusionOf(exclude), inventory);
    // It reads the inventory while the engine looks at the repository.
    this.head();
  }

  head(): number {
    return this.#tracker.head();
  }

  async look(watches: boolean): Promise<void> {
    await this.counted();
    await this.#tracker.look(watches);
  }

  lookAgain(): Promise<boolean> {
    return this.#tracker.lookAgain();
  }

  commit(match: Match | undefined): Promise<Observation> {
    return this.#tracker.commit(match);
  }

  /** `shipped` is the furthest position from which a `protect` needs the log. No tallies come with a gap. */
  async capture(
    shipped: number,
  ): Promise<{ point: Point; dataSets: readonly DataSetState[] | undefined }> {
    const tracker = this.#tracker;
    const { inventory } = tracker;
    await tracker.lock();
    this.#mustWalk = !inventory.standing.isWhole || shipped < inventory.standing.gapAt;
    if (this.#mustWalk) return { point: tracker.makeGap(), dataSets: undefined };
    await tracker.look(false);
    await tracker.commit(undefined);
    return { point: inventory.standing.point, dataSets: inventory.dataSets };
  }

  async counted(): Promise<readonly DataSetState[]> {
    if (this.#mustWalk) for (const _ of this.#walk(Number.MAX_SAFE_INTEGER));
    return this.#counted;
  }

  /** Starts the records of a range, which `next` then gives. */
  async startCopy(range: KeyRange): Promise<void> {
    await this.#stream?.return(undefined);
    const isFromStart = compareKeys(range.start, addressOf(CONTENTS.id)) === 0;
    if (!isFromStart) await this.counted();
    this.#stream = this.#mustWalk ? this.#batched(this.#walk(EVERY_BLOCK)) : this.#copy(range);
  }

  /** As `startCopy`, for what changed after a position. False if that is better had from the log, or is not known. */
  async startChanges(since: number): Promise<boolean> {
    await this.#stream?.return(undefined);
    if (!this.#mustWalk || since < this.#tracker.inventory.standing.knownAfter) return false;
    this.#stream = this.#batched(this.#changes(since));
    return true;
  }

  /** The parent has made this file, and takes its name away next. */
  openHandover(path: string): void {
    this.#handover = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
  }

  /** Puts the next records in a slot. Undefined once there are no more. */
  async next(slot: number): Promise<Handed | undefined> {
    const records: Records | undefined = (await this.#stream?.next())?.value;
    if (!records) return undefined;
    writeAt(this.#handover, slot * SLOT_BYTES, records.bytes);
    return { length: records.bytes.length, watermark: records.watermark };
  }

  *#walk(since: number): Steps {
    const { walker, inventory } = this.#tracker;
    yield* walker.visit(TOP, { position: inventory.position, since }, "all");
    this.#tracker.noteWalk();
    [this.#mustWalk, this.#counted] = [false, inventory.dataSets];
  }

  *#changes(since: number): Steps {
    const { inventory } = this.#tracker;
    yield* this.#walk(since);
    for (const path of inventory.sortedPaths()) {
      const item = inventory.get(path) as Item;
      if (item.changedAt > since) yield { address: entryAddress(path), bytes: recordOf(item) };
    }
  }

  async *#batched(steps: Steps): AsyncGenerator<Records> {
    const watermark = this.#tracker.inventory.position;
    this.#batch.length = 0;
    for (const found of steps) if (found && this.#add(found)) yield this.#take(watermark);
    yield this.#take(watermark);
  }

  /** Whenever the inventory moves on, it starts again after the last record that it gave. */
  async *#copy({ start, end }: KeyRange): AsyncGenerator<Records> {
    const { inventory } = this.#tracker;
    const mends = new Map<Path, number>();
    this.#batch.length = 0;
    for (let isDone = false; !isDone; ) {
      const watermark = inventory.position;
      let changed: Path | undefined;
      isDone = true;
      for (const found of this.#recordsIn({ start, end })) {
        if (typeof found === "string") changed = found;
        else {
          start = successorOf(found.address);
          if (this.#add(found)) yield this.#take(watermark);
        }
        isDone = changed === undefined && inventory.position === watermark;
        if (!isDone) break;
      }
      yield this.#take(watermark);
      if (changed === undefined) continue;
      mends.set(changed, (mends.get(changed) ?? 0) + 1);
      await this.#tracker.mend(changed, (mends.get(changed) as number) > MENDS);
    }
  }

  /** The inventory's records, or in their place the path of a file that no longer has them. */
  *#recordsIn(range: KeyRange): Generator<Found | Path> {
    const { inventory } = this.#tracker;
    const isContents = dataSetOf(range.start) === CONTENTS.id;
    for (const path of inventory.sortedPaths()) {
      const item = inventory.get(path);
      if (item?.value === undefined) continue;
      if (isContents) yield* this.#blocksOf(path, item, range);
      else {
        const address = entryAddress(path);
        if (rangeHolds(range, address)) yield { address, bytes: recordOf(item) };
      }
    }
  }

  *#blocksOf(path: Path, item: Item, range: KeyRange): Generator<Found | Path> {
    const entry = decodeEntry(path, item.value as string);
    if (entry.type !== "file") return;
    let fd: number | undefined;
    try {
      for (const [number, { hash }] of summariesOf(item).entries()) {
        const address = blockAddress(path, number);
        if (!rangeHolds(range, address)) continue;
        fd ??= openToRead(this.#tracker.locate(path));
        const bytes = readBlock(fd, number, entry.size);
        yield bytes && hashOf(bytes) === hash ? { address, bytes } : path;
      }
    } catch (error) {
      // Once it is open, only a folder in the file's place, or a bad disk, can fail a read.
      if (fd === undefined && !isGone(error) && !isUnreadable(error)) throw error;
      yield path;
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  /** True once the batch is full. */
  #add({ address, bytes }: Found): boolean {
    writeEntry(this.#batch, address, bytes);
    return this.#batch.length >= BATCH_BYTES;
  }

  #take(watermark: number): Records {
    const bytes = this.#batch.finish();
    this.#batch.length = 0;
    return { bytes, watermark };
  }
}
