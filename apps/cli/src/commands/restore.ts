import { type RestoreResult, restore } from "@stillopen/backup";
import type { RestoreTarget } from "@stillopen/core";
import { Option } from "commander";
import prettyBytes from "pretty-bytes";
import { addPointOptions, type PointFlags, pointOf } from "../arguments/point-flags.js";
import { repeatable } from "../arguments/repeatable.js";
import { logsOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { countOf, withIsoTimes } from "../output/format.js";
import { evenIfPending, whereItStands } from "../restore/shown.js";
import { watchTarget } from "../restore/watched-target.js";

interface Flags extends PointFlags {
  readonly backup?: string;
  readonly dataSet?: string[];
  readonly survivingLogs?: string[];
  readonly logs?: string;
  readonly dryRun?: boolean;
  readonly ifAbsent?: boolean;
  readonly ifBackedUp?: boolean;
  readonly replace?: boolean;
  readonly takeOver?: boolean;
  readonly unchecked?: boolean;
}

export const restoreCommand: Definition = (program, action) => {
  addPointOptions(program.command("restore"))
    .description("make a new store from a repository, as of the latest commit or an earlier one")
    .argument("<repo>")
    .argument("<target>", "a new or empty location, unless --replace is given")
    .option("--backup <id>", "the backup to start from, or a common point of several stores")
    .option("--data-set <name>", "restore only this one (repeatable)", repeatable)
    .option(
      "--surviving-logs <location>",
      "the lost store's logs, for commits never archived (repeatable)",
      repeatable,
    )
    .option("--dry-run", "say what would be done, and write nothing")
    .option("--if-absent", "do nothing if the target is a store already")
    .option("--if-backed-up", "do nothing if there is no backup yet")
    .addOption(
      new Option(
        "--replace",
        "take the place of a closed store, and keep its files aside",
      ).conflicts(["ifAbsent", "dataSet", "survivingLogs"]),
    )
    .option("--take-over", "with --replace: even if the target's commits cannot be archived")
    .option("--unchecked", "install a database's pages even if SQLite finds its structure broken")
    .addOption(logsOption)
    .action(action(run));
};

async function run(context: Context, repo: string, to: string, flags: Flags): Promise<Outcome> {
  const { backup, dataSet: dataSets, dryRun, ifAbsent, ifBackedUp, replace, takeOver } = flags;
  if (takeOver && !replace) {
    throw usageError(
      "--take-over goes with --replace.",
      "To make a restored store the current one, use backup --take-over.",
    );
  }
  const point = await pointOf(flags);
  const survivingLogs =
    flags.survivingLogs &&
    (await Promise.all(flags.survivingLogs.map((each) => context.locations.driver(each))));
  if (ifAbsent) {
    // An outage of the repository must not keep an app from starting on the data that it has.
    const { target } = await context.target(to, flags, {});
    if ((await target.inspect()) === "present") {
      return {
        result: { outcome: "skipped", reason: "target-exists", target: target.location },
        lines: [nothingDone(`${target.location} exists`)],
      };
    }
  }
  await using repository = await context.repository(repo);
  const use = { creates: !dryRun, alsoReads: survivingLogs ?? [] };
  const { target, options } = await context.target(to, flags, use);
  const choices = {
    backup,
    dataSets,
    survivingLogs,
    dryRun,
    ifAbsent,
    ifBackedUp,
    replace,
    takeOver,
    unchecked: flags.unchecked,
  };
  const { result, failure } = await watchTarget(target, (watched) =>
    evenIfPending(
      restore(repository, watched, {
        ...options,
        ...point.options,
        ...choices,
        ...context.longCall,
      }),
    ),
  );
  return {
    result: withIsoTimes({ ...result, target: target.location, at: point.at }),
    lines: [...point.lines, ...linesOf(result, target, repository.location)],
    warnings: result.outcome === "skipped" ? [] : result.warnings,
    failure,
  };
}

function nothingDone(because: string): string {
  return `Nothing was done: ${because}.`;
}

function linesOf(
  result: RestoreResult,
  { location: target, kind }: RestoreTarget,
  repository: string,
): string[] {
  if (result.outcome === "skipped") {
    const exists = result.reason === "target-exists";
    return [nothingDone(exists ? `${target} exists` : `${repository} has no backup`)];
  }
  const { position, fromTimeline, backup, copyBytes, commits, survivingCommits } = result;
  const surviving = survivingCommits > 0 ? `, ${survivingCommits} from the surviving logs` : "";
  const from = `From backup ${backup} (${prettyBytes(copyBytes)}) of timeline ${fromTimeline}, then ${countOf(commits, "commit")}${surviving}.`;
  if (result.outcome === "planned") {
    return [`Would restore ${target} to position ${position}.`, from, "Nothing was written."];
  }
  return [
    `Restored ${target} to ${whereItStands(result, kind)}.`,
    from,
    `It is the new timeline ${result.timeline}.`,
    ...(result.setAside ? [`The old files are kept in ${result.setAside}.`] : []),
  ];
}
