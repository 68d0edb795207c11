import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { State } from "../catalog.js";
import type { StorageWrite } from "./data-set-storage.js";
import type { Refresher, RefresherOptions } from "./refresher.js";
import type { Source, SurvivingLogs } from "./source.js";

/** Changes records that a restore has loaded, which is how commits from the log are applied. */
export interface RecordEditor {
  /** Empties the ranges, then writes. Keys are addresses, in ascending order, each once. */
  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void>;
  /** The values that earlier calls left at these addresses. */
  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]>;
}

/** Where a restore or a drill puts records. It gets one call at a time. */
export interface RecoveryTarget {
  /**
   * Takes a block of records that it does not have yet. Within a data set, blocks come in order of
   * address. The block's memory is used again once this resolves.
   */
  load(block: Uint8Array): Promise<void>;
  /** Needed only if the source has a log. */
  readonly editor?: RecordEditor | undefined;
  /**
   * For a target that keeps only some records: ranges that have all of those. It may be given others too.
   * Tallies cannot check a part of a data set, so the target has to check what it keeps.
   */
  readonly ranges?: readonly KeyRange[] | undefined;
}

/** A restore in progress. Until `finish`, nothing can open the target, and it counts as absent. */
export interface TargetWriter extends RecoveryTarget {
  /** Makes the result durable, and only then usable. Returns its new timeline's id. */
  finish(state: State, ancestry: Ancestry): Promise<string>;
  /** After `finish`, for a target that keeps only some records: how many it has of each data set. */
  kept?(): readonly { readonly name: string; readonly count: number }[] | undefined;
  /** After `finish`: what the user should know of the result. */
  warnings?(): readonly string[];
  close(): Promise<void>;
}

export interface WriterOptions {
  /** Installs the commit's exact records even if the source's own check of them fails. */
  readonly unchecked?: boolean | undefined;
}

/** Anything that a backup can be restored into. */
export interface RestoreTarget {
  /** As `SourceIdentity.kind`. */
  readonly kind: string;
  /** Safe to print. */
  readonly location: string;
  /** As in `Source`. */
  readonly encrypted?: boolean;
  /** Changes nothing. "occupied" is a place that holds something else. */
  inspect(): Promise<"absent" | "present" | "occupied">;
  /** For a target that is not absent: a `NOT_EMPTY` error that says what is in the way. */
  explainNotEmpty?(): Promise<Error>;
  /** Throws `NOT_EMPTY` unless the target is absent. Discards what an unfinished restore left. */
  openWriter(signal?: AbortSignal, options?: WriterOptions): Promise<TargetWriter>;
  /** For a target that is present: locks it against opening, or throws `STORE_OPEN`. */
  openReplacement?(): Promise<Replacement>;
  /** For a target that is present: lets it be refreshed in place, or kept as a standby. */
  openRefresher?(options: RefresherOptions): Promise<Refresher>;
  /** What was restored, as something to back up. */
  asSource?(): Source;
}

/** A restore beside a target, which then takes its place. Until `swap`, the target is untouched. */
export interface Replacement {
  /** The logs of what is there now. Undefined if an earlier swap was cut short: just `swap` again. */
  readonly logs: SurvivingLogs | undefined;
  openWriter(signal?: AbortSignal, options?: WriterOptions): Promise<TargetWriter>;
  /** Returns where the old files are. */
  swap(): Promise<string>;
  close(): Promise<void>;
}
