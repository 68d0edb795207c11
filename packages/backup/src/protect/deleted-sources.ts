import { isStillOpenError } from "@stillopen/core";
import { type Vault, wait } from "@stillopen/objects/internal";
import type { Repository } from "../repository/repository.js";
import { readSourceRecords } from "../repository/source-records.js";
import { hasPolicy } from "../upkeep/policy.js";
import { prune } from "../upkeep/prune.js";
import type { GuardEvent } from "./events.js";
import { asOurs } from "./health.js";
import { intervalOf, type ProtectOptions, policyOf } from "./options.js";
import type { Roster } from "./roster.js";
import type { InTurn } from "./turns.js";

const RETRY_MS = 10_000;
const LONGEST_PAUSE_MS = 86_400_000;

interface Parts {
  readonly repository: Repository;
  readonly options: ProtectOptions;
  readonly roster: Roster;
  readonly inTurn: InTurn;
  readonly findTop: (signal: AbortSignal) => Promise<Vault | undefined>;
  readonly tell: (event: GuardEvent) => void;
  readonly signal: AbortSignal;
}

/** Finds what was deleted while no fleet was watching, and then keeps pruning deleted sources by the rules. */
export async function tendDeleted(parts: Parts): Promise<void> {
  const { options, roster, findTop, tell, signal } = parts;
  const prunes = hasPolicy(options) || options.keepDeleted !== undefined;
  const everyMs = prunes ? intervalOf(options, "prune") : Number.POSITIVE_INFINITY;
  while (!signal.aborted) {
    let pauseMs = everyMs;
    try {
      const top = await findTop(signal);
      const records = top ? await readSourceRecords(top.withSignal(signal)) : [];
      // Before any prune, since each of those waits for its turn behind the jobs of all sources.
      for (const { name, folder, deletedAt } of records)
        if (deletedAt === undefined) roster.noteIfGone(name, folder);
      for (const { name, deletedAt } of Number.isFinite(everyMs) ? records : [])
        if (deletedAt !== undefined) await pruneDeleted(name, parts);
    } catch (error) {
      if (signal.aborted) return;
      // The guards tell of an outage.
      if (!isStillOpenError(error, "UNAVAILABLE"))
        tell({ type: "problem", task: "prune", error: asOurs(error) });
      pauseMs = Math.min(everyMs, RETRY_MS);
    }
    if (!Number.isFinite(pauseMs)) return;
    await wait(Math.min(pauseMs, LONGEST_PAUSE_MS), signal);
  }
}

async function pruneDeleted(source: string, parts: Parts): Promise<void> {
  const { repository, options, inTurn, tell, signal } = parts;
  const how = { ...policyOf(options), keepDeleted: options.keepDeleted, signal };
  try {
    const result = await inTurn(() => prune(repository.source(source), how), signal);
    if (result.removed.length > 0) tell({ type: "prune", ...result, source });
  } catch (error) {
    if (isStillOpenError(error, "ABORTED", "UNAVAILABLE")) throw error;
    // All of it is older than the rules look back, and its newest point is kept.
    if (!isStillOpenError(error, "OUT_OF_RANGE"))
      tell({ type: "problem", task: "prune", error: asOurs(error), source });
  }
}
