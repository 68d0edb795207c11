import {
  checkOptions,
  type Driver,
  isStillOpenError,
  longCallEntries,
  type RestoreTarget,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core/internal";
import { targetEntries, targetOf } from "../locations.js";
import { restoreEntries } from "../options/restore.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { ofSilenceBefore } from "../repository/silence.js";
import { chooseSource } from "../repository/sources.js";
import { isPattern } from "../sources/given.js";
import { survivingLogsAt } from "../sources/store-location.js";
import { followAll } from "../standby/follow-all.js";
import { checkStandbyOptions, keepCurrent } from "../standby/standby.js";
import { throwIfPending } from "../unlogged.js";
import { holdsNoBackup } from "./first-deploy.js";
import { goalOf, isLatest } from "./goal.js";
import { needsWholeLog, type Plan } from "./plan.js";
import { replace } from "./replace.js";
import { restoreAll, type SourceRestoreResult, type Targets } from "./restore-all.js";
import { notEmpty, planFor, type RestoreOptions, restoreInto } from "./restore-into.js";
import { describePlan, type Restored, type RestoreResult } from "./result.js";

type Target = RestoreTarget | Driver;
type Unconditional = RestoreOptions & {
  dryRun?: false;
  ifAbsent?: false;
  ifBackedUp?: false;
  refresh?: false;
  follow?: false;
};

/** Restores every source. One that fails is thrown once the rest are done. */
export function restore(
  repository: Repository,
  targets: Targets,
  options: RestoreOptions & { all: true },
): Promise<SourceRestoreResult[]>;
/** Makes a new store that equals the source at one position, or fails and says why. */
export function restore(
  repository: Repository,
  target: Target,
  options?: Unconditional,
): Promise<Restored>;
export function restore(
  repository: Repository,
  target: Target,
  options: RestoreOptions,
): Promise<RestoreResult>;
export async function restore(
  repository: Repository,
  target: Target | Targets,
  options: RestoreOptions = {},
): Promise<RestoreResult | SourceRestoreResult[]> {
  checkOptions("restore", { ...restoreEntries, ...targetEntries, ...longCallEntries }, options);
  checkRepository(repository);
  goalOf(options);
  if (options.replace && (options.ifAbsent || options.dataSets || options.survivingLogs)) {
    throw new StillOpenError(
      "INVALID_ARGUMENT",
      "replace restores the whole target, with the target's own logs.",
      {
        hint: "It does not go with ifAbsent, dataSets or survivingLogs.",
      },
    );
  }
  checkStandbyOptions(repository, options);
  if (options.all && options.follow) return followAll(repository, target as Targets, options);
  if (options.replace) repository.checkWritable();
  const explained: typeof restoreOne = (...given) =>
    repository.explaining(options.signal, () => restoreOne(...given));
  if (options.all) return restoreAll(repository, target as Targets, options, explained);
  if (!options.skipDeleted && !isPattern(target))
    return explained(repository, target as Target, options);
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    "A pattern as the target, and skipDeleted, go with all (--all).",
    {
      hint: "To restore one source, give its own target, and name it with the source option (--source).",
    },
  );
}

async function restoreOne(
  whole: Repository,
  target: Target,
  options: RestoreOptions,
): Promise<RestoreResult> {
  const to = await targetOf(target, options);
  if (options.refresh || options.follow) return keepCurrent(whole, to, options);
  const exists = { outcome: "skipped", reason: "target-exists" } as const;
  const found = options.replace ? undefined : await to.inspect();
  if (found === "present" && options.ifAbsent) return exists;
  if (found === "occupied") throw await notEmpty(to);
  const repository = await chooseSource(whole, options, options.ifBackedUp);
  if (options.ifBackedUp && (await holdsNoBackup(repository, options.signal))) {
    return { outcome: "skipped", reason: "not-backed-up" };
  }
  if (options.replace) return replace(repository, to, options);
  if (found === "present") throw await notEmpty(to);

  const access = await repository.require(options.signal);
  const surviving: SurvivingLogs[] = [];
  try {
    for (const location of [options.survivingLogs ?? []].flat())
      surviving.push(await survivingLogsAt(location, options));
    const plan = await planFor(to, access, options, surviving);
    const described = describePlan(plan, access.vault);
    const warnings = [
      ...described.warnings,
      ...(surviving.length > 0 ? [] : ofLaterCommits(plan, options)),
      ...(await ofSilenceBefore(repository.asOf, access, plan)),
    ];
    if (options.dryRun) return { outcome: "planned", ...described, warnings };
    const { state, result } = await restoreInto(to, access, plan, options).catch(async (error) => {
      if (!needsWholeLog(plan, error)) throw error;
      const whole = await planFor(to, access, { ...options, wholeLog: true }, surviving);
      return restoreInto(to, access, whole, options);
    });
    const restored = { ...result, warnings: [...new Set([...warnings, ...result.warnings])] };
    throwIfPending(state, restored);
    return restored;
  } catch (error) {
    // Another restore may have finished while this one waited for the target.
    if (
      options.ifAbsent &&
      isStillOpenError(error, "NOT_EMPTY") &&
      (await to.inspect()) === "present"
    )
      return exists;
    throw error;
  } finally {
    await Promise.all(surviving.map((logs) => logs.close()));
  }
}

/** Whoever asks for the latest point wants every commit, and may not know that more can be had. */
function ofLaterCommits({ timeline, position }: Plan, options: RestoreOptions): string[] {
  const { logsAt } = timeline.latest;
  if (logsAt === undefined || options.backup !== undefined || !isLatest(goalOf(options))) return [];
  return [
    `The store kept its logs apart, at ${logsAt}. If they survive, they may have commits after position ${position}: to get those, restore with them as surviving logs (--surviving-logs).`,
  ];
}
