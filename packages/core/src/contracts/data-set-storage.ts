import type { KeyRange } from "../address.js";

export interface StoredRecord {
  readonly key: Uint8Array;
  readonly value: Uint8Array;
}

export interface StorageWrite {
  readonly key: Uint8Array;
  /** Undefined deletes the record. */
  readonly value: Uint8Array | undefined;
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

/** A page of the latest state, encoded as a block. */
export interface StoredBlock {
  readonly bytes: Uint8Array;
  /** As in `Page`. */
  readonly more: boolean;
  /** That of the state which it was read from. */
  readonly watermark: number;
  /** The caller is done with the block, and its memory may be used again. */
  release?(): void;
}

export type BlockRequest = Omit<ScanRequest, "reverse">;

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
  /** The same as `scan`, for storage that never has to wait. */
  scanNow?(request: ScanRequest): Page;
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

/** A batch whose writes are encoded as a block. The caller leaves its memory alone until it is applied. */
export interface BlockBatch extends Omit<StorageBatch, "writes"> {
  readonly block: Uint8Array;
  /**
   * Storage holds nothing of worth yet, as during a restore, so this need not be durable. Until a batch
   * without this flag, storage may be as new once every handle on it has gone.
   */
  readonly provisional?: boolean | undefined;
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

  /** For storage that can encode a page without holding up this thread. It saves a backup much time. */
  readBlock?(request: BlockRequest): Promise<StoredBlock>;
  /**
   * Applies the batch whole or not at all, durably, on condition that storage is still at the
   * batch's revision. False means that another batch came first, and nothing was changed.
   */
  apply(batch: StorageBatch): Promise<boolean>;
  /** As `apply`, for storage that can decode a block on another thread. It saves a restore much time. */
  applyBlock?(batch: BlockBatch): Promise<boolean>;
  close(): Promise<void>;
}
