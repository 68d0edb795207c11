// A bare location stands for the store there. From here on, only core's contracts are used.
import {
  type Driver,
  flagSchema,
  type HeldCopy,
  isDriver,
  type RestoreTarget,
  type Source,
  StillOpenError,
  type SurvivingLogs,
} from "@stillopen/core";
import {
  type LocationOptions,
  locationEntries,
  openCopy,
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

export async function copyAt(
  location: Driver,
  options: TargetOptions,
  signal: AbortSignal | undefined,
): Promise<HeldCopy> {
  const copy = await openCopy(location, options, signal);
  if (copy) return copy;
  throw new StillOpenError(
    "STORE_NOT_FOUND",
    `${location.location} is not a copy made under a hold that has yet to be recovered.`,
    {
      hint: "Copy the store's files while hold runs. A copy that has been opened or recovered is a store.",
    },
  );
}

/** The last part of its location, unless another of the sources has the same. */
export function nameOfSource(source: Source, all: readonly Source[] = []): string {
  const shortOf = ({ location }: Source): string => location.split(/[\\/:]/).at(-1) as string;
  return all.some((other) => other !== source && shortOf(other) === shortOf(source))
    ? source.location
    : shortOf(source);
}
