import type { Listing, TimelineInfo } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import { isoOf, recordsIn } from "./format.js";
import { tableOf } from "./table.js";

export function linesOfListing(listing: Listing): string[] {
  const { location, encrypted, timelines, backups, problems } = listing;
  return [
    `Repository ${location} (${encrypted ? "encrypted" : "not encrypted"})`,
    ...(backups.length === 0 ? ["It holds no backup."] : []),
    ...timelines.flatMap((timeline) => ["", ...linesOfTimeline(timeline, listing)]),
    ...problems.map((problem) => `Problem: ${problem}`),
  ];
}

function linesOfTimeline(timeline: TimelineInfo, { backups }: Listing): string[] {
  const { id, current, parent, ranges } = timeline;
  const origin = parent ? `, restored from ${parent.timeline} at position ${parent.position}` : "";
  const rows = backups
    .filter((backup) => backup.timeline === id)
    .map((backup) => [
      backup.id,
      isoOf(backup.startedAt),
      backup.mode,
      backup.position,
      recordsIn(backup.dataSets).toLocaleString("en-US"),
      prettyBytes(backup.copyBytes + backup.logBytes),
    ]);
  return [
    `Timeline ${id}${current ? " (current)" : ""}${origin}`,
    ...(ranges.length === 0 ? ["  Nothing is restorable."] : []),
    ...ranges.flatMap(({ from, to, until }, index) => {
      const range = `  Restorable: ${positionsOf(from.position, to.position)}, ${isoOf(from.time)} to ${isoOf(until)}`;
      const [first, last] = [to.position + 1, (ranges[index + 1]?.from.position ?? 0) - 1];
      return first > last
        ? [range]
        : [range, `  Gap: ${positionsOf(first, last)} cannot be restored`];
    }),
    ...tableOf(["Backup", "Started", "Mode", "Position", "Records", "Size"], rows),
  ];
}

function positionsOf(first: number, last: number): string {
  return first === last ? `position ${first}` : `positions ${first} to ${last}`;
}
