import {
  checkOptions,
  type Driver,
  isDriver,
  type LongCallOptions,
  longCallEntries,
  type Source,
  type SurvivingLogs,
} from "@stillopen/core/internal";
import {
  BlockCache,
  type LocationOptions,
  locationEntries,
  lookUp,
  refuseIdlePassphrase,
  ScratchTarget,
  scanRuns,
} from "@stillopen/objects/internal";
import type { Past } from "@stillopen/store";
import * as v from "valibot";
import { reporterOf } from "../long-call.js";
import { names } from "../options/option.js";
import { type PointOptions, pointEntries } from "../options/restore.js";
import { ifPruned } from "../repository/overtaken.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { requireArchiveOf, requireSource } from "../repository/sources.js";
import { executePlan } from "../restore/execute.js";
import { goalOf, isLatest } from "../restore/goal.js";
import { type Plan, planRestore } from "../restore/plan.js";
import { checkHoldsRecords, loadStore } from "../sources/store-location.js";
import { comesOfRetiring, openTail } from "./tail.js";

/** `passphrase`, `encryption` and `retry` are for `survivingLogs`. */
export interface PastOptions extends LongCallOptions, PointOptions, Omit<LocationOptions, "logs"> {
  /** Opens only these, which saves keeping the others' changes. */
  readonly dataSets?: readonly string[] | undefined;
  /** For the commits that are not archived yet: the open store, or a lost one's log location. */
  readonly survivingLogs?: Source | Driver | undefined;
}

const { logs: _, ...accessEntries } = locationEntries;
const pastEntries = {
  ...pointEntries,
  dataSets: v.optional(names),
  survivingLogs: v.optional(v.unknown()),
  ...accessEntries,
  ...longCallEntries,
};

/**
 * Opens a repository read-only at any restorable point. It reads the log since the backup before
 * that point; records come from the backup by ranged reads.
 */
export async function openPast(repository: Repository, options: PastOptions = {}): Promise<Past> {
  checkOptions("openPast", pastEntries, options);
  checkRepository(repository);
  refuseIdlePassphrase(options, [options.survivingLogs].filter(isDriver));
  return atPoint(repository, options, (access, plan) => pastOf(access, plan, options));
}

type Open<T> = (access: Access, plan: Plan) => Promise<T>;

/** Finds the point that the options name, and opens it. That may be tried again, with a newer plan. */
export async function atPoint<T>(
  repository: Repository,
  options: PastOptions,
  open: Open<T>,
): Promise<T> {
  if (options.survivingLogs === undefined) {
    const access = await requireSource(repository, options);
    return open(access, await planRestore(access, options));
  }
  const tail = await openTail(options.survivingLogs, options);
  return openWithTail(repository, options, tail, open).finally(() => tail.close());
}

async function openWithTail<T>(
  repository: Repository,
  options: PastOptions,
  tail: SurvivingLogs,
  open: Open<T>,
): Promise<T> {
  const named = [options.timeline, options.source, options.backup].some((id) => id !== undefined);
  const access = await (named
    ? requireSource(repository, options)
    : requireArchiveOf(repository, tail.timeline, options.signal));
  for (let triedAt: number | undefined; ; ) {
    const own = (await access.history()).findBySource(tail.timeline);
    const request = named ? options : { ...options, timeline: own?.id };
    try {
      return await open(access, await planRestore(access, { ...request, surviving: tail }));
    } catch (error) {
      if (!comesOfRetiring(error)) throw error;
      // Shipping lets the store retire its log, so what was missed may be in the archive by now.
      if (own?.head !== triedAt) triedAt = own?.head;
      else if (isLatest(goalOf(options))) throw error;
      else return open(access, await planRestore(access, request));
    }
  }
}

async function pastOf(access: Access, plan: Plan, options: PastOptions): Promise<Past> {
  checkHoldsRecords(plan.backup.kind);
  const store = await loadStore();
  const target = new ScratchTarget();
  try {
    const { state, copy } = await executePlan(access, plan, target, reporterOf(options), {
      inPlace: true,
    });
    const vault = access.vault.withSignal(undefined);
    const [cache, explain] = [new BlockCache(vault), ifPruned({ ...access, vault }, plan.backup)];
    const records = (await target.map.layer()).over({
      get: (key) => lookUp(cache, copy.runs, key).catch(explain),
      scan: (request) => scanRuns(cache, copy.runs, request).catch(explain),
    });
    return new store.Past(plan.timeline.id, state, records, () => target.map.close());
  } catch (error) {
    await target.map.close();
    throw error;
  }
}
