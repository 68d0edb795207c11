import type { BackupResult } from "@stillopen/backup";
import { backupEntries, type OptionsOf } from "@stillopen/backup/internal/options";
import prettyBytes from "pretty-bytes";
import { excludeOption } from "../arguments/folder-flags.js";
import { addSdkFlags } from "../arguments/sdk-flags.js";
import { entriesOf, openEntries } from "../arguments/source-entries.js";
import { enableWalOption, logsOfEachOption, movedOption } from "../arguments/store-flags.js";
import type { Definition, Outcome } from "../command.js";
import type { Context } from "../context.js";
import { EXIT, Failure } from "../failure.js";
import type { SqliteFlags } from "../locations/plugin.js";
import { schemeOf } from "../locations/typed-path.js";
import { contentsOf, withIsoTimes } from "../output/format.js";
import { whileDerivingKey } from "../passphrase/meanwhile.js";

interface Flags extends OptionsOf<typeof backupEntries>, SqliteFlags {
  readonly logs?: string[];
  readonly moved?: boolean;
}

const loadEngine = () => import("@stillopen/backup/internal/backup");

export const define: Definition = (program, action) => {
  addSdkFlags(program.command("backup"), backupEntries)
    .description("back up databases, stores and folders once, while they are in use")
    .usage("[options] <store>... <repo>")
    .argument(
      "[locations...]",
      "the stores and patterns, then the repository, which its first backup creates",
    )
    .option("--no-attach", "do not make the store keep its log for this repository")
    .addOption(enableWalOption)
    .addOption(excludeOption)
    .addOption(logsOfEachOption)
    .addOption(movedOption)
    .action(action(run));
};

async function run(context: Context, locations: string[], flags: Flags): Promise<Outcome> {
  const { entries, repo } = entriesOf(context, locations, flags);
  await using repository = await whileDerivingKey(
    () => context.repository(repo, { creates: true }),
    () =>
      Promise.all([
        loadEngine(),
        ...entries.map(({ location }) => context.locations.preload(location)),
        ...entries
          .filter(({ location }) => schemeOf(location) === "folder")
          .map(async ({ location, flags }) =>
            (await context.pluginSource(location, flags))?.warmUp?.(),
          ),
      ]),
  );
  const sources = await openEntries(context, entries);
  const { logs, moved, enableWal, exclude, ...options } = flags;
  const { backup } = await loadEngine();
  const backups = await backup(sources, repository, { ...options, ...context.longCall });

  const several =
    sources.length > 1 ||
    sources.some((given) => "scan" in ("source" in given ? given.source : given));
  const group = backups.find((made) => made.group)?.group;
  const lines = [
    ...backups.flatMap((made) => linesOf(made, several)),
    ...(group
      ? [
          `To restore them to this common point, give each restore --backup ${group} and its --source, or --all.`,
        ]
      : []),
    ...new Set(backups.map(whatFollows)),
  ];
  if (backups[0]?.createdRepository)
    lines.unshift(`Created the repository ${repository.location}.`);
  const result = withIsoTimes({
    ...(several ? { backups } : backups[0]),
    repository: repository.location,
  });
  return {
    result,
    lines,
    warnings: backups.flatMap(({ warnings }) => warnings),
    failure: ifIncomplete(backups),
  };
}

function ifIncomplete(backups: readonly BackupResult[]): Failure | undefined {
  const incomplete = backups.flatMap((made) => made.incomplete ?? []);
  if (incomplete.length === 0) return undefined;
  const more = incomplete.length > 1 ? " The warnings name the rest." : "";
  return new Failure({
    code: "INCOMPLETE",
    message: `The backup is incomplete. ${incomplete[0]}${more}`,
    hint: "All else is stored, and can be restored. Run it again, or leave such files out with --exclude.",
    details: { incomplete },
    exitCode: EXIT.damaged,
  });
}

function whatFollows({ kind, attached }: BackupResult): string {
  if (kind === "folder") return "To have new files follow within seconds, run `stillopen protect`.";
  if (kind === "sqlite") {
    return attached
      ? "The repository is attached: the commits that `stillopen protect` sees are kept until it has them; `stillopen detach` ends that."
      : "Nothing is kept for this repository. To restore the commits between backups too, run `stillopen protect`.";
  }
  return attached
    ? "The repository is attached: the store keeps its log until the next backup archives it, so that every commit can be restored. The log grows until then, up to --max-backlog; `stillopen detach` ends that."
    : "The repository is not attached: commits between this backup and the next may not be restorable.";
}

function linesOf(made: BackupResult, named: boolean): string[] {
  const { id, source, dataSets, position, parent, fullBecause, keptBytes } = made;
  const of = named ? ` of ${JSON.stringify(source)}` : "";
  const size = prettyBytes(made.copyBytes + made.logBytes);
  return [
    `Backup ${id}${of} is ${made.incomplete ? "incomplete" : "done"}: ${contentsOf(dataSets, made.kind)} at position ${position}, ${size} stored.`,
    ...(parent ? [`It is an increment over backup ${parent}.`] : []),
    ...(fullBecause ? [`It is a full backup, not an increment, because ${fullBecause}.`] : []),
    ...(keptBytes > 0 ? [`It kept ${prettyBytes(keptBytes)} from an interrupted backup.`] : []),
  ];
}
