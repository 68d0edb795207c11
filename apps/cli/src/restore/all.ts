import { restore, type SourceRestoreResult, type StoredSource } from "@stillopen/backup";
import type { OptionsOf, restoreEntries } from "@stillopen/backup/internal/options";
import type { RestoreTarget } from "@stillopen/core";
import type { Point } from "../arguments/point-flags.js";
import type { Outcome } from "../command.js";
import type { Context } from "../context.js";
import { usageError } from "../failure.js";
import { schemeOf } from "../locations/typed-path.js";
import { countOf, isoOf, withIsoTimes } from "../output/format.js";
import { followingCall, repositoryToFollow } from "./following.js";

type Flags = Omit<OptionsOf<typeof restoreEntries>, "survivingLogs"> & {
  readonly logs?: string | undefined;
};

const SKIPPED = {
  "target-exists": "it exists",
  "not-backed-up": "its first backup did not finish",
  deleted: "it had been deleted",
  "not-yet-there": "it was first backed up after that time",
  "not-in-backup": "it is not in that backup",
};

/** `restore --all`: each source goes to its name within a folder, or those that fit a pattern go there. */
export async function restoreAllInto(
  context: Context,
  [repo, to]: readonly [repo: string, to: string],
  { logs, ...choices }: Flags,
  point: Point,
): Promise<Outcome> {
  if (logs !== undefined)
    throw usageError("--logs is for one store, not for --all.", "Leave it out.");
  const pattern = await context.pattern(to, {});
  // "sqlite:tenants" means the folder too, since each source's kind is known.
  const hasKind = context.locations.openerOf(to) !== undefined;
  const folder = (hasKind ? to.slice(to.indexOf(":") + 1) : to).replace(/\/+$/, "");
  const locations = new Map<string, string>();
  const targetOf = async ({ name, path, kind }: StoredSource): Promise<RestoreTarget> => {
    if (kind !== "store" && schemeOf(folder) !== undefined) {
      throw usageError(
        `Source ${JSON.stringify(name)} is of kind "${kind}", which restores only to this machine.`,
        "Give a folder as the target.",
      );
    }
    const location = `${kind === "store" ? "" : `${kind}:`}${folder}/${path}`;
    const use = { creates: !choices.dryRun };
    const { target } = await context.target(location, {}, use);
    locations.set(name, target.location);
    return target;
  };

  await using repository = await (choices.follow
    ? repositoryToFollow(context, repo)
    : context.repository(repo));
  const how = {
    ...choices,
    ...point.options,
    all: true,
    signal: context.signal,
    ...(choices.follow && followingCall(context)),
  } as const;
  const results = await restore(repository, pattern ?? targetOf, how);
  const sources = results.map((each) => ({ ...each, target: locations.get(each.source) }));
  const done = results.filter(({ outcome }) => outcome !== "skipped");
  const total = `${choices.dryRun ? "Would restore" : "Restored"} ${countOf(done.length, "source")} to ${to}.`;
  return {
    result: withIsoTimes({ sources, at: point.at }),
    lines: [...point.lines, ...results.map(lineOf), total],
    warnings: results.flatMap((each) => warningsOf(each, point.at !== undefined)),
  };
}

function lineOf(result: SourceRestoreResult): string {
  if (result.outcome === "skipped")
    return `${result.source}: left out, since ${SKIPPED[result.reason]}`;
  const time = result.outcome !== "planned" ? `, committed at ${isoOf(result.time)}` : "";
  const aside =
    "setAside" in result && result.setAside ? `. The old files are kept in ${result.setAside}` : "";
  return `${result.source}: position ${result.position}${time}${aside}`;
}

function warningsOf(result: SourceRestoreResult, isOfPast: boolean): string[] {
  if (result.outcome === "skipped") return [];
  const { source, deletedAt, warnings } = result;
  const deleted =
    deletedAt === undefined || isOfPast
      ? []
      : [`It was deleted at ${isoOf(deletedAt)}. To leave such sources out, give --skip-deleted.`];
  return [...deleted, ...warnings].map((warning) => `${source}: ${warning}`);
}
