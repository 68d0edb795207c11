import type { Driver, RestoreTarget, Source } from "@stillopen/core";

/** What a location of one scheme can be. A driver serves for everything. */
export interface Scheme {
  readonly driver?: (location: string) => Driver | Promise<Driver>;
  /** For what can be backed up or restored to, but is not a store. */
  readonly source?: (location: string) => Source;
  readonly target?: (location: string) => RestoreTarget;
}

export type SchemeLoader = () => Promise<Scheme>;

/** The cloud SDKs are slow to load, so each waits until its scheme is used. */
export const BUILT_IN_SCHEMES: Readonly<Record<string, SchemeLoader>> = {
  s3: async () => ({ driver: (await import("@stillopen/driver-s3")).s3 }),
  az: async () => ({ driver: (await import("@stillopen/driver-azure")).azure }),
};
