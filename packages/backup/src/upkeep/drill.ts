import { Tallies } from "@stillopen/core";
import type { Report } from "../long-call.js";
import { ScratchTarget } from "../past/scratch-target.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { executePlan } from "../restore/execute.js";
import { planRestore } from "../restore/plan.js";
import { type Outcome, outcomeOf, throwIfPending } from "../restore/result.js";

export interface DrillResult extends Outcome {
  readonly backup: string;
  readonly durationMs: number;
}

/** Restores a timeline's latest point to a temporary file, reads it all back, and checks it. */
export async function drillTimeline(
  access: Access,
  timeline: Timeline,
  report: Report,
): Promise<DrillResult> {
  const started = performance.now();
  const dataSets = timeline.backupsOf().length > 0 ? undefined : timeline.latest.chosen;
  const plan = await planRestore(access, { timeline: timeline.id, dataSets });
  const target = new ScratchTarget();
  try {
    const { state } = await executePlan(access, plan, target, report);
    const tallies = new Tallies();
    for await (const entries of target.map.entries()) {
      for (const { key, value } of entries) tallies.change(key, undefined, value);
    }
    tallies.check(state.dataSets, "The drill's copy", "Take a new full backup.");
    const result = {
      ...outcomeOf(state, timeline.id),
      backup: plan.backup.id,
      durationMs: Math.round(performance.now() - started),
    };
    throwIfPending(state, result);
    return result;
  } finally {
    await target.map.close();
  }
}
