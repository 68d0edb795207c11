import { type PruneOptions, prune } from "@stillopen/backup";
import prettyBytes from "pretty-bytes";
import { parseDuration } from "../arguments/amounts.js";
import { addKeepOptions } from "../arguments/keep-flags.js";
import { repeatable } from "../arguments/repeatable.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { backupTable } from "../output/backup-table.js";
import { countOf, withIsoTimes } from "../output/format.js";

interface Flags extends PruneOptions {
  readonly removeTimeline?: string[];
}

export const pruneCommand: Definition = (program, action) => {
  addKeepOptions(program.command("prune"))
    .description("remove the backups and log that no --keep rule needs")
    .argument("<repo>")
    .option(
      "--abandoned-after <duration>",
      "when a silent backup counts as killed (default: 1d)",
      parseDuration,
    )
    .option(
      "--remove-timeline <id>",
      "remove one that another has displaced (repeatable)",
      repeatable,
    )
    .option("--dry-run", "say what would go, and remove nothing")
    .action(action(run));
};

async function run(context: Context, repo: string, flags: Flags): Promise<Outcome> {
  const { removeTimeline: removeTimelines, ...rules } = flags;
  await using repository = await context.repository(repo);
  const result = await prune(repository, { ...rules, removeTimelines, ...context.longCall });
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
