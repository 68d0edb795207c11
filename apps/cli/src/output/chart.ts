import type { BackupInfo, TimelineInfo } from "@stillopen/backup";

const WIDTH = 48;
const ID_WIDTH = 20;
const SIGNS = { range: "━", gap: "┄", full: "●", increment: "○", mark: "◆", fork: "└" };

export const LEGEND = `  ${SIGNS.range} restorable  ${SIGNS.gap} gap  ${SIGNS.full} full backup  ${SIGNS.increment} increment  ${SIGNS.mark} mark  ${SIGNS.fork} fork`;

/** One source's timelines, a row each, over positions. It is not to scale, so that short gaps show. */
export function chartOf(
  timelines: readonly TimelineInfo[],
  backups: readonly BackupInfo[],
): string[] {
  const rows = timelines.map((timeline) => ({ timeline, signs: signsOf(timeline, backups) }));
  const positions = [
    ...new Set(rows.flatMap(({ signs }) => signs.map(([position]) => position))),
  ].sort((a, b) => a - b);
  if (positions.length === 0) return [];
  const step = Math.min((WIDTH - 1) / Math.max(positions.length - 1, 1), 8);
  const columns = new Map(positions.map((position, index) => [position, Math.round(index * step)]));
  const columnOf = (position: number): number => columns.get(position) as number;

  const lines = rows.map(({ timeline: { id, ranges, parent, current }, signs }) => {
    const cells: string[] = Array(WIDTH).fill(" ");
    const fill = (sign: string, from: number, to: number): string[] =>
      cells.fill(sign, columnOf(from), columnOf(to) + 1);
    const [start, end] = [parent?.position ?? ranges[0]?.from.position, ranges.at(-1)?.to.position];
    if (start !== undefined && end !== undefined) fill(SIGNS.gap, start, end);
    // Only a position that is missing makes a gap. The fork's own is restored from the parent.
    let reached = parent?.position;
    for (const { from, to } of ranges) {
      fill(SIGNS.range, reached === from.position - 1 ? reached : from.position, to.position);
      reached = to.position;
    }
    for (const [position, sign] of signs) fill(sign, position, position);
    return `${`  ${id}`.padEnd(ID_WIDTH)}${cells.join("").trimEnd()}${current ? " current" : ""}`;
  });
  let axis = "  Position".padEnd(ID_WIDTH - 1);
  for (const [position, column] of columns) {
    if (axis.length < ID_WIDTH + column) axis = axis.padEnd(ID_WIDTH + column) + position;
  }
  return [axis, ...lines];
}

/** Where two fall in one column, the later one shows. */
function signsOf(
  { id, ranges, marks, parent }: TimelineInfo,
  backups: readonly BackupInfo[],
): [number, string][] {
  const own = backups.filter(({ timeline, partial }) => timeline === id && !partial);
  const at = (sign: string, points: readonly { position: number }[]): [number, string][] =>
    points.map(({ position }) => [position, sign]);
  const gaps = ranges.slice(1).flatMap(({ from }, index) => {
    const position = (ranges[index]?.to.position as number) + 1;
    return position < from.position ? [{ position }] : [];
  });
  return [
    ...at(
      SIGNS.range,
      ranges.flatMap(({ from, to }) => [from, to]),
    ),
    ...at(
      SIGNS.increment,
      own.filter((each) => each.parent),
    ),
    ...at(
      SIGNS.full,
      own.filter((each) => !each.parent),
    ),
    ...at(SIGNS.mark, marks),
    ...at(SIGNS.gap, gaps),
    ...at(SIGNS.fork, parent ? [parent] : []),
  ];
}
