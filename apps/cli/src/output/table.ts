import Table from "cli-table3";
import { printable } from "./printable.js";

/** The lines of a table. */
export function tableOf(head: string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  for (const row of rows) table.push(row.map((cell) => printable(String(cell))));
  return table.toString().split("\n");
}
