import {
  checkOptions,
  type Driver,
  driverSchema,
  flagSchema,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  type RestoreTarget,
  StillOpenError,
} from "@stillopen/core";
import * as v from "valibot";
import { namesSchema } from "../backup/backup.js";
import { survivingLogsAt, type TargetOptions, targetEntries, targetOf } from "../locations.js";
import { checkRepository, type Repository } from "../repository/repository.js";
import { goalOf, type PointOptions, pointEntries } from "./goal.js";
import { replace } from "./replace.js";
import { planFor, restoreInto } from "./restore-into.js";
import { describePlan, type Restored, type RestoreResult, throwIfPending } from "./result.js";

export interface RestoreOptions extends LongCallOptions, TargetOptions, PointOptions {
  /** Restores only these. */
  readonly dataSets?: readonly string[] | undefined;
  /** The source's log location, for the commits that were never archived. It is only read. */
  readonly survivingLogs?: Driver | undefined;
  /** Says what would be done, and writes nothing. */
  readonly dryRun?: boolean | undefined;
  /** Does nothing where the target exists. A half-restored one does not. */
  readonly ifAbsent?: boolean | undefined;
  /** Does nothing where listings succeed and show no backup. */
  readonly ifBackedUp?: boolean | undefined;
  /** Takes the place of a closed target, keeps its files aside, and becomes the current timeline. */
  readonly replace?: boolean | undefined;
  /** Lets `replace` go on where the target's own commits cannot be archived to this repository. */
  readonly takeOver?: boolean | undefined;
}

type Target = RestoreTarget | Driver;
type Unconditional = RestoreOptions & { dryRun?: false; ifAbsent?: false; ifBackedUp?: false };

const restoreEntries = {
  ...pointEntries,
  dataSets: namesSchema,
  survivingLogs: v.optional(driverSchema),
  dryRun: flagSchema,
  ifAbsent: flagSchema,
  ifBackedUp: flagSchema,
  replace: flagSchema,
  takeOver: flagSchema,
  ...targetEntries,
  ...longCallEntries,
};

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
  target: Target,
  options: RestoreOptions = {},
): Promise<RestoreResult> {
  checkOptions("restore", restoreEntries, options);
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
  const to = targetOf(target, options);
  const exists = { outcome: "skipped", reason: "target-exists" } as const;
  const found = options.replace ? undefined : await to.inspect();
  if (found === "present" && options.ifAbsent) return exists;
  if (options.ifBackedUp && (await holdsNoBackup(repository, options.signal))) {
    return { outcome: "skipped", reason: "not-backed-up" };
  }
  if (options.replace) return replace(repository, to, options);
  if (found !== "absent") {
    throw new StillOpenError(
      "NOT_EMPTY",
      `${to.location}, or its log location, already holds data.`,
      {
        hint: "Restore to a new or empty location, or use replace (--replace). Nothing was changed.",
      },
    );
  }

  const access = await repository.require(options.signal);
  const surviving =
    options.survivingLogs && (await survivingLogsAt(options.survivingLogs, options));
  try {
    const plan = await planFor(to, access, { ...options, surviving });
    if (options.dryRun) return { outcome: "planned", ...describePlan(plan) };
    const { state, result } = await restoreInto(to, access, plan, options);
    throwIfPending(state, result);
    return result;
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
    await surviving?.close();
  }
}

async function holdsNoBackup(
  repository: Repository,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const history = await (await repository.find(signal))?.history();
  return !history || history.timelines.length + history.unreadable.length === 0;
}
