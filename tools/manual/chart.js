// The chart of docs/performance.md, drawn from the times in that page's own table.
import { readFileSync } from "node:fs";

const COLOURS = { StillOpen: "#0b6bcb", restic: "#8c959f", Litestream: "#d9a441" };
const TOOLS = Object.keys(COLOURS);
const [WIDTH, BARS_FROM, LONGEST_BAR, BAR, TOP] = [720, 200, 400, 15, 48];
const GROUP = TOOLS.length * BAR + 14;

/** The timed rows under the first bold heading of the table that has a column for each tool. */
function timesIn(page) {
  const lines = page.split(/\r?\n/);
  const head = lines.findIndex((line) => line.startsWith(`| Work | ${TOOLS.join(" | ")} |`));
  const cellsOf = (line) => line.split("|").map((cell) => cell.trim());
  const rows = [];
  for (const line of lines.slice(head + 3)) {
    const [, work, ...cells] = cellsOf(line);
    if (!work || work.startsWith("**")) break;
    const seconds = TOOLS.map((_, index) => /^([\d.]+) s\b/.exec(cells[index])?.[1]);
    if (seconds.every(Boolean)) rows.push({ work, seconds });
  }
  if (head < 0 || rows.length === 0) throw new Error("docs/performance.md has no times to draw.");
  return { setting: cellsOf(lines[head + 2])[1].replaceAll("*", ""), rows };
}

export function chart() {
  const { setting, rows } = timesIn(
    readFileSync(new URL("../../docs/performance.md", import.meta.url), "utf8"),
  );
  const longest = Math.max(...rows.flatMap(({ seconds }) => seconds));
  const groups = rows.flatMap(({ work, seconds }, row) => {
    const top = TOP + row * GROUP;
    return [
      `<text x="${BARS_FROM - 10}" y="${top + 26}" text-anchor="end">${work}</text>`,
      ...TOOLS.flatMap((tool, index) => {
        const [y, width] = [
          top + index * BAR,
          Math.round((seconds[index] / longest) * LONGEST_BAR),
        ];
        return [
          `<rect x="${BARS_FROM}" y="${y}" width="${width}" height="${BAR - 2}" fill="${COLOURS[tool]}"/>`,
          `<text x="${BARS_FROM + width + 6}" y="${y + 11}" font-size="11">${tool}, ${seconds[index]} s</text>`,
        ];
      }),
    ];
  });
  const title = `${setting}: seconds for 1 GiB. Shorter is better.`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${TOP + rows.length * GROUP}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#ffffff"/>',
    `<text x="16" y="28" font-size="15" font-weight="bold">${title}</text>`,
    ...groups,
    "</svg>\n",
  ].join("\n");
}
