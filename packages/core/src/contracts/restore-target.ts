import type { KeyRange } from "../address.js";
import type { Ancestry } from "../ancestry.js";
import type { State } from "../catalog.js";
import type { StorageWrite } from "./data-set-storage.js";

/** A restore in progress. Until `finish`, nothing can open the target, and it counts as absent. */
export interface TargetWriter {
  /** Empties the ranges, then writes. Keys are addresses, in ascending order, each once. */
  write(writes: readonly StorageWrite[], clear: readonly KeyRange[]): Promise<void>;
  /** The values that earlier writes left at these addresses. */
  read(keys: readonly Uint8Array[]): Promise<(Uint8Array | undefined)[]>;
  /** Makes the result durable, and only then usable. Returns its new timeline's id. */
  finish(state: State, ancestry: Ancestry): Promise<string>;
  close(): Promise<void>;
}

/** Anything that a backup can be restored into. */
export interface RestoreTarget {
  /** Safe to print. */
  readonly location: string;
  /** Changes nothing. "occupied" is a place that holds something else. */
  inspect(): Promise<"absent" | "present" | "occupied">;
  /** Throws `NOT_EMPTY` unless the target is absent. Discards what an unfinished restore left. */
  openWriter(signal?: AbortSignal): Promise<TargetWriter>;
}
