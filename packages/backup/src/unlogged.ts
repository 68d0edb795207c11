// A data set can be loaded without logging. The log then has an event in place of its records, and only a backup
// after the load has those. Restored with no such backup, it is recovery-pending. The engine's rules for both are here,
// and not with the store that makes such loads, since a repository is pruned, verified and restored without its source.
import { type Batch, type DataSetState, type State, StillOpenError } from "@stillopen/core";
import type { Timeline } from "./repository/timeline.js";

export function isUnlogged({ origin }: DataSetState): boolean {
  return origin !== undefined;
}

export function hasLoad({ commits }: Batch): boolean {
  return commits.some(({ events }) => events.some(({ type }) => type === "load"));
}

/** The loads that have records, apart from those with these ids. */
export function loadsBesides(
  copied: readonly number[],
  dataSets: readonly DataSetState[],
): DataSetState[] {
  return dataSets.filter((each) => isUnlogged(each) && !each.pending && !copied.includes(each.id));
}

/** Those that the timeline's last backup lacks. */
export function unprotectedLoads(
  timeline: Timeline,
  dataSets: readonly DataSetState[],
): DataSetState[] {
  const copied = timeline.backupsOf().at(-1)?.dataSets ?? [];
  return loadsBesides(
    copied.map(({ id }) => id),
    dataSets,
  );
}

export function loadProblem({ name }: DataSetState): string {
  return `Data set ${JSON.stringify(name)} was loaded without logging, and is in no backup.`;
}

export function pendingNamesIn(dataSets: readonly DataSetState[]): string[] {
  return dataSets.flatMap(({ name, pending }) => (pending ? [name] : []));
}

/** For a backup of these data sets. */
export function pendingWarnings(dataSets: readonly DataSetState[]): string[] {
  return pendingNamesIn(dataSets).map(
    (name) =>
      `Data set ${JSON.stringify(name)} is recovery-pending, so this backup has none of its records. Load it again, or drop it.`,
  );
}

/** The store is usable all the same. The error carries the result, so that this cannot pass unseen. */
export function throwIfPending(
  { dataSets }: Pick<State, "dataSets">,
  result: { readonly position: number },
): void {
  const pending = pendingNamesIn(dataSets);
  if (pending.length === 0) return;
  throw new StillOpenError(
    "RECOVERY_PENDING",
    `All is restored to position ${result.position} but ${lacking(pending)}`,
    {
      hint: "Load it again (import --unlogged), drop it (store.dropDataSet), or restore to a position before the load.",
      details: { dataSets: pending, result },
    },
  );
}

/** For a result that has yet to take its target's place. */
export function refuseToSwapIfPending({ dataSets }: State): void {
  const pending = pendingNamesIn(dataSets);
  if (pending.length === 0) return;
  throw new StillOpenError("RECOVERY_PENDING", `The result would lack ${lacking(pending)}`, {
    hint: "The target is as it was. Back it up first, or go on with takeOver (--take-over).",
  });
}

function lacking(names: readonly string[]): string {
  const quoted = names.map((name) => JSON.stringify(name)).join(", ");
  return `${quoted}: loaded without logging, and in no backup since.`;
}
