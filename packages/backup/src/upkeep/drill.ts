import { DRILLS, type DrillTarget, StillOpenError } from "@stillopen/core";
import type { Report } from "../long-call.js";
import type { Access } from "../repository/repository.js";
import type { Timeline } from "../repository/timeline.js";
import { executePlan } from "../restore/execute.js";
import { planRestore } from "../restore/plan.js";
import { type Outcome, outcomeOf } from "../restore/result.js";
import { loadStore, STORE_KIND } from "../sources/store-location.js";
import { throwIfPending } from "../unlogged.js";

export interface DrillResult extends Outcome {
  readonly backup: string;
  /** As `SourceSession.kind`. */
  readonly kind: string;
  readonly durationMs: number;
}

/** Restores a timeline's latest point to a temporary file, reads it all back, and checks it. */
export async function drillTimeline(
  access: Access,
  timeline: Timeline,
  report: Report,
  signal: AbortSignal | undefined,
): Promise<DrillResult> {
  const started = performance.now();
  const dataSets = timeline.backupsOf().length > 0 ? undefined : timeline.latest.chosen;
  const plan = await planRestore(access, { timeline: timeline.id, dataSets });
  const target = await openTarget(plan.backup.kind, signal);
  try {
    const { state } = await executePlan(access, plan, target, report);
    await target.check(state);
    const result = {
      ...outcomeOf(state, timeline.id),
      backup: plan.backup.id,
      kind: plan.backup.kind,
      durationMs: Math.round(performance.now() - started),
    };
    throwIfPending(state, result);
    return result;
  } finally {
    await target.close();
  }
}

/** A drill that checked less than a restore does could pass where that fails. */
async function openTarget(kind: string, signal: AbortSignal | undefined): Promise<DrillTarget> {
  if (kind === STORE_KIND) await loadStore();
  const open = DRILLS.get(kind);
  if (open) return open(signal);
  throw new StillOpenError(
    "UNSUPPORTED",
    `A drill of a backup of kind ${JSON.stringify(kind)} needs the package that restores it.`,
    {
      hint: 'Load that first (--plugin PACKAGE). For SQLite or a folder: import "@stillopen/sqlite" or "@stillopen/folder".',
    },
  );
}
