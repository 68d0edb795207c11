import type { Listing, TimelineInfo } from "@stillopen/backup";
import { backupTable } from "./backup-table.js";
import { chartOf, LEGEND } from "./chart.js";
import { isoOf, positionsOf } from "./format.js";

export function linesOfListing(listing: Listing): string[] {
  const { location, encrypted, sources, timelines, backups, problems } = listing;
  return [
    `Repository ${location} (${encrypted ? "encrypted" : "not encrypted"})`,
    ...(backups.length === 0 ? ["It holds no backup."] : []),
    ...sources.flatMap(({ name: source, deletedAt }) => {
      const own = timelines.filter((timeline) => timeline.source === source);
      return [
        "",
        `Source ${JSON.stringify(source)} (${own[0]?.kind})${deletedAt === undefined ? "" : `, deleted at ${isoOf(deletedAt)}`}`,
        ...chartOf(own, backups),
        LEGEND,
        ...own.flatMap((timeline) => ["", ...linesOfTimeline(timeline, listing)]),
      ];
    }),
    ...problems.map((problem) => `Problem: ${problem}`),
  ];
}

function linesOfTimeline(timeline: TimelineInfo, { backups }: Listing): string[] {
  const { id, current, parent, ranges, marks } = timeline;
  return [
    `Timeline ${id}${current ? " (current)" : ""}`,
    ...(parent ? [`  Restored from ${parent.timeline} at position ${parent.position}`] : []),
    ...(ranges.length === 0 ? ["  Nothing is restorable."] : []),
    ...ranges.flatMap(({ from, to, until }, index) => {
      const range = `  Restorable: ${positionsOf(from.position, to.position)}, ${isoOf(from.time)} to ${isoOf(until)}`;
      const [first, last] = [to.position + 1, (ranges[index + 1]?.from.position ?? 0) - 1];
      return first > last
        ? [range]
        : [range, `  Gap: ${positionsOf(first, last)} cannot be restored`];
    }),
    ...marks.map(
      ({ name, position, time }) =>
        `  Mark ${JSON.stringify(name)}: position ${position}, ${isoOf(time)}`,
    ),
    ...backupTable(backups.filter((backup) => backup.timeline === id)),
  ];
}
