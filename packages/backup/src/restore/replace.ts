import {
  isStillOpenError,
  type RestoreTarget,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import { backup } from "../backup/backup.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import type { Access, Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { refuseToSwapIfPending, throwIfPending } from "../unlogged.js";
import { goalOf, isLatest } from "./goal.js";
import { awaitsFirstBackup, type Incumbent, incumbentOf, isRelated } from "./incumbent.js";
import type { Plan } from "./plan.js";
import type { RestoreOptions } from "./restore-into.js";
import { planFor, restoreInto } from "./restore-into.js";
import { describePlan, type RestoreResult } from "./result.js";

/**
 * Recovery in place: restore beside the target, and swap. The repository's own source also has its tail
 * archived first, and becomes the current timeline. For any other target the repository is only read.
 */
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
  let incumbent = absent ? undefined : await incumbentOf(source(), access.ids);
  let replacement = absent ? undefined : await open();
  let earlierAside: string | undefined;
  /** What is done to the target as a source needs its lock released. */
  const unlocked = async (work: () => Promise<unknown>): Promise<void> => {
    await replacement?.close();
    replacement = undefined;
    await work();
    replacement = await open();
  };
  try {
    if (replacement && !replacement.logs) {
      if (dryRun) throw cutShortError();
      earlierAside = await replacement.swap();
      await unlocked(async () => {
        incumbent = await incumbentOf(source(), access.ids);
      });
    }
    if (incumbent && !dryRun && awaitsFirstBackup(await access.history(), incumbent)) {
      await unlocked(() =>
        backUp(false).catch((error) => {
          if (!isStillOpenError(error, "FOREIGN_HISTORY", "DAMAGED")) throw error;
        }),
      );
    }

    const { plan, warnings, isOwn } = await planBeside(
      access,
      target,
      replacement?.logs,
      incumbent,
      options,
    );
    if (absent) warnings.push(`There was no store at ${target.location} to replace.`);
    if (dryRun) {
      const planned = describePlan(plan, access.vault);
      return { outcome: "planned", ...planned, warnings: [...warnings, ...planned.warnings] };
    }
    const { state, result } = await restoreInto(
      replacement ?? target,
      access,
      plan,
      options,
      isOwn,
    );
    if (replacement && !options.takeOver) refuseToSwapIfPending(state);
    const aside = await replacement?.swap();
    if (isOwn) {
      await backUp(true).catch((error) => {
        throw notCurrent(error, target.location);
      });
    }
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

/** Unless the user names another, the target's own timeline is meant, its tail included. */
async function planBeside(
  access: Access,
  target: RestoreTarget,
  logs: SurvivingLogs | undefined,
  incumbent: Incumbent | undefined,
  options: RestoreOptions,
): Promise<{ plan: Plan; warnings: string[]; isOwn: boolean }> {
  const history = await access.history();
  const known = logs && !incumbent?.isCopy ? history.findBySource(logs.timeline) : undefined;
  // A source that has been displaced must not take the repository back unasked.
  const isOwn =
    known !== undefined && (history.current.includes(known) || options.takeOver === true);
  const warnings: string[] = [];
  if (logs && isOwn) {
    if (!options.dryRun) warnings.push(...(await archiveTail(access, known, logs, options)));
  } else if (logs) {
    if (!known && !options.takeOver && !(incumbent && isRelated(history, incumbent)))
      throw strangerError(logs);
    warnings.push(
      `${target.location} is not this repository's current source, so the repository is left as it is. Any commits of its own are only in the files that are set aside.`,
    );
  }
  const byBackup = options.backup !== undefined;
  const timeline = options.timeline ?? (byBackup ? undefined : known?.id);
  // The logs also show that nothing was committed between their last commit and now.
  const ownLogs = isOwn && timeline === known.id && !byBackup && warnings.length === 0;
  const request = { ...options, timeline, surviving: ownLogs ? logs : undefined };
  return { plan: await planFor(target, access, request), warnings, isOwn };
}

function strangerError({ location }: SurvivingLogs): StillOpenError {
  return new StillOpenError(
    "FOREIGN_HISTORY",
    `This repository holds no backup of what is at ${location}.`,
    {
      hint: "Nothing was changed. To replace it all the same, use takeOver (--take-over); its files are kept aside.",
    },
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
  timeline: Timeline,
  logs: SurvivingLogs,
  options: RestoreOptions,
): Promise<string[]> {
  const writer = new ArchiveWriter(access.vault, timeline.id, timeline.end);
  try {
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
    await writer.flush();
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
