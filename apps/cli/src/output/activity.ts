import type { LoggedCommit } from "@stillopen/backup";
import { isoOf, withCommas } from "./format.js";

const WIDTH = 56;
const LEVELS = [..."▁▂▃▄▅▆▇█"];
const KINDS = ["inserted", "updated", "deleted"] as const;
const LABEL_WIDTH = 12;
const BAR_WIDTH = 12;

/** Rows over time, a line for each kind of change. All have one scale, so that a mass delete stands out. */
export function activityOf(commits: readonly LoggedCommit[]): string[] {
  const start = commits.reduce((least, { time }) => Math.min(least, time), Infinity);
  const end = commits.reduce((most, { time }) => Math.max(most, time), start);
  const lines = KINDS.map((kind) => {
    const sums: number[] = Array(WIDTH).fill(0);
    for (const { time, tables } of commits) {
      const column = Math.round(((time - start) / Math.max(end - start, 1)) * (WIDTH - 1));
      for (const counts of Object.values(tables)) sums[column] = (sums[column] ?? 0) + counts[kind];
    }
    return { kind, sums };
  });
  const highest = Math.max(...lines.flatMap(({ sums }) => sums));
  if (highest === 0) return [];
  const signOf = (sum: number): string =>
    LEVELS[Math.ceil((sum / highest) * LEVELS.length) - 1] ?? " ";
  const [first, last] = [isoOf(start), isoOf(end)];
  return [
    ...lines.map(
      ({ kind, sums }) =>
        `${`  ${kind}`.padEnd(LABEL_WIDTH)}${sums.map(signOf).join("")} ${withCommas(sums.reduce((a, b) => a + b))}`,
    ),
    " ".repeat(LABEL_WIDTH) + first.padEnd(WIDTH - last.length) + last,
  ];
}

/** A commit's rows beside those of the largest. */
export function barOf(rows: number, most: number): string {
  return "█".repeat(Math.round((rows / Math.max(most, 1)) * BAR_WIDTH));
}
