import { type PruneOptions, prune } from "@stillopen/backup";
import { pruneEntries } from "@stillopen/backup/internal/options";
import prettyBytes from "pretty-bytes";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { backupTable } from "../output/backup-table.js";
import { countOf, withIsoTimes } from "../output/format.js";

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("prune"), pruneEntries)
    .description("remove the backups and log that no --keep rule needs")
    .argument("<repo>")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: PruneOptions): Promise<Outcome> {
  await using repository = await context.repository(repo);
  const result = await prune(repository, { ...flags, ...context.longCall });
  const { kept, removed, abandoned, logObjects, bytes, dryRun } = result;
  const what = `${countOf(removed.length, "backup")}, ${countOf(abandoned, "unfinished backup")} and ${countOf(logObjects, "log object")}`;
  return {
    result: withIsoTimes(result),
    lines: [
      `${dryRun ? "Would remove" : "Removed"} ${what} (${prettyBytes(bytes)}).`,
      ...backupTable(removed),
      `${dryRun ? "Would keep" : "Kept"} ${countOf(kept.length, "backup")}.`,
      ...backupTable(kept),
      ...result.displaced.map(
        (id) =>
          `Timeline ${id} was displaced, and the rules keep it on its own. To remove it, give --remove-timeline ${id}.`,
      ),
    ],
  };
}
