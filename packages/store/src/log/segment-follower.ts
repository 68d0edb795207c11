import {
  type AppendingLogSink,
  asBuffer,
  type Coordinator,
  LogCursor,
  LogMerge,
  type Merged,
  type Point,
  type Segment,
} from "@stillopen/core/internal";
import { baseAfter, basesOf, FIRST_LOG } from "./bases.js";
import {
  DURABLE,
  hintNow,
  holeError,
  notedDurable,
  notedFloor,
  retiredError,
} from "./commit-log.js";

export class SegmentCursor extends LogCursor {
  readonly segment: Segment;

  constructor(sink: AppendingLogSink, segment: Segment) {
    super((offset, length) => sink.read(segment, offset, length));
    this.segment = segment;
  }
}

/**
 * Merges the updaters' segments. All logs start new segments together: those with one base form a
 * generation, which holds the positions from that base up to the next. So only one generation is
 * read at a time, and a base is a witness that all before it is durable.
 */
export class SegmentFollower {
  /** The current generation. */
  base = 0;
  cursors: SegmentCursor[] = [];
  /** The highest position that anything has shown to be durable. */
  witness = 0;
  readonly #sink: AppendingLogSink;
  readonly #coordinator: Coordinator;
  readonly #location: string;
  #merge: LogMerge;
  #listing: readonly Segment[] | undefined;
  #bases: number[] = [];
  /** The segments that can grow, while the last read has left nothing in any of them. */
  #ends: SegmentCursor[] | undefined;
  /** The last turn that anyone had taken before `readNow` last reached the end. */
  #lastTurn: number | undefined;

  constructor(sink: AppendingLogSink, coordinator: Coordinator, location: string, after: Point) {
    this.#sink = sink;
    this.#coordinator = coordinator;
    this.#location = location;
    this.#merge = new LogMerge(after);
  }

