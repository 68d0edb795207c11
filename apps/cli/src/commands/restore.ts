import { type RestoreResult, restore } from "@stillopen/backup";
import { Option } from "commander";
import prettyBytes from "pretty-bytes";
import { parsePosition } from "../arguments/position.js";
import { logsOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { contentsOf, countOf, isoOf, withIsoTimes } from "../output/format.js";
import { watchTarget } from "../watched-target.js";

interface Flags {
  readonly position?: number;
  readonly at?: string;
  readonly timeline?: string;
  readonly backup?: string;
  readonly survivingLogs?: string;
  readonly logs?: string;
  readonly dryRun?: boolean;
  readonly ifAbsent?: boolean;
  readonly ifBackedUp?: boolean;
}

export const restoreCommand: Definition = (program, action) => {
  program
    .command("restore")
    .description("make a new store from a repository, as of the latest commit or an earlier one")
    .argument("<repo>")
    .argument("<target>", "a new or empty location")
    .option("--position <number>", "the last commit to include", parsePosition)
    .addOption(new Option("--at <time>", 'ISO 8601, or "10 minutes ago"').conflicts("position"))
    .option("--timeline <id>", "the default is the current one")
    .option("--backup <id>", "the backup to start from")
    .option("--surviving-logs <location>", "the lost store's logs, for commits never archived")
    .option("--dry-run", "say what would be done, and write nothing")
    .option("--if-absent", "do nothing if the target is a store already")
    .option("--if-backed-up", "do nothing if there is no backup yet")
    .addOption(logsOption)
    .action(action(run));
};

async function run(context: Context, repo: string, to: string, flags: Flags): Promise<Outcome> {
  const { at: atText, survivingLogs: logsText, logs, ...choices } = flags;
  const at =
    atText === undefined ? undefined : (await import("../arguments/time.js")).readTime(atText);
  const survivingLogs =
    logsText === undefined ? undefined : await context.locations.driver(logsText);
  await using repository = await context.repository(repo);
  const use = { creates: !flags.dryRun, alsoReads: survivingLogs };
  const { target, options } = await context.target(to, { logs }, use);
  const restored = await watchTarget(target, (watched) =>
    restore(repository, watched, {
      ...options,
      ...choices,
      ...context.longCall,
      at: at?.time,
      survivingLogs,
    }),
  );

  const lines = linesOf(restored, target.location, repository.location);
  if (at) lines.unshift(`Read ${JSON.stringify(at.text)} as ${isoOf(at.time)} (${at.readAs}).`);
  const result = withIsoTimes({ ...restored, target: target.location, at });
  return { result, lines, warnings: restored.outcome === "skipped" ? [] : restored.warnings };
}

function linesOf(result: RestoreResult, target: string, repository: string): string[] {
  if (result.outcome === "skipped") {
    const exists = result.reason === "target-exists";
    return [`Nothing was done: ${exists ? `${target} exists` : `${repository} has no backup`}.`];
  }
  const { position, fromTimeline, backup, copyBytes, commits, survivingCommits } = result;
  const surviving = survivingCommits > 0 ? `, ${survivingCommits} from the surviving logs` : "";
  const from = `From backup ${backup} (${prettyBytes(copyBytes)}) of timeline ${fromTimeline}, then ${countOf(commits, "commit")}${surviving}.`;
  if (result.outcome === "planned") {
    return [`Would restore ${target} to position ${position}.`, from, "Nothing was written."];
  }
  return [
    `Restored ${target} to position ${position}, committed at ${isoOf(result.time)}: ${contentsOf(result.dataSets)}.`,
    from,
    `The store is the new timeline ${result.timeline}.`,
  ];
}
