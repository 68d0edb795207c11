import {
  type Driver,
  flagSchema,
  isDriver,
  type RestoreTarget,
  refusePromise,
  type Source,
  StillOpenError,
} from "@stillopen/core/internal";
import {
  type LocationOptions,
  locationEntries,
  refuseIdlePassphrase,
  splitLocation,
} from "@stillopen/objects/internal";
import * as v from "valibot";
import type { OpenSource } from "./sources/open-source.js";
import { loadStore } from "./sources/store-location.js";

/** How to reach a store that is given by its location. */
export interface SourceOptions extends LocationOptions {
  readonly moved?: boolean | undefined;
}

export const sourceEntries = { ...locationEntries, moved: flagSchema };

export type TargetOptions = LocationOptions;

/** So that one object serves `openStore` too, a restore passes over the options that only a handle has. */
export const targetEntries = {
  ...locationEntries,
  logGroup: v.optional(v.union([v.string(), v.literal(false)])),
  exclusive: flagSchema,
  turnTimeoutMs: v.optional(v.number()),
};

export function sourceOf(source: Source | Driver, options: SourceOptions): Source {
  if (isDriver(source)) {
    return {
      location: source.location,
      openSession: async (purpose) =>
        (await loadStore()).storeSource(source, options).openSession(purpose),
    };
  }
  if (typeof source?.openSession !== "function") {
    refusePromise("The source", source);
    throw new StillOpenError("INVALID_ARGUMENT", "That is not something to back up.", {
      hint: 'Pass an open store, or its location, such as local("./folder").',
    });
  }
  if (!source.encrypted) refuseIdlePassphrase(options, []);
  return source;
}

/** A passphrase is for those of them that are remote stores. */
export function sourcesOf(given: readonly (Source | Driver)[], options: SourceOptions): Source[] {
  const needsIt = (source: Source | Driver): boolean =>
    isDriver(source) ? source.remote : source?.encrypted === true;
  const ofOthers = given.some(needsIt) ? { ...options, passphrase: undefined } : options;
  return given.map((source) => sourceOf(source, needsIt(source) ? options : ofOthers));
}

export async function targetOf(
  target: RestoreTarget | Driver,
  options: TargetOptions,
): Promise<RestoreTarget> {
  if (isDriver(target)) return (await loadStore()).storeTarget(target, options);
  if (typeof target?.openWriter !== "function") {
    throw new StillOpenError("INVALID_ARGUMENT", "That is not somewhere to restore to.", {
      hint: 'Pass a location, such as local("./folder").',
    });
  }
  if (!target.encrypted) refuseIdlePassphrase(options, []);
  return target;
}

/** The last part of its location. */
export function nameOfSource({ location }: Pick<Source, "location">): string {
  return splitLocation(location)[0]
    .split(/[\\/:]/)
    .at(-1) as string;
}

/** Wherever a source keeps anything. */
export function locationsOf(source: Source, session: OpenSource): (string | undefined)[] {
  // A location such as level:/srv/data names a folder too.
  return [source.location.replace(`${session.kind}:/`, "/"), session.logsAt, session.stateAt];
}

/** What takes the store's folder, such as a lost disk or `rm -r`, would take its backups too. */
export function checkApart(source: Source, session: OpenSource, repository: string): void {
  const [path, query] = splitLocation(repository);
  const outer = locationsOf(source, session).find((each) => {
    const [folder, settings] = splitLocation(each ?? "");
    return (
      each && settings === query && ["/", "\\"].some((slash) => path.startsWith(folder + slash))
    );
  });
  if (outer === undefined) return;
  throw new StillOpenError(
    "INVALID_ARGUMENT",
    `The repository at ${repository} is inside ${outer}, which is the store's own.`,
    { hint: "Put the repository where it would outlive the store." },
  );
}
