import type { StoreFlags } from "../arguments/store-flags.js";
import type { SqliteFlags } from "../locations/plugin.js";

/** A source or a pattern, as the command line or the configuration file gives it. */
export interface SourceEntry {
  readonly location: string;
  readonly name?: string | undefined;
  readonly flags: StoreFlags & SqliteFlags;
}

/** Values by the names that their flags' values have. */
export type Settings = Readonly<Record<string, unknown>>;

/** What a configuration file gives to `backup` and `protect` in place of their arguments. */
export interface Configured {
  sources(): SourceEntry[];
  command(): string[] | undefined;
  readonly repositories: readonly { readonly location: string; readonly settings: Settings }[];
}
