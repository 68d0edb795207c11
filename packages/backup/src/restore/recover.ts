import {
  checkOptions,
  type Driver,
  damaged,
  driverSchema,
  ForwardRecovery,
  type HeldCopy,
  type LongCallOptions,
  longCallEntries,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core/internal";
import * as v from "valibot";
import { type TargetOptions, targetEntries } from "../locations.js";
import { reporterOf } from "../long-call.js";
import { type GoalOptions, goalEntries } from "../options/restore.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { requireArchiveOf } from "../repository/sources.js";
import { copyAt, survivingLogsAt } from "../sources/store-location.js";
import { throwIfPending } from "../unlogged.js";
import { type Archived, CopyLog } from "./copy-log.js";
import { rollForward } from "./execute.js";
import { type Goal, goalOf } from "./goal.js";
import { LaterImages } from "./later-images.js";
import { forkFrom, type Outcome, outcomeOf } from "./result.js";

export interface RecoverOptions extends LongCallOptions, TargetOptions, GoalOptions {
  /** The original's log location. It is only read. */
  readonly survivingLogs?: Driver | undefined;
  /** One that has archived the original's log since the hold. */
  readonly repository?: Repository | undefined;
}

const recoverEntries = {
  ...goalEntries,
  survivingLogs: v.optional(driverSchema),
  repository: v.optional(v.unknown()),
  ...targetEntries,
  ...longCallEntries,
};

/** Rolls a copy that was made under a hold forward, in place. It becomes a store on a new timeline. */
export async function recover(location: Driver, options: RecoverOptions = {}): Promise<Outcome> {
  checkOptions("recover", recoverEntries, options);
  if (options.repository !== undefined) checkRepository(options.repository);
  const goal = goalOf(options);
  const copy = await copyAt(location, options, options.signal);
  let surviving: SurvivingLogs | undefined;
  try {
    surviving = options.survivingLogs && (await survivingLogsAt(options.survivingLogs, options));
    if (surviving && surviving.timeline !== copy.timeline) {
      throw new StillOpenError(
        "FOREIGN_HISTORY",
        `The logs at ${surviving.location} are not those of this copy's original.`,
        {
          hint: "Give the log location of the store that was held.",
        },
      );
    }
    const archived =
      options.repository &&
      (await archiveOf(
        await requireArchiveOf(options.repository, copy.timeline, options.signal),
        copy,
      ));
    return await recoverFrom(copy, archived, surviving, goal, options);
  } finally {
    await Promise.all([surviving?.close(), copy.close()]);
  }
}

async function archiveOf(access: Access, copy: HeldCopy): Promise<Archived> {
  const history = await access.history();
  const timeline = history.findBySource(copy.timeline);
  if (timeline) return { access, timeline, heads: history.headsOf(timeline.latest.member) };
  throw new StillOpenError(
    "FOREIGN_HISTORY",
    "This repository holds no backup of the copy's original.",
    {
      hint: "Give one that does, or the original's logs as surviving logs.",
    },
  );
}

async function recoverFrom(
  copy: HeldCopy,
  archived: Archived | undefined,
  surviving: SurvivingLogs | undefined,
  goal: Goal,
  options: LongCallOptions,
): Promise<Outcome> {
  const log = new CopyLog(copy, surviving, archived);
  const position = await log.find(goal);
  const images = archived && new LaterImages(archived.access, archived.timeline, position);
  const recovery: ForwardRecovery = new ForwardRecovery(copy, copy.state, {
    supply: async (event) => copy.has(event) || ((await images?.supply(event, recovery)) ?? false),
  });
  try {
    await copy.begin(position, recovery);
    await rollForward(log.batches(), recovery, position, reporterOf(options));
    if (recovery.point.position < position)
      throw damaged(`The log no longer reaches position ${position}.`);
    await images?.rewind(recovery);
    const state = await recovery.finish();
    const ancestry = forkFrom(
      archived?.timeline.id ?? copy.timeline,
      copy.ancestry,
      position,
      archived?.heads ?? {},
    );
    const outcome = outcomeOf(state, await copy.finish(state, ancestry));
    throwIfPending(state, outcome);
    return outcome;
  } finally {
    await recovery.settle();
  }
}
