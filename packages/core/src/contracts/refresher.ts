import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { DataSetState, State } from "../catalog.js";
import type { StorageWrite, StoredRecord } from "./data-set-storage.js";

export interface RefresherOptions {
  readonly signal?: AbortSignal | undefined;
  /** It is to stay open, as a standby that others read meanwhile. */
  readonly follow?: boolean | undefined;
}

/** What a target held when it was opened for a refresh. */
export interface RefresherContents {
  /** What the last restore or refresh gave it: the first ancestor is the point that it was brought to. */
  readonly ancestry: Ancestry;
  /** Of that point's commit. */
  readonly time: number;
  /** Whether anything but a restore or a refresh has written to it. The engine then needs leave to go on. */
  readonly hasOwnChanges: boolean;
  /** The tallies of the records that are there now. */
  readonly dataSets: readonly DataSetState[];
  /**
   * Where the records are not those of that point: the addresses of all that may differ, some at a time.
   * If it cannot tell, it is "unknown", and every record is compared with the backup.
   */
  readonly differing?: AsyncIterable<readonly Uint8Array[]> | "unknown" | undefined;
}

/** One move of a target, whose tallies the engine has checked. */
export interface RefreshStep {
  /** A data set that is not in it goes with all its records, though `changes` has no deletions for those. */
  readonly state: State;
  readonly ancestry: Ancestry;
  /** The target had commits that the new point lacks, so what counted up with commits can repeat. */
  readonly rewinds: boolean;
  /** In ascending order of address, each address once, some at a time. It may be called again. */
  changes(): AsyncIterable<readonly StorageWrite[]>;
  /**
   * For a target whose records other sources refer to, and which cannot change in one step. It calls this once
   * the new records are durable and before any old one goes, and those sources move meanwhile.
   */
  readonly beforeRemovals?: (() => Promise<void>) | undefined;
}

/**
 * An earlier restore, open for being brought to other points. Opening it changes nothing, and keeps other
 * restores out. It gets one call at a time. After any failure it is closed, and perhaps opened again: a call
 * that finds that something else has touched the target throws `CONFLICT`.
 */
export interface Refresher {
  readonly contents: RefresherContents;
  /** The values at these addresses, which are in ascending order. */
  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]>;
  /** The records of a range within one data set, in order, some at a time. The caller may keep them. */
  records(range: KeyRange): AsyncIterable<readonly StoredRecord[]>;
  /**
   * Makes the step durable. Readers see all of it or none, where the
   * kind allows that. After a kill, `contents` is true of what is there, and shows no own changes for it.
   */
  commit(step: RefreshStep): Promise<unknown>;
  /** For the copy of a source that has been deleted: deletes it too. Only `close` follows. */
  remove?(): Promise<void>;
  close(): Promise<void>;
}
