import type { State, TargetWriter } from "@stillopen/core";
import { sizeOfRun, streamRun, type Vault } from "@stillopen/objects";
import type { Report } from "../long-call.js";
import { contentsSchema, controlSchema, nameOf } from "../repository/manifest.js";
import { ForwardRecovery } from "./forward-recovery.js";
import { withEarlierBackup, withLastGood } from "./last-good.js";
import { logOf, type Plan } from "./plan.js";

/** Loads the copy, rolls it forward to the plan's position, and checks it. The target stays unusable. */
export async function executePlan(
  vault: Vault,
  plan: Plan,
  target: TargetWriter,
  report: Report,
): Promise<State> {
  const { timeline, backup, position } = plan;
  const inCopy = (error: unknown): never => {
    throw withEarlierBackup(error, timeline, backup, position);
  };
  const control = await vault.requireJson(nameOf.control(backup.id), controlSchema).catch(inCopy);
  const recovery = new ForwardRecovery(target, control);
  try {
    await loadCopy(vault, backup.id, recovery, report).catch(inCopy);
    const start = control.point.position;
    try {
      for await (const batch of logOf(vault, plan)) {
        await recovery.apply(batch, position);
        const reached = recovery.point.position;
        await report({
          step: "forward-recovery",
          position: reached,
          done: reached - start,
          total: position - start,
          unit: "commits",
        });
      }
    } catch (error) {
      throw withLastGood(error, timeline, recovery.point.position);
    }
    const state = await recovery.finish().catch(inCopy);
    await report({ step: "check", position });
    return state;
  } finally {
    await recovery.settle();
  }
}

async function loadCopy(
  vault: Vault,
  backup: string,
  recovery: ForwardRecovery,
  report: Report,
): Promise<void> {
  const { run } = await vault.requireJson(nameOf.contents(backup), contentsSchema);
  const total = sizeOfRun(run);
  let done = 0;
  await report({ step: "load", done, total, unit: "bytes", bytes: done });
  for await (const { part, entries } of streamRun(vault, run)) {
    await recovery.load(entries);
    done += part.size;
    await report({ step: "load", done, total, unit: "bytes", bytes: done });
  }
}
