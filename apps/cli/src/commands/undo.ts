import { type Repository, undo } from "@stillopen/backup";
import { undoEntries } from "@stillopen/backup/internal/options";
import { isStillOpenError } from "@stillopen/core";
import type { UndoResult } from "@stillopen/store";
import { storeKeyText } from "../arguments/key.js";
import { COMMITS_HELP, parseCommits } from "../arguments/position.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { addStoreOptions, repositoryOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { withTypes } from "../json-lines/types.js";
import { countOf, positionsOf } from "../output/format.js";
import { tableOf } from "../output/table.js";
import { withRepositoryOf } from "../past/attached.js";
import { type UndoFlags, undoRows } from "../past/rows.js";

const MAX_RECORDS_SHOWN = 20;

export const define: Definition = (program, action) => {
  addStoreOptions(addSdkFlags(program.command("undo"), undoEntries))
    .description("back out one commit or a range, as a new commit, while the app keeps running")
    .argument("<source>")
    .argument("<position>", COMMITS_HELP, parseCommits)
    .addOption(repositoryOption)
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  commits: { from: number; to: number },
  flags: UndoFlags,
): Promise<Outcome> {
  if (await context.pluginSource(location, flags))
    return undoRows(context, location, commits, flags);
  if (flags.tables || flags.beside)
    throw usageError(
      "--table and --beside are for a SQLite database.",
      "A store's commits are undone whole.",
    );
  const { dryRun = false } = flags;
  await using store = await context.openStore(location, flags, { readOnly: dryRun });
  const attempt = (repository?: Repository): Promise<UndoResult> =>
    undo(store, commits, { dryRun, repository, signal: context.signal });
  const { position, count, records } = await attempt().catch(async (error: unknown) => {
    if (!isStillOpenError(error, "RETIRED")) throw error;
    return (
      (await withRepositoryOf(context, store, flags.repository, attempt)) ?? Promise.reject(error)
    );
  });

  const { from, to } = commits;
  const what = positionsOf(from, to);
  const changed = countOf(count, "record");
  const result = {
    store: store.location,
    from,
    to,
    dryRun,
    position,
    count,
    records: context.json ? records.map(withTypes) : [],
  };
  if (count === 0) return { result, lines: [`Nothing was done: no record changed in ${what}.`] };
  const rows = await Promise.all(
    records
      .slice(0, MAX_RECORDS_SHOWN)
      .map(async ({ action, dataSet, key }) => [
        action === "put" ? "put back" : "delete",
        dataSet,
        await storeKeyText(key),
      ]),
  );
  const listed = records.length < count ? `the first ${records.length}` : "them all";
  return {
    result,
    lines: [
      dryRun
        ? `Would undo ${what}: ${changed}. Nothing was committed.`
        : `Undid ${what} as position ${position}: ${changed}.`,
      ...tableOf(["Action", "Data set", "Key"], rows),
      ...(count > rows.length
        ? [`  and ${count - rows.length} more; --json lists ${listed}.`]
        : []),
    ],
  };
}
