import type { Driver, RestoreTarget, Source, SurvivingLogs } from "@stillopen/core";
import { type LocationOptions, Place, placesOf } from "../location/place.js";
import { sourceAt } from "./source.js";
import { survivingLogsAt } from "./surviving-logs.js";
import { targetAt } from "./target.js";

// How a store's location meets core's contracts, for @stillopen/backup.

export function storeSource(
  location: Driver,
  options: LocationOptions & { moved?: boolean | undefined },
): Source {
  return sourceAt(placesOf(location, options), options.moved);
}

export function storeTarget(location: Driver, options: LocationOptions): RestoreTarget {
  return targetAt(placesOf(location, options));
}

export function openSurvivingLogs(
  location: Driver,
  options: LocationOptions,
): Promise<SurvivingLogs> {
  return survivingLogsAt(new Place(location, options));
}
