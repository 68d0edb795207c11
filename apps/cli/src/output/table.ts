import stringWidth from "string-width";
import { printable } from "./printable.js";

/** Measuring any other text is slow, and a table can have thousands of rows. */
const ASCII = /^[ -~]*$/;

const widthOf = (text: string): number => (ASCII.test(text) ? text.length : stringWidth(text));

/** The lines of an indented table. It has no rules, so that it fits 80 columns and suits grep. */
export function tableOf(head: string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const lines = [head, ...rows].map((row) => row.map((cell) => printable(String(cell))));
  const widths = head.map((_, column) =>
    lines.reduce((most, cells) => Math.max(most, widthOf(cells[column] ?? "")), 0),
  );
  const padded = (cell: string, column: number): string =>
    `  ${cell}${" ".repeat((widths[column] ?? 0) - widthOf(cell))}`;
  return lines.map((cells) => cells.map(padded).join("").trimEnd());
}
