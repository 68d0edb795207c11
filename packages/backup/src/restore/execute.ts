import {
  type Batch,
  dataSetNotFound,
  ForwardRecovery,
  isStillOpenError,
  type RecoveryTarget,
  type State,
} from "@stillopen/core/internal";
import { sizeOfRun } from "@stillopen/objects/internal";
import { forwardProgress, type Report } from "../long-call.js";
import { ifPruned } from "../repository/overtaken.js";
import type { Access } from "../repository/repository.js";
import { chainOf, StoredCopy } from "../repository/stored-copy.js";
import { findContradiction } from "./contradiction.js";
import { withContradiction, withEarlierBackup, withLastGood } from "./last-good.js";
import { LaterImages } from "./later-images.js";
import type { Plan } from "./plan.js";
import { logOf, logOfSequel } from "./planned-log.js";

export interface Recovered {
  readonly state: State;
  readonly copy: StoredCopy;
}

export interface ExecuteOptions {
  /** The copy stays in the repository, and the target gets only what lies over it. */
  readonly inPlace?: boolean;
  /** Puts the copy in a target that is not empty, and tells the recovery of its tallies. */
  readonly load?: (copy: StoredCopy, recovery: ForwardRecovery) => Promise<void>;
}

/** Loads the copy, rolls it forward to the plan's position, and checks it. */
export async function executePlan(
  access: Access,
  plan: Plan,
  target: RecoveryTarget,
  report: Report,
  { inPlace = false, load }: ExecuteOptions = {},
): Promise<Recovered> {
  const { timeline, backup, position, names } = plan;
  const { vault } = access;
  const lost = plan.history.unreadable.find(({ id }) =>
    timeline.backups.some(({ parent }) => parent === id),
  );
  let chain = [backup];
  const inCopy = ifPruned(access, backup, (error) =>
    withEarlierBackup(error, timeline, chain, position),
  );
  try {
    chain = chainOf(timeline, backup);
  } catch (error) {
    await inCopy(lost?.error ?? error);
  }
  const copy = await StoredCopy.open(vault, chain).catch(inCopy);
  const images = new LaterImages(access, timeline, position);
  const recovery: ForwardRecovery = new ForwardRecovery(target, copy.state, {
    names,
    checked: !inPlace && !target.ranges,
    supply: async (event) => copy.late.includes(event.dataSet) || images.supply(event, recovery),
  });
  try {
    if (load) await load(copy, recovery).catch(inCopy);
    else if (!inPlace) await loadCopy(copy, names, target.ranges, recovery, report).catch(inCopy);
    await rollForward(logOf(access, plan), recovery, position, report).catch((error) => {
      throw withLastGood(error, timeline, recovery.point.position);
    });
    await images.rewind(recovery);
    for (const sequel of plan.sequels ?? [])
      await rollForward(logOfSequel(sequel), recovery, sequel.position, report);
    const state = await recovery.finish().catch(async (error) => {
      const isMismatch = isStillOpenError(error, "DAMAGED") && "dataSet" in error.details;
      if (!isMismatch) return inCopy(error);
      const first = await findContradiction(access, plan, report).catch((trouble) => {
        // The failed check is what the caller has to hear of.
        if (isStillOpenError(trouble, "ABORTED")) throw trouble;
      });
      if (first === undefined) return inCopy(error);
      throw withContradiction(error, timeline, first);
    });
    const unknown = names?.find((name) => !state.dataSets.some((each) => each.name === name));
    if (unknown !== undefined) throw dataSetNotFound(unknown);
    await report({ step: "check", position });
    return { state, copy };
  } finally {
    await recovery.settle();
  }
}

async function loadCopy(
  copy: StoredCopy,
  names: Plan["names"],
  ranges: RecoveryTarget["ranges"],
  recovery: ForwardRecovery,
  report: Report,
): Promise<void> {
  const ids = copy.idsOf(names);
  const total = sizeOfRun(copy.runsOf(ids, ranges).flat());
  let [done, told] = [0, 0];
  const tell = (): Promise<void> => {
    told = done;
    return report({ step: "load", done, total, unit: "bytes", bytes: done });
  };
  await tell();
  const countPart = ({ size }: { size: number }): void => {
    done += size;
  };
  for await (const block of copy.blocks(ids, countPart, ranges)) {
    await recovery.load(block);
    // The work waits for each report.
    if (done > told) await tell();
  }
  if (done > told) await tell();
}

export async function rollForward(
  log: AsyncIterable<Batch>,
  recovery: ForwardRecovery,
  position: number,
  report: Report,
): Promise<void> {
  const start = recovery.point.position;
  if (position <= start) return;
  for await (const batch of log) {
    await recovery.apply(batch, position);
    const reached = recovery.point.position;
    await report(forwardProgress(start, reached, position));
    if (reached >= position) return;
  }
}
