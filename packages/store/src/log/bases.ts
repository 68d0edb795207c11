import type { Segment } from "@stillopen/core";

// A base is the first position of a part of the log, and so a place where the log can be cut.

/** The log of the empty segment that a store starts with. Nobody writes to it. */
export const FIRST_LOG = "start";

/** Ascending. */
export function basesOf(segments: readonly Segment[]): number[] {
  return [...new Set(segments.map(({ base }) => base))].sort((a, b) => a - b);
}

/** The base of the part in which the log goes on after a position, or 0 if that part is gone. */
export function baseAfter(bases: readonly number[], position: number): number {
  return bases.findLast((base) => base <= position + 1) ?? 0;
}
