import { type RestoreResult, restore } from "@stillopen/backup";
import { type OptionsOf, restoreEntries } from "@stillopen/backup/internal/options";
import type { RestoreTarget } from "@stillopen/core";
import prettyBytes from "pretty-bytes";
import { checkForFolder, pathOption } from "../arguments/folder-flags.js";
import { pointOf } from "../arguments/point-flags.js";
import { repeatable } from "../arguments/repeatable.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { logsOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { countOf, withIsoTimes } from "../output/format.js";
import { whileDerivingKey } from "../passphrase/meanwhile.js";
import { followingCall, repositoryToFollow } from "../restore/following.js";
import { evenIfPending, whereItStands } from "../restore/shown.js";
import { watchTarget } from "../restore/watched-target.js";

interface Flags extends Omit<OptionsOf<typeof restoreEntries>, "survivingLogs"> {
  readonly at?: string;
  readonly survivingLogs?: string[];
  readonly logs?: string;
  readonly paths?: string[];
}

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("restore"), restoreEntries)
    .description(
      "bring back a database, a store or a folder, as of the latest commit or an earlier one",
    )
    .argument("<repo>")
    .argument(
      "<target>",
      "a new or empty location, unless --replace, --refresh or --follow is given; with --all, a folder",
    )
    .option(
      "--surviving-logs <location>",
      "the lost store's logs, for commits never archived (repeatable)",
      repeatable,
    )
    .addOption(logsOption)
    .addOption(pathOption)
    .action(action(run));
};

async function run(context: Context, repo: string, to: string, flags: Flags): Promise<Outcome> {
  const { logs, paths, ...choices } = flags;
  checkForFolder([to], flags);
  if (flags.takeOver && !flags.replace) {
    throw usageError(
      "--take-over goes with --replace.",
      "To make a restored store the current one, use backup --take-over.",
    );
  }
  const point = pointOf(flags);
  if (flags.all) {
    const { restoreAllInto } = await import("../restore/all.js");
    return restoreAllInto(context, [repo, to], { ...choices, logs }, point);
  }
  const survivingLogs =
    flags.survivingLogs &&
    (await Promise.all(flags.survivingLogs.map((each) => context.locations.driver(each))));
  if (flags.ifAbsent) {
    // An outage of the repository must not keep an app from starting on the data that it has.
    const { target } = await context.target(to, { logs, paths }, {});
    if ((await target.inspect()) === "present") {
      return {
        result: { outcome: "skipped", reason: "target-exists", target: target.location },
        lines: [nothingDone(`${target.location} exists`)],
      };
    }
  }
  await using repository = await whileDerivingKey(
    () => (flags.follow ? repositoryToFollow(context, repo) : context.repository(repo)),
    () => context.locations.preload(to),
  );
  const use = { creates: !flags.dryRun, alsoReads: survivingLogs ?? [] };
  const { target, options } = await context.target(to, { logs, paths }, use);
  const { result, failure } = await watchTarget(target, (watched) =>
    evenIfPending(
      restore(repository, watched, {
        ...options,
        ...choices,
        ...point.options,
        survivingLogs,
        ...(flags.follow ? followingCall(context) : context.longCall),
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
  if (result.outcome === "refreshed") {
    const changed = countOf(result.changedRecords, kind === "sqlite" ? "page" : "record");
    return [
      `${target} is at ${whereItStands(result, kind)}.`,
      `It has timeline ${result.fromTimeline} up to there, with ${changed} changed.`,
    ];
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
