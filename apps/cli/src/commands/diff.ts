import { type Diff, type DiffOptions, diff, type RowChange } from "@stillopen/backup";
import { diffEntries } from "@stillopen/backup/internal/options";
import { COMMITS_HELP, parseCommits } from "../arguments/position.js";
import { addSubjectArguments } from "../arguments/read-arguments.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { withTypes } from "../json-lines/types.js";
import { positionsOf } from "../output/format.js";
import { printable } from "../output/printable.js";
import { cellOf, schemaTextOf } from "../output/rows.js";
import { printJson, printLines, type TableRow, tablesOf } from "../output/stream.js";
import type { ReadFlags } from "../past/reading.js";
import { openSubject } from "../past/subject.js";

interface Flags extends ReadFlags, Pick<DiffOptions, "tables" | "reverse"> {
  readonly sql?: boolean;
}

export const define: Definition = (program, action) => {
  addSubjectArguments(addSdkFlags(program.command("diff"), diffEntries))
    .description("show the rows that a commit or a range changed, before and after")
    .argument("<position>", COMMITS_HELP, parseCommits)
    .option("--sql", "print statements that make the change")
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  commits: { from: number; to: number },
  flags: Flags,
): Promise<Outcome> {
  const [{ tables, reverse, timeline, source }, { signal }] = [flags, context];
  await using subject = await openSubject(context, location, flags);
  await using found = await subject.read((repository) =>
    diff(subject.of, commits, { tables, reverse, timeline, source, repository, signal }),
  );
  const facts = { ...subject.from, timeline: found.timeline, ...commits, schema: found.schema };
  if (flags.sql && context.json)
    return await printJson(facts, "statements", found.statements(), signal);
  if (flags.sql) return await printLines(statementsOf(found), signal);
  if (context.json) return await printJson(facts, "changes", plainChangesOf(found), signal);
  return await printLines(linesOf(found, subject.kind === "sqlite"), signal);
}

/** SQL has no escapes for a name or a definition. So these are exact, unless it is a terminal that gets them. */
async function* statementsOf(found: Diff): AsyncGenerator<string> {
  for await (const statement of found.statements())
    yield process.stdout.isTTY ? statement.replace(/[^\n\t]+/g, printable) : statement;
}

async function* plainChangesOf(found: Diff): AsyncGenerator<object> {
  for await (const { table, key, before, after } of found.changes()) {
    // A store's value can be null itself.
    const action = before === null || after === null ? { action: actionOf({ before, after }) } : {};
    yield withTypes({ table, key, before: before ?? null, after: after ?? null, ...action });
  }
}

function actionOf({ before, after }: Pick<RowChange, "before" | "after">): string {
  if (before === undefined) return "insert";
  return after === undefined ? "delete" : "update";
}

async function* linesOf(found: Diff, hasColumns: boolean): AsyncGenerator<string> {
  let isEmpty = found.schema.length === 0;
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const { table, key, before, after } of found.changes()) {
      isEmpty = false;
      const signs = before !== undefined && after !== undefined ? "<>" : "-+";
      for (const [side, row] of [before, after].entries()) {
        if (row === undefined) continue;
        const columns = hasColumns
          ? Object.entries(row as object)
          : [
              ["Key", key],
              ["Value", row],
            ];
        yield {
          title: table,
          head: ["", ...columns.map(([name]) => String(name))],
          cells: [signs.charAt(side), ...columns.map(([, value]) => cellOf(value))],
        };
      }
    }
  }
  yield* found.schema.map((change) => printable(schemaTextOf(change)));
  yield* tablesOf(rows());
  if (isEmpty) yield `No row changed in ${positionsOf(found.from, found.to)}.`;
}
