import {
  checkOptions,
  flagSchema,
  type LongCallOptions,
  longCallEntries,
  StillOpenError,
} from "@stillopen/core";
import { randomId } from "@stillopen/objects";
import { type Duration, durationSchema, millisecondsOf } from "../duration.js";
import type { BackupInfo } from "../list.js";
import { reporterOf } from "../long-call.js";
import { checkMayDelete, TOMBSTONES } from "../repository/pruning-marks.js";
import { type Access, checkRepository, type Repository } from "../repository/repository.js";
import { goesFurther, shortListing } from "./fitness.js";
import { Needs } from "./needs.js";
import { applyPolicy, checkPolicy, type Policy, policyEntries } from "./policy.js";
import { type Survey, seemsAlive, survey } from "./survey.js";
import { type Proposal, Sweep } from "./sweep.js";

export interface PruneOptions extends LongCallOptions, Policy {
  /** Says what would go, and changes nothing. */
  readonly dryRun?: boolean | undefined;
  /** How long an unfinished backup may be silent before it counts as killed. The default is a day. */
  readonly abandonedAfter?: Duration | undefined;
}

export interface PruneResult {
  readonly kept: readonly BackupInfo[];
  readonly removed: readonly BackupInfo[];
  /** Backups that were never finished. */
  readonly abandoned: number;
  readonly logObjects: number;
  readonly bytes: number;
  readonly dryRun: boolean;
}

/** Removes all that no kept point needs. It is safe beside backups, restores and other prunes. */
export async function prune(repository: Repository, options: PruneOptions): Promise<PruneResult> {
  checkOptions(
    "prune",
    { ...policyEntries, dryRun: flagSchema, abandonedAfter: durationSchema, ...longCallEntries },
    options,
  );
  checkRepository(repository);
  checkPolicy(options);
  const now = Date.now();
  const silentSince = now - millisecondsOf("abandonedAfter", options.abandonedAfter ?? "1d");
  const access = await repository.require(options.signal);
  const { vault } = access;
  const needs = new Needs();

  const first = await survey(access);
  needs.add(first, matchesOf(first, options, now), (each) => seemsAlive(each, first, silentSince));
  const proposal = await propose(access, first, needs);
  if (options.dryRun) return new Sweep(access, first, needs, proposal).result(true);

  const tag = `${now}-${randomId()}`;
  const tombstones = [
    ...proposal.backups.map((id) => `${TOMBSTONES}${id}-${tag}`),
    ...[...proposal.logThrough].map(([id, last]) => `${TOMBSTONES}${id}-${tag}-${last}`),
  ];
  if (tombstones.length > 0) await checkMayDelete(vault);
  try {
    for (const name of tombstones) await vault.createJson(name, {});
    await reporterOf(options)({ step: "prune" });
    // Whoever began to rely on any of that before its tombstone was there shows now.
    const second = await survey(access);
    const { backups } = second.history;
    const wasPublished = new Set(first.history.backups.map(({ id }) => id));
    // What has no tombstone can still be published. What has just been published has reported success.
    const arrived = backups.filter(({ id }) => !wasPublished.has(id));
    needs.add(
      second,
      [...matchesOf(second, options, now), ...arrived.map((each) => [each, false] as const)],
      (each) => !first.folders.has(each.id) && !wasPublished.has(each.id),
    );
    const sweep = new Sweep(access, second, needs, proposal);
    await sweep.run(now);
    return sweep.result(false);
  } finally {
    await vault
      .withSignal(undefined)
      .objects.delete(tombstones)
      .catch(() => {});
  }
}

function matchesOf(
  { history }: Survey,
  policy: Policy,
  now: number,
): ReturnType<typeof applyPolicy> {
  const matched = applyPolicy(history, policy, now);
  if (matched.size > 0 || history.backups.every(({ chosen }) => chosen)) return matched;
  throw new StillOpenError("OUT_OF_RANGE", "The policy matches no restore point: all are older.", {
    hint: "Nothing was deleted. Check that backups are still being taken, or add keepLast (--keep-last).",
  });
}

async function propose({ vault }: Access, found: Survey, needs: Needs): Promise<Proposal> {
  const { history, folders } = found;
  const logThrough = new Map<string, number>();
  for (const timeline of history.timelines) {
    const { id, head } = timeline;
    if (!needs.needsHeadOf(id) && (await goesFurther(vault, timeline))) throw shortListing(vault);
    const last = needs.needsLogOf(id) ? needs.cutsOf(timeline).at(-1)?.last : head;
    if (last !== undefined) logThrough.set(id, last);
  }
  const all = new Set([...folders.keys(), ...history.backups.map(({ id }) => id)]);
  return { backups: [...all].filter((id) => !needs.backups.has(id)), logThrough };
}
