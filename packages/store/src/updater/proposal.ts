import type {
  Catalog,
  Commit,
  CommitEvent,
  KeyRange,
  StorageWrite,
} from "@stillopen/core/internal";
import type { Ticket } from "./tickets.js";
import type { View } from "./view.js";

/** What one attempt at a transaction read and wants to write. Records go by `byteString(key)`. */
export interface Proposal {
  /** The position that it read from. */
  readonly basis: number;
  /** Each record that it read, with the value if that is still at hand. */
  readonly reads: ReadonlyMap<string, { readonly value: Uint8Array | undefined } | undefined>;
  readonly ranges: readonly KeyRange[];
  readonly writes: ReadonlyMap<string, StorageWrite>;
  /** Every data set that it read or wrote. */
  readonly dataSets: readonly number[];
  readonly ticket: Ticket;
  /** The most that it may add to the log. */
  readonly maxBytes: number;
}

/** Decides, within the turn, what a commit that changes no record does. None commits nothing. */
export type CatalogChange = (catalog: Catalog, position: number) => readonly CommitEvent[];

export type Decided = Pick<Commit, "events" | "changes" | "tallies">;
/** Decides, within the turn, on a commit that is a batch by itself. It runs again after a lost race. */
export type Decision = (
  view: View,
  catalog: Catalog,
) => Decided | undefined | Promise<Decided | undefined>;

export interface Committed {
  readonly position: number;
  readonly time: number;
}

/** `lostOn` names the record, or the start of the range, that someone else changed. */
export type Verdict =
  (Committed & { readonly durable: Promise<void> }) | { readonly lostOn: string };
