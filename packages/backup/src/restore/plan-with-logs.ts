import { isStillOpenError, StillOpenError, type SurvivingLogs } from "@stillopen/core";
import type { History } from "../repository/history.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { type Goal, goalOf, noSuchMark, Search } from "./goal.js";
import { withLastGoodPosition } from "./last-good.js";
import { outOfRange } from "./out-of-range.js";
import { endOfPlan, type Plan, type PlanRequest, planRestore } from "./plan.js";

type Origin = NonNullable<SurvivingLogs["origin"]>;

/**
 * Plans a restore with the logs of a store, and of the stores that it was restored from. One that was
 * lost before its first backup is its parent up to the fork, and then its own logs.
 */
export async function planWithLogs(
  access: Access,
  request: PlanRequest,
  given: readonly SurvivingLogs[],
): Promise<Plan> {
  const last = youngestOf(given);
  if (!last?.origin) return planRestore(access, { ...request, surviving: last });
  const planner = new LostStorePlanner(
    access,
    await access.history({ from: Infinity }),
    request,
    given,
  );
  if (planner.isBackedUp(last) || (request.timeline ?? last.timeline) !== last.timeline)
    return planRestore(access, { ...request, surviving: last });
  return planner.through(last, last.origin, goalOf(request));
}

function youngestOf(given: readonly SurvivingLogs[]): SurvivingLogs | undefined {
  const descends = (logs: SurvivingLogs, from: SurvivingLogs): boolean =>
    logs.origin?.ancestry.ancestors.some(({ timeline }) => timeline === from.timeline) ?? false;
  const youngest = given.find((logs) =>
    given.every((other) => other === logs || descends(logs, other)),
  );
  if (youngest || given.length === 0) return youngest;
  throw new StillOpenError(
    "FOREIGN_HISTORY",
    `The logs at ${given.map(({ location }) => location).join(" and ")} are not one line of descent.`,
    { hint: "Give the lost store's logs, and only those of stores that it was restored from." },
  );
}

/** Plans through stores that were each restored from the one before, and lost before a backup of their own. */
class LostStorePlanner {
  readonly #access: Access;
  readonly #history: History;
  readonly #request: PlanRequest;
  readonly #given: readonly SurvivingLogs[];

  constructor(
    access: Access,
    history: History,
    request: PlanRequest,
    given: readonly SurvivingLogs[],
  ) {
    this.#access = access;
    this.#history = history;
    this.#request = request;
    this.#given = given;
  }

  isBackedUp({ timeline }: SurvivingLogs): boolean {
    return this.#backedUpAs(timeline) !== undefined;
  }

  async through(logs: SurvivingLogs, origin: Origin, goal: Goal): Promise<Plan> {
    const { point, ancestry } = origin;
    const { time: leftAt = 0, partial } = ancestry.ancestors[0] ?? {};
    if (partial) throw partialError(logs);
    if ((goal.position ?? Infinity) < point.position || (goal.time ?? Infinity) < leftAt)
      return this.#ofParent(logs, origin, goal);

    const now = Date.now();
    const search = new Search(point);
    await search.through(logs.log(point), goal).catch((error) => {
      throw withLastGoodPosition(notJoining(error), search.end.position);
    });
    const { found, end } = search;
    if (found === undefined && goal.mark !== undefined) {
      const plan = await this.#ofParent(logs, origin, goal);
      if (endOfPlan(plan) > point.position) throw noSuchMark(goal.mark);
      return plan;
    }
    const beyond = goal.position !== undefined || (goal.time ?? 0) > Math.max(now, end.time);
    if (found === undefined && beyond)
      throw outOfRange({ id: logs.timeline }, goal, [{ from: point, to: end, until: now }]);

    const plan = await this.#ofParent(logs, origin, { position: point.position }).catch((error) => {
      throw isStillOpenError(error, "OUT_OF_RANGE") ? forkOutOfReach(logs, origin, error) : error;
    });
    const sequel = { logs, ...origin, position: found ?? end.position };
    return { ...plan, sequels: [...(plan.sequels ?? []), sequel] };
  }

  async #ofParent(child: SurvivingLogs, origin: Origin, goal: Goal): Promise<Plan> {
    const id = origin.ancestry.ancestors[0]?.timeline;
    const timeline = this.#backedUpAs(id);
    const logs = this.#given.find((each) => each.timeline === (timeline?.latest.source ?? id));
    if (!timeline && logs?.origin) {
      // Each is used once, so that origins which name one another come to an end.
      const rest = this.#given.filter((each) => each !== logs);
      return new LostStorePlanner(this.#access, this.#history, this.#request, rest).through(
        logs,
        logs.origin,
        goal,
      );
    }
    if (!timeline) throw forkOutOfReach(child, origin);
    const { position, time: at, mark } = goal;
    const point = { timeline: timeline.id, position, at, mark };
    return planRestore(this.#access, { ...this.#request, ...point, surviving: logs });
  }

  #backedUpAs(id: string | undefined): Timeline | undefined {
    if (id === undefined) return undefined;
    const timeline = this.#history.find(id) ?? this.#history.findBySource(id);
    return timeline?.backupsOf(this.#request.dataSets).length ? timeline : undefined;
  }
}

function notJoining(error: unknown): unknown {
  if (!isStillOpenError(error, "RETIRED")) return error;
  const message = `The store was never backed up, and its logs no longer go back to its restore. ${error.message}`;
  return new StillOpenError("DAMAGED", message, { cause: error });
}

function forkOutOfReach(
  { location }: SurvivingLogs,
  { ancestry, point }: Origin,
  cause?: StillOpenError,
): StillOpenError {
  const from = `The logs at ${location} start at position ${point.position} of timeline ${ancestry.ancestors[0]?.timeline}`;
  return new StillOpenError(
    cause?.code ?? "FOREIGN_HISTORY",
    cause ? `${from}. ${cause.message}` : `${from}, of which this repository holds no backup.`,
    {
      cause,
      hint: "Check the repository. If that store was restored with surviving logs, give those too (--surviving-logs, once for each).",
      details: cause?.details,
    },
  );
}

function partialError({ location }: SurvivingLogs): StillOpenError {
  return new StillOpenError(
    "UNSUPPORTED",
    `The logs at ${location} are of a store that was restored with only some data sets, and has no backup here.`,
    { hint: "They join only a backup of that store. Give the repository that has one." },
  );
}
