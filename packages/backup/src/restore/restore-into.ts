import {
  dataSetNotFound,
  type LongCallOptions,
  type RestoreTarget,
  type State,
  StillOpenError,
  type SurvivingLogs,
  type WriterOptions,
} from "@stillopen/core/internal";
import { expectWork } from "@stillopen/objects/internal";
import type { TargetOptions } from "../locations.js";
import { reporterOf } from "../long-call.js";
import type { OptionsOf } from "../options/option.js";
import type { restoreEntries } from "../options/restore.js";
import type { Access } from "../repository/repository.js";
import { executePlan } from "./execute.js";
import type { Plan, PlanRequest } from "./plan.js";
import { planWithLogs } from "./plan-with-logs.js";
import { logOf, logOfSequel } from "./planned-log.js";
import { describePlan, forkFrom, outcomeOf, type Restored } from "./result.js";

export interface RestoreOptions
  extends OptionsOf<typeof restoreEntries>,
    TargetOptions,
    LongCallOptions {}

/** A plan whose backup suits the target. */
export async function planFor(
  target: Pick<RestoreTarget, "kind" | "location">,
  access: Access,
  request: PlanRequest,
  logs: readonly SurvivingLogs[] = request.surviving ? [request.surviving] : [],
): Promise<Plan> {
  const plan = await planWithLogs(access, request, logs);
  const { kind } = plan.backup;
  if (kind === target.kind) return checkNames(access, plan);
  throw new StillOpenError(
    "UNSUPPORTED",
    `This is a backup of kind "${kind}", and ${target.location} takes kind "${target.kind}".`,
    {
      hint: "A store restores to a location, and any other kind to KIND:PATH, such as sqlite:app.db.",
    },
  );
}

/** A mistyped name must fail before the target is touched, and in a dry run too. */
async function checkNames(access: Access, plan: Plan): Promise<Plan> {
  const { names = [], backup, sequels = [] } = plan;
  const missing = new Set(
    names.filter((name) => !backup.dataSets.some((has) => has.name === name)),
  );
  const logs = [
    { batches: logOf(access, plan), through: plan.position },
    ...sequels.map((sequel) => ({ batches: logOfSequel(sequel), through: sequel.position })),
  ];
  let reached = backup.end.position;
  for (const { batches, through } of logs) {
    if (missing.size === 0 || through <= reached) continue;
    for await (const { commits } of batches) {
      for (const event of commits.flatMap((each) => (each.position <= through ? each.events : [])))
        if (event.type === "create" || event.type === "load") missing.delete(event.name);
      if (missing.size === 0) break;
    }
    reached = through;
  }
  const [unknown] = missing;
  if (unknown !== undefined) throw dataSetNotFound(unknown);
  return plan;
}

export async function restoreInto(
  target: Pick<RestoreTarget, "openWriter">,
  access: Access,
  plan: Plan,
  options: LongCallOptions & WriterOptions,
  inPlace = false,
): Promise<{ state: State; result: Restored }> {
  const { history, timeline, position, names } = plan;
  const base = timeline.backups.findLast(({ parent, end }) => !parent && end.position <= position);
  expectWork(base?.copyBytes ?? 0);
  const writer = await target.openWriter(options.signal, { unchecked: options.unchecked });
  try {
    const { state } = await executePlan(access, plan, writer, reporterOf(options));
    const { ancestry, member } = timeline.standing;
    const how = { partial: names !== undefined || writer.ranges !== undefined, inPlace };
    const sequel = plan.sequels?.at(-1);
    // It stands in for the lost store, so what was news to that one is news to it.
    const forked = sequel
      ? forkFrom(sequel.logs.timeline, sequel.ancestry, sequel.position, {}, how)
      : forkFrom(timeline.id, ancestry, position, history.headsOf(member), how);
    const id = await writer.finish(state, forked);
    const described = describePlan(plan, access.vault);
    const warnings = [...described.warnings, ...(writer.warnings?.() ?? [])];
    const whole = outcomeOf(state, id);
    const dataSets = writer.kept?.() ?? whole.dataSets;
    return { state, result: { outcome: "restored", ...described, ...whole, dataSets, warnings } };
  } finally {
    await writer.close();
  }
}

export async function notEmpty(target: RestoreTarget): Promise<Error> {
  return (
    (await target.explainNotEmpty?.()) ??
    new StillOpenError("NOT_EMPTY", `${target.location} already holds data. Nothing was changed.`, {
      hint: "Restore to a new or empty location, or use replace (--replace).",
    })
  );
}
