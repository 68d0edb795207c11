import {
  checkOptions,
  type Driver,
  driverSchema,
  flagSchema,
  isStillOpenError,
  type LongCallOptions,
  naturalSchema,
  type RestoreTarget,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import * as v from "valibot";
import { survivingLogsAt, type TargetOptions, targetEntries, targetOf } from "../locations.js";
import { longCallEntries, reporterOf } from "../long-call.js";
import type { History } from "../repository/history.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { chooseTimeline } from "./choose.js";
import { executePlan } from "./execute.js";
import { planRestore } from "./plan.js";
import { type Time, timeOf, timeSchema } from "./time.js";

export interface RestoreOptions extends LongCallOptions, TargetOptions {
  /** The last commit to include. The default is the latest. */
  readonly position?: number | undefined;
  /** Includes the commits up to this time: a Date, milliseconds since 1970, or ISO 8601. */
  readonly at?: Time | undefined;
  /** The default is the current one. */
  readonly timeline?: string | undefined;
  /** The backup to start from. The default is the last one that ends by the target. */
  readonly backup?: string | undefined;
  /** The source's log location, for the commits that were never archived. It is only read. */
  readonly survivingLogs?: Driver | undefined;
  /** Says what would be done, and writes nothing. */
  readonly dryRun?: boolean | undefined;
  /** Does nothing where the target exists. A half-restored one does not. */
  readonly ifAbsent?: boolean | undefined;
  /** Does nothing where listings succeed and show no backup. */
  readonly ifBackedUp?: boolean | undefined;
}

export interface RestorePlan {
  readonly position: number;
  readonly fromTimeline: string;
  readonly backup: string;
  /** Of the copy, as stored. */
  readonly copyBytes: number;
  /** How many commits are applied to the copy, and how many of those come from surviving logs. */
  readonly commits: number;
  readonly survivingCommits: number;
  readonly warnings: readonly string[];
}

export interface Restored extends RestorePlan {
  readonly outcome: "restored";
  /** Of the last commit. */
  readonly time: number;
  /** The new timeline. */
  readonly timeline: string;
  readonly dataSets: readonly { readonly name: string; readonly count: number }[];
}

export type RestoreResult =
  | Restored
  | (RestorePlan & { readonly outcome: "planned" })
  | { readonly outcome: "skipped"; readonly reason: "target-exists" | "not-backed-up" };

type Unconditional = RestoreOptions & { dryRun?: false; ifAbsent?: false; ifBackedUp?: false };

const restoreEntries = {
  position: v.optional(naturalSchema),
  at: v.optional(timeSchema),
  timeline: v.optional(v.string()),
  backup: v.optional(v.string()),
  survivingLogs: v.optional(driverSchema),
  dryRun: flagSchema,
  ifAbsent: flagSchema,
  ifBackedUp: flagSchema,
  ...targetEntries,
  ...longCallEntries,
};

/** Makes a new store that equals the source at one position, or fails and says why. */
export function restore(
  repository: Repository,
  target: RestoreTarget | Driver,
  options?: Unconditional,
): Promise<Restored>;
export function restore(
  repository: Repository,
  target: RestoreTarget | Driver,
  options: RestoreOptions,
): Promise<RestoreResult>;
export async function restore(
  repository: Repository,
  target: RestoreTarget | Driver,
  options: RestoreOptions = {},
): Promise<RestoreResult> {
  checkOptions("restore", restoreEntries, options);
  checkRepository(repository);
  if (options.position !== undefined && options.at !== undefined) {
    throw new StillOpenError("INVALID_ARGUMENT", "Give a position or a time, not both.");
  }
  const time = options.at === undefined ? undefined : timeOf(options.at);
  const to = targetOf(target, options);
  const exists = { outcome: "skipped", reason: "target-exists" } as const;
  const found = await to.inspect();
  if (found === "present" && options.ifAbsent) return exists;
  if (options.ifBackedUp && (await holdsNoBackup(repository, options.signal))) {
    return { outcome: "skipped", reason: "not-backed-up" };
  }
  if (found !== "absent") throw notEmpty(to.location);

  const access = await repository.require(options.signal);
  const surviving =
    options.survivingLogs && (await survivingLogsAt(options.survivingLogs, options));
  try {
    return await restoreTo(to, repository.location, access, { ...options, time, surviving });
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

interface Request extends RestoreOptions {
  readonly time: number | undefined;
  readonly surviving: SurvivingLogs | undefined;
}

async function restoreTo(
  target: RestoreTarget,
  location: string,
  access: Access,
  request: Request,
): Promise<RestoreResult> {
  const { vault } = access;
  const { time, surviving } = request;
  const history = await access.history();
  const chosen = chooseTimeline(history, location, request.timeline);
  if (surviving) checkLogsBelong(history, chosen, surviving);
  const plan = await planRestore(vault, history, chosen, {
    position: request.position,
    backup: request.backup,
    time,
    surviving,
  });
  const { timeline, backup, position } = plan;
  const planned = {
    position,
    fromTimeline: timeline.id,
    backup: backup.id,
    copyBytes: backup.copyBytes,
    commits: position - backup.recoveryTime.position,
    survivingCommits: Math.max(position - timeline.head, 0),
    warnings: history.unreadable.map(({ error }) => error.message),
  };
  if (request.dryRun) return { outcome: "planned", ...planned };

  const writer = await target.openWriter(request.signal);
  try {
    const state = await executePlan(vault, plan, writer, reporterOf(request));
    const { ancestors, seen } = timeline.standing.ancestry;
    const id = await writer.finish(state, {
      ancestors: [{ timeline: timeline.id, position, time: Date.now() }, ...ancestors],
      seen: { ...seen, ...history.heads },
    });
    const dataSets = state.dataSets.map(({ name, count }) => ({ name, count }));
    return { outcome: "restored", ...planned, time: state.point.time, timeline: id, dataSets };
  } finally {
    await writer.close();
  }
}

async function holdsNoBackup(
  repository: Repository,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const history = await (await repository.find(signal))?.history();
  return !history || history.timelines.length + history.unreadable.length === 0;
}

function checkLogsBelong(history: History, chosen: Timeline, logs: SurvivingLogs): void {
  if (logs.timeline === chosen.latest.source) return;
  const other = history.timelines.find(({ latest }) => latest.source === logs.timeline);
  throw new StillOpenError(
    "FOREIGN_HISTORY",
    `The logs at ${logs.location} are of timeline ${logs.timeline}, not ${chosen.id}.`,
    {
      hint: other
        ? `To restore that one, give --timeline ${other.id}.`
        : "This repository holds no backup of that store.",
    },
  );
}

function notEmpty(location: string): StillOpenError {
  return new StillOpenError("NOT_EMPTY", `${location}, or its log location, already holds data.`, {
    hint: "Restore to a new or empty location. Nothing was changed.",
  });
}
