import {
  isStillOpenError,
  type RestoreTarget,
  type State,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import { backup } from "../backup/backup.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import type { Access, Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { goalOf, isLatest } from "./goal.js";
import type { Plan } from "./plan.js";
import type { RestoreOptions } from "./restore.js";
import { planFor, restoreInto } from "./restore-into.js";
import { describePlan, type RestoreResult, throwIfPending } from "./result.js";

/** Recovery in place: archive the target's tail, restore beside it, swap, and become the current timeline. */
export async function replace(
  repository: Repository,
  target: RestoreTarget,
  options: RestoreOptions,
): Promise<RestoreResult> {
  const { signal, onProgress, dryRun } = options;
  if (!target.openReplacement || !target.asSource) {
    throw new StillOpenError("UNSUPPORTED", `${target.location} cannot be replaced.`, {
      hint: "Restore to a new location.",
    });
  }
  const [source, open] = [target.asSource.bind(target), target.openReplacement.bind(target)];
  const backUp = (takeOver: boolean): Promise<unknown> =>
    backup(source(), repository, { takeOver, signal, onProgress });
  const access = await repository.require(signal);
  const absent = (await target.inspect().catch(ifUnfit)) === "absent";
  let replacement = absent ? undefined : await open();
  let earlierAside: string | undefined;
  try {
    if (replacement && !replacement.logs) {
      if (dryRun) throw cutShortError();
      earlierAside = await replacement.swap();
    }
    // A restored store that is not backed up yet, as after a kill, needs a timeline for its commits.
    const logs = replacement?.logs;
    if (replacement && !dryRun && !(logs && (await timelineOf(access, logs)))) {
      await replacement.close();
      replacement = undefined;
      await backUp(earlierAside !== undefined).catch((error) => {
        if (!isStillOpenError(error, "FOREIGN_HISTORY", "DAMAGED")) throw error;
      });
      replacement = await open();
    }

    const { plan, warnings } = await planBeside(access, target, replacement?.logs, options);
    if (absent) warnings.push(`There was no store at ${target.location} to replace.`);
    if (dryRun) {
      const planned = describePlan(plan);
      return { outcome: "planned", ...planned, warnings: [...warnings, ...planned.warnings] };
    }
    const { state, result } = await restoreInto(replacement ?? target, access, plan, options);
    if (replacement && !options.takeOver) checkNonePending(state);
    const aside = await replacement?.swap();
    // With nothing replaced the target may be mistyped, and the real store still be shipping.
    await backUp(!absent || options.takeOver === true).catch((error) => {
      throw notCurrent(error, target.location);
    });
    if (earlierAside)
      warnings.push(`An earlier replacement was finished first. Its result is now in ${aside}.`);
    const setAside = earlierAside ?? aside;
    const replaced = {
      ...result,
      warnings: [...warnings, ...result.warnings],
      ...(setAside && { setAside }),
    };
    throwIfPending(state, replaced);
    return replaced;
  } finally {
    await replacement?.close();
  }
}

/** A target that is half swapped, or damaged, is just what there is to replace. */
function ifUnfit(error: unknown): "present" {
  if (isStillOpenError(error, "RESTORE_INCOMPLETE", "DAMAGED")) return "present";
  throw error;
}

async function timelineOf(access: Access, logs: SurvivingLogs): Promise<Timeline | undefined> {
  return (await access.history()).findBySource(logs.timeline);
}

/** Unless the user names another, the target's own timeline is meant, its tail included. */
async function planBeside(
  access: Access,
  target: RestoreTarget,
  logs: SurvivingLogs | undefined,
  options: RestoreOptions,
): Promise<{ plan: Plan; warnings: string[] }> {
  const own = logs && (await timelineOf(access, logs));
  const warnings = logs && !options.dryRun ? await archiveTail(access, own, logs, options) : [];
  const byBackup = options.backup !== undefined;
  const timeline = options.timeline ?? (byBackup ? undefined : own?.id);
  // The logs also show that nothing was committed between their last commit and now.
  const ownLogs = own && timeline === own.id && !byBackup && warnings.length === 0;
  const request = { ...options, timeline, surviving: ownLogs ? logs : undefined };
  return { plan: await planFor(target, access, request), warnings };
}

function checkNonePending({ dataSets }: State): void {
  const names = dataSets.flatMap(({ name, pending }) => (pending ? [JSON.stringify(name)] : []));
  if (names.length === 0) return;
  throw new StillOpenError(
    "RECOVERY_PENDING",
    `The result would lack ${names.join(", ")}: loaded without logging, and in no backup since.`,
    { hint: "The target is as it was. Back it up first, or go on with takeOver (--take-over)." },
  );
}

function cutShortError(): StillOpenError {
  const hint = "Run it without dryRun.";
  return new StillOpenError(
    "RESTORE_INCOMPLETE",
    "An earlier replacement has to be finished first.",
    { hint },
  );
}

/** So that what is replaced can itself be restored. Returns warnings. */
async function archiveTail(
  access: Access,
  timeline: Timeline | undefined,
  logs: SurvivingLogs,
  options: RestoreOptions,
): Promise<string[]> {
  const writer = timeline && new ArchiveWriter(access.vault, timeline.id, timeline.end);
  try {
    if (!writer)
      throw new StillOpenError(
        "FOREIGN_HISTORY",
        `This repository holds no backup of what is at ${logs.location}.`,
      );
    for await (const batch of logs.log(writer.end)) await writer.add(batch);
    return [];
  } catch (error) {
    if (!isStillOpenError(error, "FOREIGN_HISTORY", "RETIRED", "DAMAGED")) throw error;
    // Without a target, the user wants the very commits that cannot be had.
    const wanted = error.code === "FOREIGN_HISTORY" || isLatest(goalOf(options));
    if (!wanted || options.takeOver)
      return [
        `The target's last commits are only in the files that were set aside. ${error.message}`,
      ];
    throw new StillOpenError(
      error.code,
      `The target's last commits cannot be archived. ${error.message}`,
      {
        cause: error,
        hint: "Nothing was changed. To replace it all the same, use takeOver (--take-over); its files are kept aside.",
      },
    );
  } finally {
    await writer?.flush();
  }
}

function notCurrent(error: unknown, location: string): unknown {
  if (!isStillOpenError(error)) return error;
  return new StillOpenError(
    error.code,
    `${location} is restored, but is not yet the repository's current timeline. ${error.message}`,
    {
      cause: error,
      hint: "Back it up with takeOver (--take-over) before anything else restores from this repository.",
    },
  );
}
