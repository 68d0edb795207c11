import type { Driver, RestoreTarget, Source } from "@stillopen/core";
import { checkedPath } from "./typed-path.js";

/** What can be backed up and restored to, but holds pages and not records. */
export interface Database extends Source, RestoreTarget {
  mark(name: string): Promise<{ readonly position: number; readonly time: number }>;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  readonly enableWal?: boolean | undefined;
}

/** What a location of one scheme can be. A driver serves for everything. */
export interface Scheme {
  readonly driver?: (location: string) => Driver | Promise<Driver>;
  readonly database?: (location: string, options: DatabaseOptions) => Promise<Database>;
}

export type SchemeLoader = () => Promise<Scheme>;

/** The cloud SDKs and SQLite are slow to load, so each waits until its scheme is used. */
export const BUILT_IN_SCHEMES: Readonly<Record<string, SchemeLoader>> = {
  s3: async () => ({ driver: (await import("@stillopen/driver-s3")).s3 }),
  az: async () => ({ driver: (await import("@stillopen/driver-azure")).azure }),
  sqlite: async () => ({
    async database(location, options) {
      const { sqlite } = await import("@stillopen/sqlite");
      return sqlite(checkedPath(location.slice(location.indexOf(":") + 1)), options);
    },
  }),
};
