import { closeSync, openSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import {
  type Batch,
  decodeFrame,
  type ErrorDetails,
  endOf,
  follows,
  type Point,
  StillOpenError,
  TieUps,
} from "@stillopen/core";
import { ifPresent } from "@stillopen/source-kit/files";
import { failureOf } from "../failure.js";
import type { Layout } from "../layout.js";
import { KIND } from "../pages.js";
import { GAP, readFrame, segmentsOf } from "./segments.js";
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
        const frame = readFrame(fd, offset);
        if (frame === "end") return;
        if (frame === "broken") throw lost(`${path} is damaged at byte ${offset}.`);
        offset += frame.bytes.length;
        if (frame.last <= position) continue;
        this.#last = { segment, position: frame.last, offset };
        yield decodeFrame(frame, new TieUps());
        // The app may be in this process.
        await setImmediate();
      }
    } finally {
      closeSync(fd);
    }
  }

  /** The position before the gap that follows a point, or that the point lies in. */
  #gapAt({ position }: Point): number | undefined {
    const saved = readStateUnlessDamaged(this.#layout.state);
    if (saved?.identity.timeline !== this.#timeline) return undefined;
    return saved.gaps.find((after) => position === after || position === after + 1);
  }

  #retired({ position }: Point, gapAfter: number | undefined): StillOpenError {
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
