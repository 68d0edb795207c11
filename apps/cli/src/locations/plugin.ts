import type { Driver, RestoreTarget, Source, SourcePattern } from "@stillopen/core";

/** What a plug-in makes of a path: something to back up, and to restore to. */
export interface PluginSource extends Source, RestoreTarget {
  mark?(name: string): Promise<{ readonly position: number; readonly time: number }>;
  /** Called while the key is derived, for a folder that is about to be backed up. */
  warmUp?(): void;
  /** Called when the command ends. */
  close?(): Promise<void> | void;
}

/** The flags that go to a source itself. Each kind takes its own. */
export interface SqliteFlags extends FolderFlags {
  readonly enableWal?: boolean | undefined;
}

export interface FolderFlags {
  readonly exclude?: readonly string[] | undefined;
  readonly paths?: readonly string[] | undefined;
}

/** What the locations of one scheme are. A driver holds a store or a repository. */
export type Scheme =
  | { readonly driver: (url: string) => Driver | Promise<Driver> }
  | {
      readonly source: (path: string, flags: SqliteFlags) => Promise<PluginSource | SourcePattern>;
      /** Loads the package of a built-in source, whose kind is its scheme's name. */
      readonly load?: () => Promise<unknown>;
    };

const loadSqlite = () => import("@stillopen/sqlite");
const loadFolder = () => import("@stillopen/folder");

/** The cloud SDKs and SQLite are slow to load, so each waits until its scheme is used. */
export const BUILT_IN_SCHEMES: Readonly<Record<string, Scheme>> = {
  s3: { driver: async (url) => (await import("@stillopen/driver-s3")).s3(url) },
  gs: { driver: async (url) => (await import("@stillopen/driver-s3")).gs(url) },
  az: { driver: async (url) => (await import("@stillopen/driver-azure")).azure(url) },
  sqlite: {
    source: async (path, { enableWal }) => (await loadSqlite()).sqlite(path, { enableWal }),
    load: loadSqlite,
  },
  folder: {
    source: async (path, { exclude, paths }) =>
      (await loadFolder()).folder(path, { exclude, paths }),
    load: loadFolder,
  },
};
