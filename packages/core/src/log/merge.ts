import type { Batch, Point } from "../commit.js";
import { damaged, StillOpenError } from "../errors.js";
import type { LogCursor } from "./cursor.js";
import { type Frame, readTieUps } from "./frame.js";
import { FramedBatch } from "./framed-batch.js";

export interface Merged<Cursor extends LogCursor> {
  readonly batch: FramedBatch;
  /** Where the batch lies. */
  readonly cursor: Cursor;
  readonly offset: number;
}

/**
 * Merges any number of logs into one history. A whole batch that names the one before it is
 * committed. Any other was left by a power cut that took its predecessor, and is passed over.
 */
export class LogMerge {
  head: Point;
  /** The highest position that any frame seen so far knew to be durable. */
  witness = 0;
  /** Whether the starting point is known to be in these logs, and whether a rival to it is. */
  #anchored = false;
  #rivalled = false;

  constructor(after: Point) {
    this.head = after;
  }

  /** The next batch, or undefined if the logs hold none now. */
  async next(cursors: readonly LogCursor[]): Promise<Batch | undefined> {
    for (;;) {
      const merged = this.nextRead(cursors);
      if (merged) return merged.batch.decode();
      let grew = false;
      for (const each of cursors) grew = (await each.fill()) || grew;
      if (!grew) return undefined;
    }
  }

  /** The next batch, if the cursors have read it already. */
  nextRead<Cursor extends LogCursor>(cursors: readonly Cursor[]): Merged<Cursor> | undefined {
    const cursor = this.#choose(cursors);
    return cursor && this.#take(cursor);
  }

  /** Once the logs are read to their end: throws if they hold another history at the start. */
  checkAnchor(): void {
    if (this.#rivalled && !this.#anchored) {
      throw new StillOpenError(
        "FOREIGN_HISTORY",
        `The log holds a different history at position ${this.head.position}.`,
        { hint: "It belongs to a copy of the store that went its own way." },
      );
    }
  }

  #choose<Cursor extends LogCursor>(cursors: readonly Cursor[]): Cursor | undefined {
    const { position, stamp } = this.head;
    let chosen: Cursor | undefined;
    for (const cursor of cursors) {
      for (let frame = cursor.frame; frame; frame = cursor.frame) {
        this.witness = Math.max(this.witness, frame.durable);
        if (frame.first > position + 1) break;
        if (frame.first === position + 1 && frame.previous === stamp) {
          if (chosen) throw damaged(`Two batches in the log both claim position ${frame.first}.`);
          chosen = cursor;
          break;
        }
        if (frame.stamp === stamp) this.#anchored = true;
        else if (frame.last >= position) this.#rivalled = true;
        readTieUps(frame, cursor.tieUps);
        cursor.advance();
      }
    }
    return chosen;
  }

  #take<Cursor extends LogCursor>(cursor: Cursor): Merged<Cursor> {
    const frame = cursor.frame as Frame;
    const batch = new FramedBatch(frame, cursor.tieUps);
    const { offset } = cursor;
    cursor.advance();
    this.head = batch.end;
    this.#anchored = true;
    return { batch, cursor, offset };
  }
}
