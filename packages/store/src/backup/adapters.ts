import type { Driver, HeldCopy, RestoreTarget, Source, SurvivingLogs } from "@stillopen/core";
import { DRILLS } from "@stillopen/core";
import type { LocationOptions } from "@stillopen/objects";
import { ScratchTarget } from "@stillopen/objects/internal";
import { openHeldCopy } from "../hold/copy.js";
import { Place, Places } from "../location/place.js";
import { KIND, sourceAt } from "./source.js";
import { survivingLogsAt } from "./surviving-logs.js";
import { targetAt } from "./target.js";

// How a store's location meets core's contracts, for @stillopen/backup.

// A store has no structure of its own to check, so a drill only reads its records back.
DRILLS.set(KIND, async () => new ScratchTarget());

export function storeSource(
  location: Driver,
  options: LocationOptions & { moved?: boolean | undefined },
): Source {
  return sourceAt(new Places(location, options), options.moved);
}

export function storeTarget(location: Driver, options: LocationOptions): RestoreTarget {
  return targetAt(new Places(location, options));
}

export function openSurvivingLogs(
  location: Driver,
  options: LocationOptions,
): Promise<SurvivingLogs> {
  return survivingLogsAt(new Place(location, options));
}

/** Undefined if what is there is not a copy made under a hold. */
export async function openCopy(
  location: Driver,
  options: LocationOptions,
  signal?: AbortSignal,
): Promise<HeldCopy | undefined> {
  const copy = await openHeldCopy(new Places(location, options), signal);
  if (!copy?.becoming) return copy;
  await copy.become(copy.becoming).finally(() => copy.close());
  return undefined;
}
