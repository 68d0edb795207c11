import type { KeyRange } from "../address.js";

export interface StoredRecord {
  readonly key: Uint8Array;
  readonly value: Uint8Array;
  /** `checksumOf(key, value)`, where that has been worked out from these very bytes. */
  readonly checksum?: number;
}

export interface StorageWrite {
  readonly key: Uint8Array;
  /** Undefined deletes the record. */
  readonly value: Uint8Array | undefined;
  /** As in `StoredRecord`. */
  readonly checksum?: number;
}

export interface ScanRequest extends KeyRange {
  readonly reverse?: boolean | undefined;
  /** A page ends with the record that reaches either bound. Keys count as bytes too. */
  readonly maxRecords: number;
  readonly maxBytes: number;
  /** A scrub sets this. Storage may then spend time on checks of its own structure. */
  readonly thorough?: boolean | undefined;
}

export interface Page {
  /** In key order, descending if reversed. The caller may keep them. */
  readonly records: readonly StoredRecord[];
  /** False only if the range holds no more. True only with at least one record. */
  readonly more: boolean;
}

export interface CopyPage extends Page {
  /** That of the state which the page was read from. */
  readonly watermark: number;
  /** The caller is done with the records, and their memory may be used again. */
  release?(): void;
}

/** Storage as one batch left it. Later batches do not show in it. */
export interface StorageSnapshot {
  /** The number of batches applied so far. */
  readonly revision: number;
  /** The last batch's watermark and note: 0 and empty, before any batch. */
  readonly watermark: number;
  readonly note: Uint8Array;
  get(key: Uint8Array): Promise<Uint8Array | undefined>;
  /** The same as `get`, for storage that never has to wait. It saves a transaction much time. */
  getNow?(key: Uint8Array): Uint8Array | undefined;
  scan(request: ScanRequest): Promise<Page>;
  release(): void;
}

export interface StorageBatch {
  /** The revision that this batch builds on. */
  readonly revision: number;
  readonly watermark: number;
  readonly note: Uint8Array;
  /** Ranges to empty, before the writes. */
  readonly clear: readonly KeyRange[];
  /** In ascending order of key, each key once. */
  readonly writes: readonly StorageWrite[];
}

/**
 * A batch whose writes come a few at a time. Several can be open at once. Storage is untouched until
 * `apply`, which may never come: what a draft holds has to go with the storage's `close` at the latest.
 */
export interface BatchDraft {
  /** Copies the writes, if there are any. One call at a time, and the keys ascend from call to call. */
  add(writes: readonly StorageWrite[]): Promise<void>;
  /** As `DataSetStorage.apply`, with all that was added. It is called once at most. */
  apply(batch: Omit<StorageBatch, "writes">): Promise<boolean>;
}

/**
 * Ordered records that several handles share. Keys have 1 to 1,920 bytes and sort bytewise.
 *
 * A read never returns damaged bytes: it throws `DAMAGED`. One from a snapshot whose data is gone
 * throws `RETIRED`.
 */
export interface DataSetStorage {
  /**
   * The latest state, whoever wrote it. With `cached`, one that this handle has returned or applied
   * before will do, provided it is the latest of those.
   */
  snapshot(options?: { readonly cached?: boolean }): Promise<StorageSnapshot>;

  /** A page of the latest state, for storage that can read one without holding up this thread. */
  scanForCopy?(request: ScanRequest): Promise<CopyPage>;

  /**
   * Applies the batch whole or not at all, durably, on condition that storage is still at the
   * batch's revision. False means that another batch came first, and nothing was changed.
   */
  apply(batch: StorageBatch): Promise<boolean>;
  /** Begins a batch, for storage that can copy writes as they come. It saves a restore much time. */
  draft?(): BatchDraft;

  close(): Promise<void>;
}
