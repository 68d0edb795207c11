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
import { type LocationOptions, locationEntries, refuseIdlePassphrase } from "@stillopen/objects";
import {
  openCopy,
  openSurvivingLogs,
  storeEntries,
  storeSource,
  storeTarget,
} from "@stillopen/store";
import type { OpenSource } from "./sources/open-source.js";

/** How to reach a store that is given by its location. */
export interface SourceOptions extends LocationOptions {
  readonly moved?: boolean | undefined;
}
export const sourceEntries = { ...locationEntries, moved: flagSchema };

export type TargetOptions = LocationOptions;
const { readOnly: _readOnly, create: _create, moved: _moved, ...ofAnyHandle } = storeEntries;
/** `openStore`'s, so that one object serves both, but for those that a restore would go against. */
export const targetEntries = ofAnyHandle;

export function sourceOf(source: Source | Driver, options: SourceOptions): Source {
  if (isDriver(source)) return storeSource(source, options);
  if (typeof source?.openSession === "function") {
    refuseIdlePassphrase(options, []);
    return source;
  }
  throw new StillOpenError("INVALID_ARGUMENT", "That is not something to back up.", {
    hint: 'Pass an open store, or its location, such as local("./folder").',
  });
}

/** A passphrase is for those of them that are remote stores. */
export function sourcesOf(given: readonly (Source | Driver)[], options: SourceOptions): Source[] {
  const isRemote = (source: Source | Driver): boolean => isDriver(source) && source.remote;
  const ofOthers = given.some(isRemote) ? { ...options, passphrase: undefined } : options;
  return given.map((source) => sourceOf(source, isRemote(source) ? options : ofOthers));
}

export function targetOf(target: RestoreTarget | Driver, options: TargetOptions): RestoreTarget {
  if (isDriver(target)) return storeTarget(target, options);
  if (typeof target?.openWriter === "function") {
    // A store's surviving logs can need one, and its target has checked that.
    if (target.kind !== "store") refuseIdlePassphrase(options, []);
    return target;
  }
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

/** The last part of its location. */
export function nameOfSource({ location }: Source): string {
  return location.split(/[\\/:]/).at(-1) as string;
}

/** Wherever a source keeps anything. */
export function locationsOf(source: Source, session: OpenSource): (string | undefined)[] {
  return [source.location, session.logsAt, session.stateAt];
}

/** What takes the store's folder, such as a lost disk or `rm -r`, would take its backups too. */
export function checkApart(source: Source, session: OpenSource, repository: string): void {
  const outer = locationsOf(source, session).find(
    (each) => each && ["/", "\\"].some((slash) => repository.startsWith(each + slash)),
  );
  if (outer === undefined) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `The repository at ${repository} is inside ${outer}, which is the store's own.`,
    { hint: "Put the repository where it would outlive the store." },
  );
}
