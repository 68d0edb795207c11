import { fstatSync, readdirSync } from "node:fs";
import { FRAME_HEADER_BYTES, type Frame, frameAt, frameLengthAt } from "@stillopen/core";
import { ifPresent, readAt } from "../disk.js";
import type { Layout } from "../layout.js";

/** In place of a cursor: the batch is part of the net change across a gap, and not a commit. */
export const GAP = "gap";

/** The position that each segment starts after, in order. */
export function segmentsOf(layout: Layout, timeline: string): number[] {
  const names = ifPresent(() => readdirSync(layout.spool(timeline))) ?? [];
  return names
    .filter((name) => /^\d{15}$/.test(name))
    .sort()
    .map(Number);
}

/** "broken" is a frame that is cut short, or whose checksum fails. */
export function readFrame(fd: number, offset: number): Frame | "end" | "broken" {
  const left = fstatSync(fd).size - offset;
  if (left <= 0) return "end";
  const length = frameLengthAt(readAt(fd, offset, FRAME_HEADER_BYTES), 0);
  if (length === undefined || length > left) return "broken";
  return frameAt(readAt(fd, offset, length), 0) ?? "broken";
}
