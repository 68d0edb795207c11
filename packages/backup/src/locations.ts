// The one place that knows of the store package: a bare location stands for the store there.
import {
  type Driver,
  flagSchema,
  isDriver,
  type RestoreTarget,
  type Source,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import {
  type LocationOptions,
  locationEntries,
  openSurvivingLogs,
  storeEntries,
  storeSource,
  storeTarget,
} from "@stillopen/store";

/** How to reach a store that is given by its location. */
export interface SourceOptions extends LocationOptions {
  readonly moved?: boolean | undefined;
}
export const sourceEntries = { ...locationEntries, moved: flagSchema };

export type TargetOptions = LocationOptions;
/** All of `openStore`'s, so that one object of options serves both. */
export const targetEntries = storeEntries;

export function sourceOf(source: Source | Driver, options: SourceOptions): Source {
  if (isDriver(source)) return storeSource(source, options);
  if (typeof source?.openSession === "function") return source;
  throw new StillOpenError("INVALID_ARGUMENT", "That is not something to back up.", {
    hint: 'Pass an open store, or its location, such as local("./folder").',
  });
}

export function targetOf(target: RestoreTarget | Driver, options: TargetOptions): RestoreTarget {
  if (isDriver(target)) return storeTarget(target, options);
  if (typeof target?.openWriter === "function") return target;
  throw new StillOpenError("INVALID_ARGUMENT", "That is not somewhere to restore to.", {
    hint: 'Pass a location, such as local("./folder").',
  });
}

export function survivingLogsAt(location: Driver, options: TargetOptions): Promise<SurvivingLogs> {
  return openSurvivingLogs(location, options);
}
