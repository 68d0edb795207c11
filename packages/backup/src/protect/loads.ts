import type { DataSetState } from "@stillopen/core";
import type { Timeline } from "../repository/timeline.js";

// The log does not carry an unlogged load; only a backup after it does.

export function loadsBesides(
  copied: readonly number[],
  dataSets: readonly DataSetState[],
): DataSetState[] {
  return dataSets.filter(
    ({ id, origin, pending }) => origin !== undefined && !pending && !copied.includes(id),
  );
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
