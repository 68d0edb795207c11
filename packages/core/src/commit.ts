import * as v from "valibot";
import type { AfterImage } from "./patch.js";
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

const hexSchema = v.pipe(v.string(), v.regex(/^([0-9a-f]{2})+$/));
/** A position of each of some sources, by their own ids for their timelines. */
export const matchSchema = v.record(idSchema, positionSchema);
export type Match = v.InferOutput<typeof matchSchema>;

/** What a commit can do besides changing records. */
export const eventSchema = v.variant("type", [
  v.object({ type: v.literal("create"), dataSet: positionSchema, name: v.string() }),
  v.object({ type: v.literal("drop"), dataSet: positionSchema, name: v.optional(v.string()) }),
  // Only a store's own log has this. Its readers are given the pieces, with a deletion for each record.
  v.object({
    type: v.literal("clear"),
    start: hexSchema,
    end: hexSchema,
    pieces: v.object({ id: idSchema, count: naturalSchema }),
  }),
  // Nor has any other log this. A large undo's changes are all in its pieces, in order of address, and no commit
  // between the position `after` and this one has changed any of those records.
  v.object({
    type: v.literal("undo"),
    start: hexSchema,
    end: hexSchema,
    pieces: v.object({ id: idSchema, count: naturalSchema }),
    after: positionSchema,
  }),
  v.object({ type: v.literal("request"), backup: idSchema }),
  v.object({ type: v.literal("mark"), name: v.string() }),
  // The source now has all that others refer to at these positions, but for the number of things that it `lacks`.
  v.object({ type: v.literal("match"), positions: matchSchema, lacks: naturalSchema }),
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
  readonly after: AfterImage;
}

/** What a frame says of a commit's pieces. */
export interface PiecesName {
  /** Sixteen random hex digits, which stand for these very pieces. */
  readonly id: string;
  readonly count: number;
}

/** The changes of a commit that is too large to hold in memory, some at a time. */
export interface Pieces extends PiecesName {
  /**
   * Gives all of them, or throws. It may be called again, or never. A piece's memory may be used again
   * once the next is asked for.
   */
  read(): AsyncIterable<readonly Change[]>;
}

/** A data set's tally after a commit. */
export interface DataSetTally {
  readonly dataSet: number;
  readonly count: number;
  readonly digest: number;
}

export interface Commit<P extends PiecesName = Pieces> {
  readonly position: number;
  readonly events: readonly CommitEvent[];
  /** With those in `pieces`, at most one for each record. `changesIn` gives both. */
  readonly changes: readonly Change[];
  readonly pieces?: P | undefined;
  /** One for each data set that has a change. */
  readonly tallies: readonly DataSetTally[];
}

/** Commits with consecutive positions that one updater logged together. Never empty. */
export interface Batch<P extends PiecesName = Pieces> {
  readonly updater: string;
  /** Sixteen random hex digits. */
  readonly stamp: string;
  /** The stamp of the batch before it. */
  readonly previous: string;
  /** A witness: the highest position that the updater knew to be durable. */
  readonly durable: number;
  readonly time: number;
  readonly commits: readonly Commit<P>[];
}

/** A commit's position, with all of its changes or with one piece of them. */
export type CommitPart = Pick<Commit, "position" | "changes">;

/** Every change of these commits in order, no more at a time than a batch or a piece has. */
export async function* changesIn(
  commits: readonly Commit[],
): AsyncGenerator<readonly CommitPart[]> {
  let start = 0;
  for (const [index, { position, pieces }] of commits.entries()) {
    if (!pieces) continue;
    if (index > start) yield commits.slice(start, index);
    start = index;
    for await (const changes of pieces.read()) yield [{ position, changes }];
  }
  yield commits.slice(start);
}

export function firstPositionOf(batch: Batch<PiecesName>): number {
  return (batch.commits[0] as Commit<PiecesName>).position;
}

export function endOf(batch: Batch<PiecesName>): Point {
  const position = firstPositionOf(batch) + batch.commits.length - 1;
  return { position, time: batch.time, stamp: batch.stamp };
}

export function follows(batch: Batch<PiecesName>, point: Point): boolean {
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
