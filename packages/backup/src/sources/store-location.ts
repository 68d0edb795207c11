// The engine knows sources only by core's contracts. A bare location stands for the store there, so this
// one module loads the store's package, and only when a call is given such a location or needs its values.
import { type Driver, type HeldCopy, StillOpenError, type SurvivingLogs } from "@stillopen/core";
import type { LocationOptions } from "@stillopen/objects";
import type * as store from "@stillopen/store/internal";

export const STORE_KIND = "store";

let loading: Promise<typeof store> | undefined;

export function loadStore(): Promise<typeof store> {
  loading ??= import("@stillopen/store/internal");
  return loading;
}

export async function survivingLogsAt(
  location: Driver,
  options: LocationOptions,
): Promise<SurvivingLogs> {
  return (await loadStore()).openSurvivingLogs(location, options);
}

export async function copyAt(
  location: Driver,
  options: LocationOptions,
  signal: AbortSignal | undefined,
): Promise<HeldCopy> {
  const copy = await (await loadStore()).openCopy(location, options, signal);
  if (copy) return copy;
  throw new StillOpenError(
    "STORE_NOT_FOUND",
    `${location.location} is not a copy made under a hold that has yet to be recovered.`,
    {
      hint: "Copy the store's files while hold runs. A copy that has been opened or recovered is a store.",
    },
  );
}

/** Keys and values make sense only for a store. */
export function checkHoldsRecords(kind: string): void {
  if (kind === STORE_KIND) return;
  throw new StillOpenError(
    "UNSUPPORTED",
    `This repository holds a source of kind "${kind}", which has no keys and values to read.`,
    {
      hint: "For SQLite, use query. Otherwise restore it to the point that you want, and open that.",
    },
  );
}