  seek(point: Point): void {
    this.#ends = undefined;
    // Going forward, the cursors stay good: the merge passes over what is older.
    if (point.position < this.#merge.head.position) this.base = 0;
    this.#merge = new LogMerge(point);
    this.#enterGeneration();
  }

  /** For this handle's own batch. */
  wrote(segment: Segment, offset: number, frame: Buffer): void {
    this.cursors.find((cursor) => cursor.segment.name === segment.name)?.supply(offset, frame);
  }

  /**
   * The usual read: whole batches that follow each other, in the segments that are known. It returns false
   * on meeting anything else, and leaves that for `read` to judge.
   */
  readNow(into: Merged<SegmentCursor>[]): boolean {
    const ends = this.#ends;
    if (!ends) return false;
    const turn = this.#coordinator.lastTurn?.();
    if (turn !== undefined && turn === this.#lastTurn) return true;
    this.#lastTurn = turn;
    try {
      if (this.#readOn(ends, into)) return true;
    } catch {
      // The batch is still where it was, and `read` meets the same damage.
    }
    this.#ends = undefined;
    return false;
  }

  #readOn(ends: readonly SegmentCursor[], into: Merged<SegmentCursor>[]): boolean {
    // This handle's own batch may be waiting.
    this.#mergeInto(into);
    const tails = this.#sink.readOn?.(this.#listing as readonly Segment[], ends);
    if (!tails) return false;
    let grew = false;
    for (let index = 0; index < ends.length; index++) {
      const cursor = ends[index] as SegmentCursor;
      const tail = tails[index] as Uint8Array;
      if (tail.length === 0) continue;
      if (!cursor.supply(cursor.offset, asBuffer(tail))) return false;
      grew = true;
    }
    if (grew) this.#mergeInto(into);
    if (ends.some(isStuck)) return false;
    if (into.length === 0) return true;
    const noted = hintNow(this.#coordinator, DURABLE);
    if (noted === undefined || Number(noted) > this.#merge.head.position) return false;
    this.#witnessed(Number(noted));
    return true;
  }

  #mergeInto(merged: Merged<SegmentCursor>[]): void {
    const { cursors } = this;
    for (let next = this.#merge.nextRead(cursors); next; next = this.#merge.nextRead(cursors))
      merged.push(next);
  }

  /** A witness counts only if it was seen before the last look at the logs, or a race would be damage. */
  async *read(): AsyncGenerator<Merged<SegmentCursor>[]> {
    const merge = this.#merge;
    this.#ends = undefined;
    this.#lastTurn = undefined;
    this.#witnessed(await notedDurable(this.#coordinator));
    do {
      const { cursors } = this;
      for (let unread = cursors; unread.length > 0; ) {
        const passed = bytesPassedBy(cursors);
        let grew = false;
        for (const cursor of unread) grew = (await cursor.fill()) || grew;
        const merged: Merged<SegmentCursor>[] = [];
        try {
          this.#mergeInto(merged);
        } finally {
          // What was good before a damaged batch still counts.
          if (merged.length > 0) yield merged;
        }
        // A batch that was waiting may only have been passed over, and more can lie behind it.
        if (!grew && bytesPassedBy(cursors) === passed) break;
        // One look at each log is enough, unless a batch is waiting for one that came in between.
        unread = cursors.some(({ frame }) => frame)
          ? cursors
          : cursors.filter(({ exhausted, tail }) => !exhausted && tail === "clean");
      }
    } while (
      (await this.#relist()) ||
      (this.cursors.some(isStuck) && (await this.#searchForWitnesses()))
    );

    const { position } = merge.head;
    this.#witnessed(merge.witness);
    if (this.base === 0 && this.#bases.length > 0) throw retiredError(this.#location, position);
    const gone = this.cursors.find(({ tail }) => tail === "gone")?.segment.name;
    const endsShort = gone || this.base === 0 || position < this.witness;
    if (endsShort) await this.#checkNotRetired();
    if (!gone) merge.checkAnchor();
    if (endsShort)
      throw holeError(this.#location, position, this.witness, gone && `: ${gone} is gone`);
    if (!this.cursors.some(isStuck))
      this.#ends = this.cursors.filter(({ segment }) => segment.log !== FIRST_LOG);
  }

  async #checkNotRetired(): Promise<void> {
    const { position } = this.#merge.head;
    if (position + 1 < (await notedFloor(this.#coordinator)))
      throw retiredError(this.#location, position);
  }

  #witnessed(position: number): boolean {
    if (!(position > this.witness)) return false;
    this.witness = position;
    return true;
  }

  /** Returns whether there is anything new to read, or to check. */
  async #relist(): Promise<boolean> {
    const listing = await this.#sink.list();
    // Callers take log that starts to go on. What is left of a retired generation does not.
    if (!this.#listing && listing.some(({ base }) => base > this.#merge.head.position + 1))
      await this.#checkNotRetired();
    const changed = listing !== this.#listing;
    if (changed) {
      this.#listing = listing;
      this.#bases = basesOf(listing);
    } else if (this.base === this.#bases.at(-1)) {
      return false;
    }
    const grew = this.#enterGeneration();
    return this.#witnessed((this.#bases.at(-1) ?? 1) - 1) || grew;
  }

  /** Gives each segment of the head's generation a cursor. Returns whether any is new. */
  #enterGeneration(): boolean {
    const base = baseAfter(this.#bases, this.#merge.head.position);
    if (base !== this.base) this.cursors = [];
    this.base = base;
    const known = new Set(this.cursors.map(({ segment }) => segment.name));
    const added = (this.#listing ?? []).filter(
      (each) => each.base === base && !known.has(each.name),
    );
    this.cursors = [...this.cursors, ...added.map((each) => new SegmentCursor(this.#sink, each))];
    return added.length > 0;
  }

  async #searchForWitnesses(): Promise<boolean> {
    let raised = false;
    for (const cursor of this.cursors) {
      if (isStuck(cursor) && this.#witnessed(await cursor.searchForWitness())) raised = true;
    }
    return raised;
  }
}

function bytesPassedBy(cursors: readonly SegmentCursor[]): number {
  return cursors.reduce((sum, { offset }) => sum + offset, 0);
}

function isStuck({ frame, tail }: SegmentCursor): boolean {
  return frame !== undefined || tail === "torn";
}
