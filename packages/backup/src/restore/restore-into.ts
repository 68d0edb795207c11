import {
  type LongCallOptions,
  type RestoreTarget,
  type State,
  StillOpenError,
} from "@stillopen/core";
import { reporterOf } from "../long-call.js";
import type { Access } from "../repository/repository.js";
import { executePlan } from "./execute.js";
import { type Plan, type PlanRequest, planRestore } from "./plan.js";
import { describePlan, forkFrom, outcomeOf, type Restored } from "./result.js";

/** A plan whose backup suits the target. */
export async function planFor(
  target: Pick<RestoreTarget, "kind" | "location">,
  access: Access,
  request: PlanRequest,
): Promise<Plan> {
  const plan = await planRestore(access, request);
  const { kind } = plan.backup;
  if (kind === target.kind) return plan;
  throw new StillOpenError(
    "UNSUPPORTED",
    `This is a backup of kind "${kind}", and ${target.location} takes kind "${target.kind}".`,
    {
      hint: "A store restores to a location, and a SQLite database to sqlite:path.",
    },
  );
}

export async function restoreInto(
  target: Pick<RestoreTarget, "openWriter">,
  access: Access,
  plan: Plan,
  options: LongCallOptions,
): Promise<{ state: State; result: Restored }> {
  const { history, timeline, position, names } = plan;
  const writer = await target.openWriter(options.signal);
  try {
    const { state } = await executePlan(access, plan, writer, reporterOf(options));
    const { ancestry, member } = timeline.standing;
    const forked = forkFrom(timeline.id, ancestry, position, history.headsOf(member));
    const id = await writer.finish(state, names ? { ...forked, partial: true } : forked);
    return {
      state,
      result: { outcome: "restored", ...describePlan(plan), ...outcomeOf(state, id) },
    };
  } finally {
    await writer.close();
  }
}
