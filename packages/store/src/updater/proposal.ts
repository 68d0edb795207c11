import type { Catalog, CommitEvent, KeyRange, StorageWrite } from "@stillopen/core/internal";
import type { Ticket } from "./tickets.js";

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
}

/** Decides, within the turn, what a commit that changes no record does. None commits nothing. */
export type CatalogChange = (catalog: Catalog, position: number) => readonly CommitEvent[];

export interface Committed {
  readonly position: number;
  readonly time: number;
}

/** `lostOn` names the record, or the start of the range, that someone else changed. */
export type Verdict =
  (Committed & { readonly durable: Promise<void> }) | { readonly lostOn: string };
