import * as v from "valibot";
import { idSchema, naturalSchema, positionSchema } from "./schema.js";
import type { Image } from "./tally.js";

/** The end of a batch. Its random stamp tells this history from any other that reached the position. */
export const pointSchema = v.object({
  position: positionSchema,
  /** Milliseconds since 1970. It goes back only where a clock was put back: see `commitTime`. */
  time: v.pipe(naturalSchema, v.maxValue(2 ** 48 - 1)),
  stamp: idSchema,
});
export type Point = v.InferOutput<typeof pointSchema>;

/** What a commit can do besides changing records. */
export const eventSchema = v.variant("type", [
  v.object({ type: v.literal("create"), dataSet: positionSchema, name: v.string() }),
  v.object({ type: v.literal("drop"), dataSet: positionSchema }),
  v.object({ type: v.literal("request"), backup: idSchema }),
  v.object({ type: v.literal("mark"), name: v.string() }),
  // An unlogged load reserves an id, fills it, and swaps it in. `revision` is storage's once it was full.
  v.object({ type: v.literal("reserve"), dataSet: positionSchema, loader: v.string() }),
  v.object({
    type: v.literal("load"),
    dataSet: positionSchema,
    name: v.string(),
    origin: positionSchema,
    count: naturalSchema,
    digest: naturalSchema,
    revision: naturalSchema,
  }),
]);
export type CommitEvent = v.InferOutput<typeof eventSchema>;
export type LoadEvent = Extract<CommitEvent, { type: "load" }>;

export interface Change {
  /** The record's address. */
  readonly key: Uint8Array;
  readonly before: Image;
  /** Undefined for a deletion. */
  readonly after: Uint8Array | undefined;
}

/** A data set's tally after a commit. */
export interface DataSetTally {
  readonly dataSet: number;
  readonly count: number;
  readonly digest: number;
}

export interface Commit {
  readonly position: number;
  readonly events: readonly CommitEvent[];
  /** At most one for each record. */
  readonly changes: readonly Change[];
  /** One for each data set that has a change. */
  readonly tallies: readonly DataSetTally[];
}

/** Commits with consecutive positions that one updater logged together. Never empty. */
export interface Batch {
  readonly updater: string;
  /** Sixteen random hex digits. */
  readonly stamp: string;
  /** The stamp of the batch before it. */
  readonly previous: string;
  /** A witness: the highest position that the updater knew to be durable. */
  readonly durable: number;
  readonly time: number;
  readonly commits: readonly Commit[];
}

export function firstPositionOf(batch: Batch): number {
  return (batch.commits[0] as Commit).position;
}

export function endOf(batch: Batch): Point {
  const position = firstPositionOf(batch) + batch.commits.length - 1;
  return { position, time: batch.time, stamp: batch.stamp };
}

export function follows(batch: Batch, point: Point): boolean {
  return batch.previous === point.stamp && firstPositionOf(batch) === point.position + 1;
}

/** Clocks that are in order differ by less than this. */
export const CLOCK_SKEW_MS = 2000;

/**
 * The time of a commit that follows one with the time `previous`. It hides a small skew between
 * clocks. A larger step back is recorded as it is, so that a clock which was ahead for a moment does
 * not move later commits' times.
 */
export function commitTime(now: number, previous: number): number {
  return previous - now > CLOCK_SKEW_MS ? now : Math.max(now, previous);
}
