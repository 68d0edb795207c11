import Table from "cli-table3";
import { printable } from "./printable.js";

const EDGES = ["top", "bottom"].flatMap((side) => [
  side,
  `${side}-mid`,
  `${side}-left`,
  `${side}-right`,
]);
const RULES = [...EDGES, "left", "left-mid", "mid", "mid-mid", "right", "right-mid", "middle"];

/** The lines of an indented table. It has no rules, so that it fits 80 columns and suits grep. */
export function tableOf(head: string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const table = new Table({
    head,
    chars: Object.fromEntries(RULES.map((rule) => [rule, ""])),
    style: { head: [], border: [], "padding-left": 2, "padding-right": 0 },
  });
  for (const row of rows) table.push(row.map((cell) => printable(String(cell))));
  return table
    .toString()
    .split("\n")
    .map((line) => line.trimEnd());
}
