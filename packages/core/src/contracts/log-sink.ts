export interface Segment {
  /** Unique, and fit to show in a message. */
  readonly name: string;
  /** As given to `create`. */
  readonly base: number;
  readonly log: string;
}

export interface LogSpace {
  /** The room that is left on the log's volume, or Infinity. */
  readonly freeBytes: number;
  /** In bytes, for each segment that was asked about. One that is gone has 0. */
  readonly sizes: readonly number[];
}

/**
 * Logs as segments that grow, like files. The coordinator's turns decide the order of commits, so
 * this needs a coordinator with `exclusiveTurns`.
 */
export interface AppendingLogSink {
  readonly kind: "appending";

  /** Every segment that any handle has created and none has retired. Called for every read. */
  list(): Promise<readonly Segment[]>;

  /**
   * Makes a new, empty segment, and registers it durably. `log` has 1 to 64 of `[a-z0-9-]`. Only
   * the holder of a turn calls this.
   */
  create(base: number, log: string): Promise<Segment>;

  /**
   * Writes at the segment's end, or writes bytes again that it already holds. Every handle can
   * read them at once; a power cut may take any of them until they are synced.
   */
  write(segment: Segment, offset: number, bytes: Uint8Array): Promise<void>;

  /** Makes durable what this handle has written to the segment. */
  sync(segment: Segment): Promise<void>;

  /** Cut at the segment's end, and so possibly empty. Undefined if the segment itself is gone. */
  read(segment: Segment, offset: number, length: number): Promise<Uint8Array | undefined>;

  /**
   * For a sink that never has to wait: all that each of these segments has after its offset. Undefined if
   * `list` would not give this very array again after that, or if `read` should be used for any other reason.
   */
  readOn?(
    listing: readonly Segment[],
    ends: readonly { readonly segment: Segment; readonly offset: number }[],
  ): readonly Uint8Array[] | undefined;

  /** Removes every segment whose base is below this one. */
  retire(base: number): Promise<void>;

  close(): Promise<void>;
}

/**
 * One log of write-once segments, like objects, each numbered by its first position. The race to
 * create a number decides the order of commits.
 */
export interface NumberedLogSink {
  readonly kind: "numbered";

  /** The numbers of all segments at or above the floor, ascending. */
  list(): Promise<readonly number[]>;

  /**
   * Stores the segment whole and durably, unless the number is taken. Of several racing calls
   * exactly one gets "created". Callers never send the same bytes twice.
   */
  create(base: number, bytes: Uint8Array): Promise<"created" | "exists">;

  /** Undefined if there is no such segment. */
  read(base: number): Promise<Uint8Array | undefined>;

  /**
   * The highest number that any handle has given to `retire`, or 0. Below it a create or a read
   * proves nothing, so callers ask for it after them.
   */
  floor(): Promise<number>;

  /** Raises the floor to this number, durably, and only then removes every segment below it. */
  retire(base: number): Promise<void>;

  close(): Promise<void>;
}

export type LogSink = AppendingLogSink | NumberedLogSink;
