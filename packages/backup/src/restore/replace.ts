import {
  isStillOpenError,
  type RestoreTarget,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import { backup } from "../backup/backup.js";
import { ArchiveWriter } from "../repository/archive-writer.js";
import type { Access, Repository } from "../repository/repository.js";
import { goalOf, isLatest } from "./goal.js";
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
  const source = target.asSource.bind(target);
  const makeCurrent = () => backup(source(), repository, { takeOver: true, signal, onProgress });
  const access = await repository.require(signal);
  const absent = (await target.inspect().catch(ifCutShort)) === "absent";
  const replacement = absent ? undefined : await target.openReplacement();
  try {
    const logs = replacement?.logs;
    if (replacement && !logs) {
      if (dryRun)
        throw new StillOpenError(
          "RESTORE_INCOMPLETE",
          "An earlier replacement has to be finished first.",
          { hint: "Run it without dryRun." },
        );
      await replacement.swap();
      await makeCurrent();
      return await replace(repository, target, options);
    }

    const own =
      logs &&
      (await access.history()).timelines.findLast(({ latest }) => latest.source === logs.timeline);
    const warnings = logs && !dryRun ? await archiveTail(access, logs, options) : [];
    const timeline = options.timeline ?? (options.backup === undefined ? own?.id : undefined);
    const plan = await planFor(target, access, {
      ...options,
      timeline,
      surviving: dryRun && timeline === own?.id ? logs : undefined,
    });
    if (dryRun) return { outcome: "planned", ...describePlan(plan) };

    const { state, result } = await restoreInto(replacement ?? target, access, plan, options);
    const setAside = await replacement?.swap();
    await makeCurrent().catch((error) => {
      throw notCurrent(error, target.location);
    });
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

function ifCutShort(error: unknown): "present" {
  if (isStillOpenError(error, "RESTORE_INCOMPLETE")) return "present";
  throw error;
}

/** So that what is replaced can itself be restored. Returns warnings. */
async function archiveTail(
  access: Access,
  logs: SurvivingLogs,
  options: RestoreOptions,
): Promise<string[]> {
  const timeline = (await access.history()).timelines.findLast(
    ({ latest }) => latest.source === logs.timeline,
  );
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
