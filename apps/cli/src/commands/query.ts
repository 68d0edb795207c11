import type { SqlStatement } from "@stillopen/backup";
import { goalEntries } from "@stillopen/backup/internal/options";
import { pointOf } from "../arguments/point-flags.js";
import { addSubjectArguments } from "../arguments/read-arguments.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { type Types, toPlain } from "../json-lines/types.js";
import { countOf, withIsoTimes } from "../output/format.js";
import { cellOf } from "../output/rows.js";
import { printJson, printLines, type TableRow, tablesOf } from "../output/stream.js";
import type { ReadFlags } from "../past/reading.js";
import { openSubject } from "../past/subject.js";
import { openView } from "../past/view.js";

const CELL_CHARACTERS = 400;

export const define: Definition = (program, action) => {
  addSubjectArguments(addSdkFlags(program.command("query"), goalEntries))
    .description("run read-only SQL on a SQLite database at any point, with no restore")
    .argument("<sql>")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  sql: string,
  flags: ReadFlags,
): Promise<Outcome> {
  const point = pointOf(flags);
  await using subject = await openSubject(context, location, flags);
  await using view = await openView(context, subject, point);
  const statement = await view.prepare(sql);
  if (context.json) {
    const facts = withIsoTimes({
      ...subject.from,
      ...view.point,
      at: point.at,
      columns: statement.columns,
    });
    return await printRows(facts, statement, context.signal);
  }
  let count = 0;
  async function* rows(): AsyncGenerator<TableRow> {
    const head = [...statement.columns];
    for await (const row of statement.iterate()) {
      count++;
      yield { head, cells: head.map((name) => cellOf(row[name], CELL_CHARACTERS)) };
    }
  }
  const outcome = await printLines(tablesOf(rows()), context.signal);
  const where = view.point ? ` at position ${view.point.position}` : "";
  return outcome.failure
    ? outcome
    : { ...outcome, lines: [...point.lines, `${countOf(count, "row")}${where}.`] };
}

/** A column can be called "types", so they follow the rows, in the shape of the whole result. */
function printRows(facts: object, statement: SqlStatement, signal: AbortSignal): Promise<Outcome> {
  const types: Record<number, Types> = {};
  const shared = new Map<string, Types>();
  async function* rows(): AsyncGenerator<object> {
    let index = 0;
    for await (const row of statement.iterate()) {
      const typed = toPlain(row);
      if (typed) {
        // Most rows have the same ones, and then cost a reference each.
        const name = JSON.stringify(typed.types);
        types[index] = shared.get(name) ?? typed.types;
        shared.set(name, types[index] as Types);
      }
      index++;
      yield (typed?.plain as object | undefined) ?? row;
    }
  }
  return printJson(facts, "rows", rows(), signal, () =>
    shared.size > 0 ? { types: { rows: types } } : {},
  );
}
