const [KIB, MIB] = [2 ** 10, 2 ** 20];

/**
 * The sizes at which work rolls over, spills or splits. No promise depends on their values. Read them
 * where they are used: the simulation has a few kilobytes of data, and sets them lower for each run.
 */
export const SIZES = {
  /** Opening a store reads one generation of log, and every read polls each of its segments. */
  generationBytes: 8 * MIB,
  /** A store's buffer is written back once it holds this much. */
  writeBackBytes: 12 * MIB,
  /** Commits wait for a write-back well before this, unless a hold has stopped it. */
  bufferOverflowBytes: 48 * MIB,
  /** One short read of a store's copy. */
  shortReadRecords: 16_384,
  /** What a restore applies to a store's storage at once. */
  restoreBatchBytes: 12 * MIB,
  /** The most changes from increments that a restore lays over one part of their base at once. */
  overlayBytes: 4 * MIB,
  /** After images that forward recovery nets out before it writes them. */
  recoveryFlushBytes: 24 * MIB,
  /** LZ4 looks back no further, and one record costs no more than this to fetch. */
  runBlockBytes: 64 * KIB,
  runPartBytes: 4 * MIB,
  /** Larger blocks compress better. With this, fetching one record stays under 256 KiB. */
  copyBlockBytes: 224 * KIB,
  /** A restore holds a part of every link in a chain at once. */
  incrementPartBytes: MIB,
  /** What scratch space holds in memory before it spills to a file. */
  scratchMemoryBytes: 16 * MIB,
  /** A commit that is larger than this is logged in pieces of about this size. */
  pieceBytes: 2 * MIB,
  /** An undo that is larger than this waits in scratch space, and is logged in pieces. */
  undoMemoryBytes: 32 * MIB,
  /** What a write-back applies of such an undo at once. */
  undoStepBytes: 6 * MIB,
  /** A log in a bucket fills no volume, but it is paid for, and its batches have to be listed. */
  unboundedBacklogBytes: 4096 * MIB,
  unboundedBacklogBatches: 250_000,
  archiveBlockBytes: 256 * KIB,
  archiveObjectBytes: 4 * MIB,
};
