import {
  type Batch,
  checkOptions,
  type Driver,
  damaged,
  driverSchema,
  ForwardRecovery,
  type HeldCopy,
  isStillOpenError,
  type LongCallOptions,
  longCallEntries,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import * as v from "valibot";
import { starts } from "../backup/log-since.js";
import { copyAt, survivingLogsAt, type TargetOptions, targetEntries } from "../locations.js";
import { reporterOf } from "../long-call.js";
import { readArchive } from "../repository/archive-reader.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { outOfRange } from "./choose.js";
import { rollForward } from "./execute.js";
import { type Goal, type GoalOptions, goalEntries, goalOf, noSuchMark, Search } from "./goal.js";
import { LaterImages } from "./later-images.js";
import { forkFrom, type Outcome, outcomeOf, throwIfPending } from "./result.js";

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

interface Archived {
  readonly access: Access;
  readonly timeline: Timeline;
  readonly heads: Record<string, number>;
}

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
      (await archiveOf(await options.repository.require(options.signal), copy));
    return await recoverFrom(
      copy,
      archived,
      surviving ?? (archived ? undefined : copy.logs),
      goal,
      options,
    );
  } finally {
    await Promise.all([surviving?.close(), copy.close()]);
  }
}

async function archiveOf(access: Access, copy: HeldCopy): Promise<Archived> {
  const history = await access.history();
  const timeline = history.timelines.findLast(({ latest }) => latest.source === copy.timeline);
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
  logs: SurvivingLogs | undefined,
  goal: Goal,
  options: LongCallOptions,
): Promise<Outcome> {
  const start = copy.state.point;
  if (!archived && !logs) {
    throw new StillOpenError("INVALID_ARGUMENT", "The copy has no logs with it.", {
      hint: "Give the original's as survivingLogs (--surviving-logs), or a repository (--repository).",
    });
  }
  const logsSuffice = logs !== undefined && (await starts(logs.log(start)));
  async function* log(): AsyncGenerator<Batch> {
    const useArchive = archived && !logsSuffice && archived.timeline.head > start.position;
    if (useArchive)
      yield* readArchive(archived.access, archived.timeline, start, archived.timeline.head);
    if (logs) yield* logs.log(useArchive ? archived.timeline.end : start);
  }

  const position = await find(log(), copy, goal, logs, archived);
  const images = archived && new LaterImages(archived.access, archived.timeline, position);
  const recovery: ForwardRecovery = new ForwardRecovery(copy, copy.state, {
    supply: async (event) => copy.has(event) || ((await images?.supply(event, recovery)) ?? false),
  });
  try {
    await copy.begin(position, recovery);
    await rollForward(log(), recovery, position, reporterOf(options));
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

/** Reads the log once without changing anything, so that a goal out of reach leaves the copy as it was. */
async function find(
  log: AsyncIterable<Batch>,
  copy: HeldCopy,
  goal: Goal,
  logs: SurvivingLogs | undefined,
  archived: Archived | undefined,
): Promise<number> {
  const from = copy.state.point;
  const search = new Search(from);
  const own = logs !== undefined && logs === copy.logs;
  await search.through(log, goal).catch((error) => {
    // Logs that were copied while they grew end at their first hole past the hold.
    if (!(own && isStillOpenError(error, "DAMAGED") && search.end.position >= copy.heldAt))
      throw error;
  });
  if (goal.mark !== undefined && search.found === undefined) throw noSuchMark(goal.mark);
  const { end } = search;
  const until =
    logs && !own
      ? Date.now()
      : Math.max(end.time, archived?.timeline.promisedRanges().at(-1)?.until ?? 0);
  const position = search.found ?? end.position;
  const reached =
    search.found !== undefined || (goal.position === undefined && (goal.time ?? 0) <= until);
  if (reached && position >= copy.floor && (goal.time ?? from.time) >= from.time) return position;
  const range = { from: { ...from, position: copy.floor }, to: end, until };
  throw outOfRange(
    { id: copy.timeline },
    goal.time === undefined ? { position: goal.position ?? position } : goal,
    [range],
  );
}
