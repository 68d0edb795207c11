import { type Repository, undo } from "@stillopen/backup";
import { isStillOpenError } from "@stillopen/core";
import type { UndoResult } from "@stillopen/store";
import { parseCommits } from "../arguments/position.js";
import { addStoreOptions, repositoryOption, type StoreFlags } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { countOf, positionsOf } from "../output/format.js";
import { tableOf } from "../output/table.js";
import { withRepositoryOf } from "../past/attached.js";

interface Flags extends StoreFlags {
  readonly dryRun?: boolean;
  readonly repository?: string;
}

const MAX_RECORDS_SHOWN = 20;

export const define: Definition = (program, action) => {
  addStoreOptions(program.command("undo"))
    .description("back out one commit or a range, as a new commit, while the store stays open")
    .argument("<store>")
    .argument("<position>", "such as 12, or 12..15 for both ends and all between", parseCommits)
    .option("--dry-run", "check and say what would change, and commit nothing")
    .addOption(repositoryOption)
    .action(action(run));
};

async function run(
  context: Context,
  location: string,
  commits: { from: number; to: number },
  flags: Flags,
): Promise<Outcome> {
  const { dryRun = false } = flags;
  await using store = await context.openStore(location, flags, { readOnly: dryRun });
  const attempt = (repository?: Repository): Promise<UndoResult> =>
    undo(store, commits, { dryRun, repository, signal: context.signal });
  const { position, records } = await attempt().catch(async (error: unknown) => {
    if (!isStillOpenError(error, "RETIRED")) throw error;
    return (
      (await withRepositoryOf(context, store, flags.repository, attempt)) ?? Promise.reject(error)
    );
  });

  const { from, to } = commits;
  const what = positionsOf(from, to);
  const changed = countOf(records.length, "record");
  const result = { store: store.location, from, to, dryRun, position, records };
  if (records.length === 0)
    return { result, lines: [`Nothing was done: no record changed in ${what}.`] };
  const rows = records
    .slice(0, MAX_RECORDS_SHOWN)
    .map(({ action, dataSet, key }) => [
      action === "put" ? "put back" : "delete",
      dataSet,
      JSON.stringify(key),
    ]);
  return {
    result,
    lines: [
      dryRun
        ? `Would undo ${what}: ${changed}. Nothing was committed.`
        : `Undid ${what} as position ${position}: ${changed}.`,
      ...tableOf(["Action", "Data set", "Key"], rows),
      ...(records.length > rows.length
        ? [`  and ${records.length - rows.length} more; --json lists them all.`]
        : []),
    ],
  };
}
