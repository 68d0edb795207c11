import type { Ancestry, State } from "@stillopen/core";
import type { Vault } from "@stillopen/objects";
import { chainOf } from "../repository/stored-copy.js";
import { endOfPlan, type Plan } from "./plan.js";

export interface RestorePlan {
  readonly position: number;
  readonly fromTimeline: string;
  readonly backup: string;
  /** Of the copy and those that it lies over, as stored. */
  readonly copyBytes: number;
  /** How many commits are applied to the copy, and how many of those come from surviving logs. */
  readonly commits: number;
  readonly survivingCommits: number;
  readonly warnings: readonly string[];
}

/** A store that is whole at one position. */
export interface Outcome {
  readonly position: number;
  /** Of the last commit. */
  readonly time: number;
  /** The new timeline. */
  readonly timeline: string;
  readonly dataSets: readonly { readonly name: string; readonly count: number }[];
}

export interface Restored extends RestorePlan, Outcome {
  readonly outcome: "restored";
  /** After `replace`: where the old files are, if there were any. */
  readonly setAside?: string;
}

/** An earlier restore that `refresh` or `follow` has brought to a point. */
export interface Refreshed extends Omit<Outcome, "timeline"> {
  readonly outcome: "refreshed";
  readonly fromTimeline: string;
  /** How many records, or pages, were written or deleted. */
  readonly changedRecords: number;
  readonly warnings: readonly string[];
}

export type RestoreResult =
  | Restored
  | Refreshed
  | (RestorePlan & { readonly outcome: "planned" })
  | { readonly outcome: "skipped"; readonly reason: "target-exists" | "not-backed-up" };

export function describePlan(plan: Plan, vault: Vault): RestorePlan {
  const { history, timeline, backup } = plan;
  const position = endOfPlan(plan);
  const chain = history.unreadable.length > 0 ? [backup] : chainOf(timeline, backup);
  return {
    position,
    fromTimeline: timeline.id,
    backup: backup.id,
    copyBytes: chain.reduce((sum, { copyBytes }) => sum + copyBytes, 0),
    commits: position - backup.recoveryTime.position,
    survivingCommits: position - Math.min(plan.position, timeline.head),
    warnings: [
      ...history.problemsOf(vault),
      ...((position === backup.end.position && backup.incomplete) || []).map(
        (why) => `The backup is incomplete. ${why}`,
      ),
    ],
  };
}

/** The ancestry of a timeline that leaves `parent` here and now. `heads` is what the repository showed. */
export function forkFrom(
  parent: string,
  ancestry: Ancestry,
  position: number,
  heads: Record<string, number>,
  {
    partial,
    inPlace,
    stamp,
  }: { readonly partial?: boolean; readonly inPlace?: boolean; readonly stamp?: string } = {},
): Ancestry {
  const fork = {
    timeline: parent,
    position,
    time: Date.now(),
    ...(stamp && { stamp }),
    ...(partial && { partial }),
    ...(inPlace && { inPlace }),
  };
  return { ancestors: [fork, ...ancestry.ancestors], seen: { ...ancestry.seen, ...heads } };
}

export function outcomeOf({ point, dataSets }: State, timeline: string): Outcome {
  return {
    position: point.position,
    time: point.time,
    timeline,
    dataSets: dataSets.map(({ name, count }) => ({ name, count })),
  };
}
