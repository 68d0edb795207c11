import { closeSync, openSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import {
  type Batch,
  type Change,
  decodeFrame,
  decodePiece,
  type ErrorDetails,
  endOf,
  follows,
  type PieceOwner,
  type Point,
  StillOpenError,
  TieUps,
} from "@stillopen/core/internal";
import { ifPresent } from "@stillopen/source-kit/files";
import { failureOf } from "../failure.js";
import type { Layout } from "../layout.js";
import { KIND } from "../pages.js";
import { GAP, piecesAt, readFrame, segmentsOf, skipPieces } from "./segments.js";
import { readStateUnlessDamaged } from "./state-file.js";

/** The spool as a source's log. It needs no turn: what is durable there never changes. */
export class SpoolReader {
  readonly #layout: Layout;
  readonly #timeline: string;
  /** Where the last read ended, which is where shipping goes on. */
  #last = { segment: -1, position: -1, offset: 0 };

  constructor(layout: Layout, timeline: string) {
    this.#layout = layout;
    this.#timeline = timeline;
  }

  async *read(after: Point, through: number): AsyncGenerator<Batch> {
    try {
      for (let point = after; point.position < through; ) {
        const start = point;
        for await (const batch of this.#restOfSegment(point)) {
          if (!follows(batch, point)) throw this.foreign(point);
          if (batch.updater === GAP) throw this.#retired(point, point.position);
          point = endOf(batch);
          yield { ...batch, updater: KIND };
          if (point.position >= through) return;
        }
        if (point === start) throw this.#retired(point, this.#gapAt(point));
      }
    } catch (error) {
      throw failureOf(error, this.#layout.database);
    }
  }

  foreign({ position }: Point): StillOpenError {
    return new StillOpenError(
      "FOREIGN_HISTORY",
      `The history of ${this.#layout.database} differs from the repository's at position ${position}.`,
      { hint: "This is a copy that went its own way. Back it up to a repository of its own." },
    );
  }

  async *#restOfSegment({ position }: Point): AsyncGenerator<Batch> {
    const segment = segmentsOf(this.#layout, this.#timeline).findLast((each) => each <= position);
    if (segment === undefined) return;
    const path = this.#layout.segment(this.#timeline, segment);
    const fd = ifPresent(() => openSync(path, "r"));
    if (fd === undefined) return;
    try {
      const last = this.#last;
      for (
        let offset = last.segment === segment && last.position <= position ? last.offset : 0;
        ;
      ) {
        const piecesOffset = offset;
        offset = skipPieces(fd, offset);
        const frame = readFrame(fd, offset);
        if (frame === "end") return;
        if (frame === "broken" || frame.isPiece)
          throw lost(`${path} is damaged at byte ${offset}.`);
        offset += frame.bytes.length;
        if (frame.last <= position) continue;
        this.#last = { segment, position: frame.last, offset };
        yield decodeFrame(frame, new TieUps(), (position, { id, count }) => ({
          id,
          count,
          read: () => this.#readPieces(path, piecesOffset, { position, id }, count),
        }));
        // The app may be in this process.
        await setImmediate();
      }
    } finally {
      closeSync(fd);
    }
  }

  async *#readPieces(
    path: string,
    offset: number,
    owner: PieceOwner,
    count: number,
  ): AsyncGenerator<readonly Change[]> {
    let fd: number | undefined;
    try {
      fd = ifPresent(() => openSync(path, "r"));
      if (fd === undefined) throw this.#retired({ position: owner.position - 1 }, undefined);
      let left = count;
      for (const frame of piecesAt(fd, offset, owner)) {
        yield decodePiece(frame);
        if (--left === 0) return;
        await setImmediate();
      }
      throw lost(`${path} is damaged within commit ${owner.position}.`);
    } catch (error) {
      throw failureOf(error, this.#layout.database);
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  /** The position before the gap that follows a point, or that the point lies in. */
  #gapAt({ position }: Point): number | undefined {
    const saved = readStateUnlessDamaged(this.#layout.state);
    if (saved?.identity.timeline !== this.#timeline) return undefined;
    return saved.gaps.find((after) => position === after || position === after + 1);
  }

  #retired({ position }: Pick<Point, "position">, gapAfter: number | undefined): StillOpenError {
    return lost(
      `The commits of ${this.#layout.database} after position ${position} were not seen, or are no longer kept.`,
      gapAfter === undefined ? {} : { gapAfter },
    );
  }
}

/** The database itself has what the spool lacks, so a new base mends it. */
export function lost(message: string, details: ErrorDetails = {}): StillOpenError {
  return new StillOpenError("RETIRED", message, {
    hint: "Take a new backup. Keep protect running to have every commit.",
    details,
  });
}
