import type { RestoreTarget } from "./restore-target.js";
import type { Source } from "./source.js";

/** Sources that come and go in one folder, such as the databases of `tenants/*.db`. */
export interface SourcePattern {
  readonly kind: string;
  /** Safe to print. */
  readonly location: string;
  /** What matches now. It is called every second, so it should cost little while nothing changes. */
  scan(): Promise<PatternScan>;
  /** Whether a source of this name would match. */
  matches(name: string): boolean;
  /** The source of a name that matches, which need not exist. The caller closes it. */
  open(name: string): Promise<PatternMatch>;
}

export interface PatternScan {
  /** Tells the pattern's fixed folder from another at the same path. Undefined while there is none. */
  readonly folder: string | undefined;
  /** By name, which is the path below that folder: something that changes when the source is replaced. */
  readonly matches: ReadonlyMap<string, string>;
}

export interface PatternMatch extends Source, RestoreTarget {
  close(): Promise<void>;
}
